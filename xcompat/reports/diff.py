"""What `xcompat diff` says: the change in score, faults fixed and new, and then the results."""

import json

from xcompat.reports import comparison, formatting
from xcompat.reports.tables import Code, folded_table, markdown_table
from xcompat.scorecard.gates.changes import Change
from xcompat.scorecard.gates.comparison import Comparison
from xcompat.scorecard.model import Fault, Figure
from xcompat.scorecard.progress import FaultChange, Kind, Progress

_HEADINGS: dict[Kind, str] = {
    "new": "New faults",
    "wider": "Known faults that have spread",
    "fixed": "Fixed faults",
    "narrower": "Faults that are fixed in part",
    "appeared": "Perhaps new: the old run judged these calls otherwise, or not at all",
    "vanished": "Perhaps fixed: the new run judges these calls otherwise, or not at all",
}
_UNSURE: tuple[Kind, ...] = ("appeared", "vanished")
#: The most faults under a heading of the unsure kinds, and the open rows of a Markdown table.
_LISTED = 10
_NAMED = 6
_IN_FULL = (Change.NEW_FAILURE, Change.WORSE, Change.FIXED)


def _change(old: float | None, new: float | None) -> float | None:
    return None if old is None or new is None else round(new - old, 2)


def _figure(target: Progress, name: Figure) -> str:
    """Such as "84.12% -> 84.70% (+0.58)"."""
    old, new = target.scores[name]
    before, after = ("-" if percent is None else f"{percent:.2f}%" for percent in (old, new))
    if old == new:
        return f"{after}, as before"
    change = _change(old, new)
    return f"{before} -> {after}" + ("" if change is None else f" ({change:+.2f})")


def _figures(target: Progress) -> list[Figure]:
    """The score, and each other figure that has moved."""
    return [
        name
        for name, (old, new) in target.scores.items()
        if old != new or (name == "must" and new is not None)
    ]


def _subject(target: Progress) -> str:
    versions = " -> ".join(dict.fromkeys(t.release[0] for t in (target.old, target.new)))
    return f"{target.new.name} {versions}"


def _scope(target: Progress) -> str:
    if target.shared is not None:
        return f"on the {formatting.plural(target.shared, 'result')} that both runs have"
    return f"partial: {target.new.partial}" if target.new.partial else ""


def _of_kind(targets: list[Progress], kind: Kind) -> list[FaultChange]:
    return [change for target in targets for change in target.faults if change.kind == kind]


def _title(change: FaultChange) -> str:
    fault = change.fault
    text = fault.title if fault.level == "must" else f"{fault.title} [{fault.level}]"
    if change.where:
        now = "now also in" if change.kind == "wider" else "no longer in"
        return f"{now} {formatting.some(change.where, _NAMED)}: {text}"
    return text


def _counts(targets: list[Progress]) -> str:
    kinds: tuple[Kind, ...] = ("fixed", "new", "narrower", "wider")
    return formatting.fault_changes(*(len(_of_kind(targets, kind)) for kind in kinds))


def _example(change: FaultChange) -> str:
    """A fault's own example may be of a function in which nothing has changed."""
    return "" if change.where else change.fault.reason


def terminal(targets: list[Progress], found: Comparison) -> list[str]:
    lines = []
    for target in targets:
        lines.append(f"{_subject(target)}: {_counts([target])}")
        lines += [f"  {name:9}  {_figure(target, name)}" for name in _figures(target)]
        if scope := _scope(target):
            lines.append(f"  ({scope})")
    for kind, heading in _HEADINGS.items():
        changes = _of_kind(targets, kind)
        shown = changes[:_LISTED] if kind in _UNSURE else changes
        if changes:
            lines += ["", f"{heading} ({len(changes):,})"]
        for change in shown:
            lines.append(f"  {formatting.short(change.fault.target)}: {_title(change)}")
            if kind == "new":
                lines.append(f"      {change.fault.reason}")
            lines.append(f"      {change.fault.id}")
        if len(shown) < len(changes):
            lines.append(f"  and {len(changes) - len(shown):,} more")
    *results, summary = comparison.verdict(found, in_full=_IN_FULL)
    if lines:
        lines.append("")
    ending = f"{_counts(targets)}. Results: {summary}"
    return [formatting.printable(line) for line in (*lines, *results, ending)]


def markdown(targets: list[Progress], found: Comparison) -> str:
    """For a comment on a pull request. The results are counted, and not listed."""
    lines = [f"## Array API conformance: {_counts(targets)}"]
    rows = [["Target", "Score", "Faults", "Note"]]
    for target in targets:
        scores = "; ".join(f"{name} {_figure(target, name)}" for name in _figures(target))
        rows.append([_subject(target), scores, _counts([target]), _scope(target)])
    if targets:
        lines += ["", *markdown_table(rows)]
    for kind, heading in _HEADINGS.items():
        if changes := _of_kind(targets, kind):
            rows = [[_title(c), c.fault.owner, _example(c), Code(c.fault.id)] for c in changes]
            lines += ["", f"### {heading} ({len(rows):,})", ""]
            lines += folded_table([["Fault", "Owner", "Example", "Id"], *rows], _LISTED)
    counted = [f"{c.value}: {len(found.results[c]):,}" for c in Change if found.results[c]]
    for heading, items in {
        "Results": counted,
        "Not checked": found.gaps,
        "Environment": found.environment,
        "Notes": found.notes,
    }.items():
        if items:
            lines += ["", f"### {heading}", "", *(f"- {formatting.markdown(i)}" for i in items)]
    return "\n".join(lines)


def _fault_data(fault: Fault) -> dict[str, object]:
    fields = "id target title trigger owner level status points functions reason".split()
    return {name: getattr(fault, name) for name in fields}


def as_json(targets: list[Progress], found: Comparison) -> str:
    """docs/reading-faults.md describes the fields."""
    data: dict[str, object] = {"exit_status": found.status}
    data["targets"] = [
        {
            "name": target.new.name,
            "old_versions": target.old.versions,
            "new_versions": target.new.versions,
            "scores": {
                name: {"old": old, "new": new, "change": _change(old, new)}
                for name, (old, new) in target.scores.items()
            },
            "note": _scope(target),
        }
        for target in targets
    ]
    for kind in _HEADINGS:
        data[kind] = [
            _fault_data(c.fault) | ({"where": c.where} if c.where else {})
            for c in _of_kind(targets, kind)
        ]
    data["results"] = {c.name.lower(): [r.id for r in found.results[c]] for c in Change}
    data |= {"not_checked": found.gaps, "environment": found.environment, "notes": found.notes}
    return json.dumps(data, indent=1)
