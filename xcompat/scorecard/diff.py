"""What changed between two scorecards."""

from typing import NamedTuple

from xcompat.errors import XcompatError
from xcompat.scorecard.assemble import changes
from xcompat.scorecard.model import Result, Scorecard, Target


class Diff(NamedTuple):
    """``fixed`` holds old results, the other lists new ones; ``unjudged`` old failures again."""

    environment: list[str]
    notes: list[str]
    broke: list[Result]
    fixed: list[Result]
    changed: list[Result]
    unjudged: list[Result]


def _facts(target: Target) -> dict[str, str]:
    hardware = {key: value for run in target.runs for key, value in run.hardware.items()}
    return target.versions | target.settings | hardware


def diff(old: Scorecard, new: Scorecard) -> Diff:
    """Compare the results that both have."""
    before, after = ({t.name: t for t in c.targets if not t.unavailable} for c in (old, new))
    shared = [name for name in before if name in after]
    if not shared:
        names = (", ".join(side) or "none" for side in (before, after))
        raise XcompatError("the scorecards share no target: {} against {}".format(*names))
    found = Diff([], [], [], [], [], [])
    for name in shared:
        found.environment.extend(
            f"{name}: {change}" for change in changes(_facts(before[name]), _facts(after[name]))
        )
    if difference := old.suite.difference(new.suite):
        found.notes.append(f"{difference}: only the results that both have are compared")
    for side, own, other in (("old", before, after), ("new", after, before)):
        if alone := [name for name in own if name not in other]:
            found.notes.append(f"only in the {side} scorecard: {', '.join(alone)}")
    earlier = {r.id: r for r in old.results if r.target in after}
    added = 0
    for result in new.results:
        was = earlier.pop(result.id, None)
        if was is None:
            added += result.target in before
        elif was.status == result.status:
            continue
        elif result.failed:
            (found.changed if was.failed else found.broke).append(result)
        elif was.failed:
            (found.fixed if result.status == "pass" else found.unjudged).append(was)
    found.unjudged.extend(result for result in earlier.values() if result.failed)
    if added or earlier:
        found.notes.append(f"not compared: {len(earlier)} results only old, {added} only new")
    return found
