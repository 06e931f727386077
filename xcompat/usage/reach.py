"""Turns the summaries of functions into uses, each with the functions that lead to it."""

from collections import defaultdict

from xcompat.usage.comments import ignored_lines
from xcompat.usage.frame import Path, Summary
from xcompat.usage.guards import EVERY, NONE
from xcompat.usage.model import Caller, Routine, Usage, Use, place
from xcompat.usage.modules import Function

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


def _add_uses(usage: Usage, reached: _Reached, callers: tuple[Caller, ...]) -> None:
    summary, caught = reached
    module, backends = summary.module, NONE.union(*{caller.backends for caller in callers})
    ignored = ignored_lines(module)
    for found in summary.found:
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
            on_array=found.on_array,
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
    for reached, own in callers.items():
        _add_uses(usage, reached, tuple(own))
    for uses in (usage.uses, usage.outside, usage.methods, usage.unseen):
        uses.sort(key=lambda use: (use.function, use.file, use.cell, use.line))
    return usage
