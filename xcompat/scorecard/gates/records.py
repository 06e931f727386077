"""What a baseline has to say of results, and the fewest lines that say just that."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from xcompat.scorecard.gates.entries import SKIPPED, Entry, Key
from xcompat.scorecard.model import Result
from xcompat.standard.dtypes import ALL


class Record(NamedTuple):
    """One result and what is allowed for it: the smallest part of a line."""

    key: Key
    outcomes: tuple[str, ...]


def is_listed_skip(result: Result) -> bool:
    return result.status == "skipped" and result.skip not in ("inapplicable", "excluded")


def outcomes_of(result: Result) -> tuple[str, ...]:
    """What a baseline has to say of a result; nothing for one that needs no line."""
    if result.failed:
        return tuple(sorted({f.signature for f in result.failures} or {result.status}))
    return (SKIPPED,) if is_listed_skip(result) else ()


def records_of(entries: Iterable[Entry]) -> set[Record]:
    return {Record(key, tuple(e.outcomes)) for e in entries for key in e.named_results()}


def _dtype_order(dtypes: str) -> tuple[int, list[int]]:
    return dtypes.count("+"), [ALL.index(name) for name in dtypes.split("+") if name in ALL]


def compact(records: set[Record], *, join_functions: bool = True) -> list[Entry]:
    """Lines for exactly these records. Topics are joined first, then dtypes, then functions."""
    topics: dict[Record, list[str]] = defaultdict(list)
    for key, outcomes in sorted(records):
        # A wildcard changes what the dtypes of its line mean, so it shares none with a topic.
        topics[Record(key._replace(topic="*" if key.topic == "*" else ""), outcomes)].append(
            key.topic
        )
    dtypes: dict[Record, list[str]] = defaultdict(list)
    for (key, outcomes), own in topics.items():
        dtypes[Record(key._replace(dtypes="", topic=",".join(own)), outcomes)].append(key.dtypes)
    entries: dict[Record, Entry] = {}
    for (key, outcomes), own in dtypes.items():
        own.sort(key=_dtype_order)
        line = key._replace(function="" if join_functions else key.function, dtypes=",".join(own))
        entry = Entry(
            target=key.target,
            functions=[],
            dtypes=own,
            topics=key.topic.split(","),
            outcomes=list(outcomes),
        )
        entries.setdefault(Record(line, outcomes), entry).functions.append(key.function)
    return list(entries.values())
