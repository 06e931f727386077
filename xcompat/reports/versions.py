"""What changed from each version of a target to the next, for a terminal and in Markdown."""

from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from xcompat.reports import formatting
from xcompat.reports.analysis import Analysis
from xcompat.reports.tables import Code, folded_table
from xcompat.scorecard.history import FaultHistory
from xcompat.scorecard.model import Fault, Target

_NAMED, _OPEN_ROWS = 4, 20


def _score(target: Target) -> str:
    return formatting.percent(target, "must") + (" (partial)" if target.partial else "")


class _Event(NamedTuple):
    """A fault came or went in a version: as a whole, or else in the calls that ``where`` names."""

    fault: Fault
    version: str
    event: str
    where: list[str]

    @property
    def words(self) -> str:
        where = f" for {formatting.some(self.where, _NAMED)}" if self.where else ""
        return f"{self.event} in {self.version}{where}"


def _events(lives: list[FaultHistory]) -> list[_Event]:
    found = []
    for life in lives:
        found.append(_Event(life.fault, life.brought, "new", []))
        found += [_Event(life.fault, *part) for part in life.parts]
        found.append(_Event(life.fault, life.fixed, "fixed", []))
    return [event for event in found if event.version]


def _steps(analysis: Analysis, name: str) -> list[str]:
    """Such as "torch 2.10.0 -> 2.13.0: must 84.1% -> 84.7%, 5 faults fixed, 2 new"."""
    counts = Counter((e.version, e.event, bool(e.where)) for e in _events(analysis.histories[name]))
    lines = []
    for (old, before), (new, after) in pairwise(analysis.versions[name].releases.items()):
        changes = formatting.fault_changes(
            fixed=counts[new, "fixed", False],
            new=counts[new, "new", False],
            narrower=counts[new, "fixed", True],
            wider=counts[new, "new", True],
        )
        scores = f"must {_score(before.target)} -> {_score(after.target)}"
        lines.append(f"{formatting.short(name)} {old} -> {new}: {scores}, {changes}")
    return lines


def terminal(analysis: Analysis, count: int) -> list[str]:
    """The last step of each target, and up to ``count`` of the faults that came or went."""
    if not (found := analysis.histories):
        return []
    events = [event for lives in found.values() for event in _events(lives)]
    # A new fault is marked where it is listed, so the fixed ones lead here.
    shown = sorted(events, key=lambda e: (e.event != "fixed", bool(e.where)))[:count]
    heading = "Between versions"
    if len(shown) < len(events):
        heading += f" ({len(shown)} of {len(events):,} changes)"
    lines = [step for name in found for step in _steps(analysis, name)[-1:]]
    lines += [f"{formatting.short(e.fault.target)}, {e.words}: {e.fault.title}" for e in shown]
    return ["", heading, *(f"  {line}" for line in lines)]


def markdown(analysis: Analysis) -> list[str]:
    if not (found := analysis.histories):
        return []
    steps = [step for name in found for step in _steps(analysis, name)]
    lines = ["", "### Between versions", "", *(f"- {formatting.markdown(s)}" for s in steps)]
    rows = [
        [formatting.short(name), event.words, event.fault.title, Code(event.fault.id)]
        for name, lives in found.items()
        for event in _events(lives)
    ]
    if rows:
        lines += ["", *folded_table([["Target", "Change", "Fault", "Id"], *rows], _OPEN_ROWS)]
    return lines
