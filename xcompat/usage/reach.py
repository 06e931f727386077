"""Turns the summaries of functions into uses, each with the functions that lead to it."""

from collections import defaultdict

from xcompat.usage.comments import ignored_lines
from xcompat.usage.frame import Path, Summary
from xcompat.usage.guards import EVERY, NONE
from xcompat.usage.model import Caller, OnArray, Routine, Usage, Use, place
from xcompat.usage.modules import Function
from xcompat.usage.values import Array, is_number

#: A summary, and the exceptions that its callers handle.
_Reached = tuple[Summary, frozenset[str]]


def _reached(entry: Summary) -> dict[_Reached, Path]:
    """All that a function calls, directly or not, and the widest path to each."""
    paths = {(entry, frozenset[str]()): Path()}
    pending = [(entry, Path())]
    while pending:
        summary, path = pending.pop()
        for callee, step in summary.calls:
            if not callee.found and not callee.calls:
                continue
            new = path.then(step)
            if known := paths.get((callee, new.caught)):
                new = Path(
                    new.backends | known.backends, new.caught, new.in_branch and known.in_branch
                )
            if new != known:
                paths[callee, new.caught] = new
                pending.append((callee, new))
    return paths


def _only_for_some_callers(summary: Summary, variants: list[Summary]) -> set[tuple[str, int]]:
    """The names and lines that drop out where a caller passes a number in place of an array."""
    arrays = [name for name, value in summary.given.items() if isinstance(value, Array)]
    found: set[tuple[str, int]] = set()
    for other in variants:
        if any(is_number(other.given.get(name)) for name in arrays):
            found |= summary.beyond(other)
    return found


def _add_uses(
    usage: Usage, reached: _Reached, callers: tuple[Caller, ...], variants: list[Summary]
) -> None:
    summary, caught = reached
    module, backends = summary.module, NONE.union(*{caller.backends for caller in callers})
    ignored = ignored_lines(module)
    partial = _only_for_some_callers(summary, variants)
    for found in summary.found:
        on_array: OnArray = "sometimes" if (found.name, found.line) in partial else "always"
        cell, line = module.origin(found.line)
        use = Use(
            function=found.name,
            file=module.label,
            line=line,
            cell=cell,
            call=found.call,
            scope=summary.name,
            source=module.lines[found.line - 1],
            backends=found.path.backends & backends,
            caught=found.path.caught | caught,
            ignored=ignored.get(found.line, ()),
            on_array=on_array if found.on_array else "perhaps",
            in_branch=found.path.in_branch,
            callers=callers,
        )
        getattr(usage, found.category).append(use)


def collect(entries: list[tuple[Function | None, Summary]]) -> Usage:
    usage = Usage(xcompat_usage=2, recorded=False, uses=[])
    callers: dict[_Reached, list[Caller]] = defaultdict(list)
    for function, entry in entries:
        paths = _reached(entry)
        for reached, path in paths.items():
            callers[reached].append(Caller(entry.name, path.backends, path.in_branch))
        if function and any(summary.found for summary, _ in paths):
            where = place(entry.module.label, *entry.module.origin(function.node.lineno))
            refuses = EVERY - entry.returns_on if entry.returns_on else NONE
            usage.routines.append(Routine(entry.name, where, refuses))
    variants = defaultdict(list)
    for summary, _ in callers:
        variants[summary.name].append(summary)
    # What a public function itself takes for an array is one, whatever the package passes it.
    public = {entry for _, entry in entries}
    for reached, own in callers.items():
        others = [] if reached[0] in public else variants[reached[0].name]
        _add_uses(usage, reached, tuple(own), others)
    for uses in (usage.uses, usage.outside, usage.methods, usage.unseen):
        uses.sort(key=lambda use: (use.function, use.file, use.cell, use.line))
    return usage
