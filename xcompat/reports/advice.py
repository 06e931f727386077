"""Advice for a downstream package, for a terminal and in Markdown."""

from itertools import groupby

from xcompat.reports import formats, formatting, terminal
from xcompat.scorecard.causes import SILENT
from xcompat.usage.advice import Advice, Hazard, Suitability

_FUNCTION_FORM = "Operators, methods and indexing are not seen, nor are the dtypes at each call."


def _some(items: list[str], limit: int | None) -> str:
    rest = len(items) - len(items[:limit])
    return ", ".join(items[:limit]) + f" and {rest} more" * bool(rest)


def _ranking(advice: Advice) -> list[list[str]]:
    rows = [["target", "library", "score", "silent", "raising", "unchecked"]]
    for s in advice.targets:
        silent = sum(hazard.status in SILENT for hazard in s.failures)
        counts = (silent, len(s.failures) - silent, len(s.unchecked))
        library = " ".join(next(iter(s.versions.items()), ()))
        rows.append([s.target, library, formatting.figure(s.score), *map(str, counts)])
    return rows


def _by_file(places: list[str]) -> list[str]:
    """Such as ``stats.py:12, 40``."""
    parts = (place.rpartition(":") for place in places)
    groups = groupby(parts, lambda part: part[0])
    return [f"{file}:{', '.join(part[2] for part in group)}" for file, group in groups]


def _hazard(hazard: Hazard, limit: int | None) -> list[str]:
    dtypes = f" ({_some(hazard.dtypes, limit and 5)})" * bool(hazard.dtypes)
    lines = [f"{hazard.function}{dtypes}: {hazard.status}, {hazard.level}: {hazard.reason}"]
    lines += [
        f"at {at}" for at in ([_some(hazard.places, 3)] if limit else _by_file(hazard.places))
    ]
    return lines + [f"workaround: {hazard.workaround}"] * bool(hazard.workaround)


def _opening(advice: Advice) -> str:
    how = "The recorded tests use" if advice.recorded else "The code uses"
    dtypes = f", in {', '.join(advice.dtypes)}" * bool(advice.dtypes)
    count = formatting.plural(len(advice.functions), "name")
    scores = f"Scores are for those{dtypes} (Array API {advice.api_version})."
    return f"{how} {count} of the standard. {scores}"


def _notes(advice: Advice, limit: int | None) -> list[str]:
    notes = [f"Passed over, as it does not parse: {problem}" for problem in advice.unparsed]
    if advice.outside:
        notes.append(f"Outside the standard: {_some(sorted(advice.outside), limit and 40)}")
    if advice.unseen:
        notes.append(
            f"Computed names, which a scan cannot see: {_some(advice.unseen, limit and 5)}"
        )
    if not advice.recorded:
        notes.append(
            f"{_FUNCTION_FORM} To get them, run the tests with pytest --xcompat-record FILE."
        )
    return notes


def _rest(s: Suitability, limit: int | None) -> list[str]:
    more = len(s.failures) - len(s.failures[:limit])
    lines = [f"and {more} more; --target {s.target} lists them all"] * bool(more)
    return lines + [f"No result for: {_some(s.unchecked, limit and 10)}"] * bool(s.unchecked)


def for_terminal(advice: Advice, limit: int | None) -> list[str]:
    lines = [_opening(advice), "", *terminal.table(_ranking(advice), right=range(2, 6))]
    for s in advice.targets:
        lines += ["", s.target] * bool(s.failures or s.unchecked)
        for hazard in s.failures[:limit]:
            first, *others = _hazard(hazard, limit)
            lines += [f"  {first}", *(f"      {line}" for line in others)]
        lines += [f"  {line}" for line in _rest(s, limit)]
    return [*map(formatting.printable, [*lines, "", *_notes(advice, limit)])]


def for_markdown(advice: Advice, limit: int | None) -> list[str]:
    escape = formatting.markdown
    lines = ["## Which backends suit this code", "", escape(_opening(advice)), ""]
    lines += formats.markdown_table(_ranking(advice), range(2, 6))
    for s in advice.targets:
        lines += ["", f"### {escape(s.target)}", ""] * bool(s.failures or s.unchecked)
        for hazard in s.failures[:limit]:
            first, *others = map(escape, _hazard(hazard, limit))
            lines += [f"- {first}", *(f"  - {line}" for line in others)]
        lines += [f"- {escape(line)}" for line in _rest(s, limit)]
    return lines + [line for note in _notes(advice, limit) for line in ("", escape(note))]
