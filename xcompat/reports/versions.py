"""What changed from each version of a target to the next, for a terminal and in Markdown."""

from itertools import pairwise

from xcompat.reports import formatting
from xcompat.reports.tables import Code, markdown_table
from xcompat.scorecard import history
from xcompat.scorecard.history import FaultHistory
from xcompat.scorecard.model import Scorecard, Target

Histories = dict[str, list[FaultHistory]]


def histories(card: Scorecard) -> Histories:
    """By target, for those that have earlier versions."""
    earlier = {release.target.name for release in card.history}
    return {
        t.name: history.fault_histories(card, t.name) for t in card.targets if t.name in earlier
    }


def brought(found: Histories) -> dict[str, str]:
    """By id, the version that brought each present fault, where that is known."""
    return {h.fault.id: h.brought for own in found.values() for h in own if h.present and h.brought}


def _score(target: Target) -> str:
    return formatting.percent(target, "must") + (" (partial)" if target.partial else "")


def _steps(card: Scorecard, name: str, own: list[FaultHistory]) -> list[str]:
    """Such as "2.10.0 -> 2.13.0: must 84.1% -> 84.7%, 5 faults fixed, 2 new"."""
    lines = []
    for (old, before), (new, after) in pairwise(history.releases(card, name).items()):
        fixed = formatting.plural(sum(h.fixed == new for h in own), "fault")
        lines.append(
            f"{formatting.short(name)} {old} -> {new}: must {_score(before.target)} -> "
            f"{_score(after.target)}, {fixed} fixed, {sum(h.brought == new for h in own)} new"
        )
    return lines


def _changed(found: Histories) -> list[FaultHistory]:
    return [h for own in found.values() for h in own if h.brought or h.fixed]


def _life(changed: FaultHistory) -> str:
    events = (("new", changed.brought), ("fixed", changed.fixed))
    return ", ".join(f"{event} in {version}" for event, version in events if version)


def terminal(card: Scorecard, found: Histories, count: int) -> list[str]:
    """The last step of each target, and up to ``count`` of the faults that came or went."""
    if not found:
        return []
    changed = _changed(found)
    # Those that are still there are marked where they are listed, so the fixed ones lead here.
    shown = sorted(changed, key=lambda h: (h.present, h.fault.level != "must"))[:count]
    heading = "Between versions"
    if len(shown) < len(changed):
        heading += f" ({len(shown)} of {len(changed):,} changes)"
    lines = [step for name, own in found.items() for step in _steps(card, name, own)[-1:]]
    lines += [f"{formatting.short(h.fault.target)}, {_life(h)}: {h.fault.title}" for h in shown]
    return ["", heading, *(f"  {line}" for line in lines)]


def markdown(card: Scorecard, found: Histories) -> list[str]:
    if not found:
        return []
    steps = [step for name, own in found.items() for step in _steps(card, name, own)]
    lines = ["", "### Between versions", "", *(f"- {formatting.markdown(s)}" for s in steps)]
    rows = [
        [formatting.short(h.fault.target), h.fault.title, h.brought, h.fixed, Code(h.fault.id)]
        for h in _changed(found)
    ]
    if rows:
        lines += ["", *markdown_table([["Target", "Fault", "New in", "Fixed in", "Id"], *rows])]
    return lines
