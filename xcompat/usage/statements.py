"""Walks through statements, following branches, loops and handlers."""

import ast
import re
from collections.abc import Callable
from functools import reduce
from typing import Any

from msgspec.structs import replace

from xcompat.usage import operators
from xcompat.usage.expressions import assign, condition, evaluate, subscripted
from xcompat.usage.frame import Frame, State
from xcompat.usage.guards import NONE
from xcompat.usage.indexing import item, store
from xcompat.usage.modules import Defined, Function, FunctionNode
from xcompat.usage.values import (
    EITHER,
    NOTHING,
    UNKNOWN,
    Array,
    Test,
    Value,
    decided,
    element,
    join,
)

#: A loop's body is walked again while what is known at its start changes, up to this often.
_PASSES = 3
_USUALLY = Test(usual=True)


def walk(frame: Frame, body: list[ast.stmt]) -> None:
    """Code that no backend reaches is walked once too, since its names count as used."""
    for node in body:
        if not frame.path.backends and not frame.is_first_walk:
            frame.summary.skipped.update(range(node.lineno, (body[-1].end_lineno or 0) + 1))
            return
        inner = getattr(node, "body", None)
        frame.mark_region(node.lineno, inner[0].lineno - 1 if inner else node.end_lineno)
        _HANDLERS.get(type(node), _other)(frame, node)


def _other(frame: Frame, node: ast.stmt) -> None:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.expr):
            evaluate(frame, child)


def _assign(frame: Frame, node: ast.Assign | ast.AnnAssign) -> None:
    if node.value:
        value = evaluate(frame, node.value)
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            assign(frame, target, value)


def _is_last_use(frame: Frame, node: ast.AugAssign) -> bool:
    """Whether a function's variable is not read again, not even in the next round of a loop."""
    if not (frame.function and isinstance(node.target, ast.Name)):
        return False
    name, function = re.compile(rf"\b{node.target.id}\b"), frame.function.node
    lines = frame.summary.module.lines
    if any(map(name.search, lines[node.end_lineno : function.end_lineno])):
        return False
    for outer in ast.walk(function):
        if isinstance(outer, ast.Global | ast.Nonlocal) and node.target.id in outer.names:
            return False
        is_closure = isinstance(outer, FunctionNode | ast.Lambda) and outer is not function
        if is_closure and name.search(ast.unparse(outer)):
            return False
        if isinstance(outer, ast.For | ast.While) and node in ast.walk(outer):
            if isinstance(outer, ast.For) and name.search(ast.unparse(outer.target)):
                continue  # Each round binds it anew.
            if any(map(name.search, lines[outer.lineno - 1 : node.lineno - 1])):
                return False
    return True


def _augmented(frame: Frame, node: ast.AugAssign) -> None:
    """``x += 1`` only binds ``x`` anew if arrays are immutable, but ``x[i] += 1`` assigns."""

    def updated(old: Value) -> Value:
        other = evaluate(frame, node.value)
        if not isinstance(old, Array):
            return operators.binary(frame, node.op, old, other, node.lineno)
        return operators.in_place(frame, node, old, other, discarded=_is_last_use(frame, node))

    target = node.target
    if isinstance(target, ast.Subscript):
        owner, key = subscripted(frame, target)
        store(frame, target, owner, key, updated(item(frame, target, owner, key)))
    else:
        assign(frame, target, updated(evaluate(frame, target)))


def finish(frame: Frame, value: Value) -> None:
    """Return a value on the backends that have got this far."""
    summary, backends = frame.summary, frame.path.backends
    if backends:
        known = summary.result
        summary.result = join(known, value, summary.returns_on, backends) if known else value
        summary.returns_on |= backends
    frame.restrict(NONE)


def _return(frame: Frame, node: ast.Return) -> None:
    finish(frame, evaluate(frame, node.value) if node.value else NOTHING)


def _raise(frame: Frame, node: ast.Raise) -> None:
    with frame.assuming(EITHER, []):
        _other(frame, node)
    frame.restrict(NONE)


def _leave_loop(frame: Frame, _: ast.stmt) -> None:
    frame.loop_exits.append(State(dict(frame.variables), frame.path.backends))
    frame.restrict(NONE)


def _assert(frame: Frame, node: ast.Assert) -> None:
    frame.restrict(condition(frame, node.test).true)


def _if(frame: Frame, node: ast.If) -> None:
    test = condition(frame, node.test)
    if test.usual is None and isinstance(node.body[-1], ast.Raise):
        test = Test(test.true, test.false, False, test.host_if_true, test.host_if_false)
    ends: list[State] = []
    for outcome, body in ((test, node.body), (test.negated(), node.orelse)):
        with frame.assuming(outcome, ends):
            walk(frame, body)
    frame.merge(ends)


def _loop(frame: Frame, node: ast.For | ast.AsyncFor | ast.While) -> None:
    summary, outer_exits = frame.summary, frame.loop_exits
    each = UNKNOWN if isinstance(node, ast.While) else element(evaluate(frame, node.iter))
    found, calls = len(summary.found), len(summary.calls)
    for _ in range(_PASSES):
        del summary.found[found:], summary.calls[calls:]
        before, frame.loop_exits = frame.state, []
        test = condition(frame, node.test) if isinstance(node, ast.While) else _USUALLY
        with frame.assuming(Test(test.true, usual=True), frame.loop_exits):
            if not isinstance(node, ast.While):
                assign(frame, node.target, each)
            walk(frame, node.body)
        frame.merge([before, *frame.loop_exits])
        if all(frame.variables[name] == value for name, value in before.variables.items()):
            break
    frame.loop_exits = outer_exits
    walk(frame, node.orelse)


def _names(types: ast.expr | None) -> list[str]:
    if isinstance(types, ast.Tuple):
        return [name for part in types.elts for name in _names(part)]
    return [getattr(types, "attr", None) or getattr(types, "id", "Exception")]


def _walk_catching(frame: Frame, body: list[ast.stmt], names: list[str]) -> None:
    caught = frame.path.caught
    frame.path = replace(frame.path, caught=caught.union(names))
    walk(frame, body)
    frame.path = replace(frame.path, caught=caught)


def _try(frame: Frame, node: ast.Try | ast.TryStar) -> None:
    recovering = [h for h in node.handlers if not isinstance(h.body[-1], ast.Raise)]
    ends: list[State] = []
    with frame.assuming(_USUALLY, ends):
        _walk_catching(frame, node.body, [name for h in recovering for name in _names(h.type)])
        walk(frame, node.orelse)
    frame.variables = ends[0].variables | frame.variables
    for handler in node.handlers:
        with frame.assuming(EITHER, ends):
            walk(frame, handler.body)
    with frame.assuming(_USUALLY, []):
        walk(frame, node.finalbody)
    frame.merge(ends)


def _with(frame: Frame, node: ast.With | ast.AsyncWith) -> None:
    suppressed = []
    for part in node.items:
        manager = part.context_expr
        evaluate(frame, manager)
        if isinstance(manager, ast.Call) and _names(manager.func) == ["suppress"]:
            suppressed += [name for arg in manager.args for name in _names(arg)]
        if part.optional_vars:
            assign(frame, part.optional_vars, UNKNOWN)
    backends = frame.path.backends
    _walk_catching(frame, node.body, suppressed)
    if suppressed:
        frame.path = replace(frame.path, backends=backends)


def _fits(frame: Frame, subject: Value, pattern: ast.pattern) -> Test:
    match pattern:
        case ast.MatchAs(None):
            return decided(True)
        case ast.MatchValue(node):
            same = operators.compare(frame, ast.Eq(), subject, evaluate(frame, node), node.lineno)
            return operators.truth(frame, same, node.lineno)
        case ast.MatchOr(patterns):
            misses = (_fits(frame, subject, own).negated() for own in patterns)
            return reduce(operators.both, misses).negated()
    return EITHER


def _match(frame: Frame, node: ast.Match) -> None:
    subject, in_branch = evaluate(frame, node.subject), frame.path.in_branch
    ends: list[State] = []
    for case in node.cases:
        test = _fits(frame, subject, case.pattern)
        if case.guard:
            with frame.assuming(test, []):
                test = operators.both(test, condition(frame, case.guard))
        with frame.assuming(test, ends):
            walk(frame, case.body)
        # The cases below are reached as the ``else`` of this one would be.
        is_optional = test.usual is not False and not test.true.isdisjoint(test.false)
        frame.path = replace(frame.path, in_branch=frame.path.in_branch or is_optional)
        frame.restrict(test.false)
    frame.merge([*ends, frame.state])
    frame.path = replace(frame.path, in_branch=in_branch)


def _import(frame: Frame, node: ast.Import | ast.ImportFrom) -> None:
    for name, value in frame.summary.module.imports(node).items():
        frame.variables[name] = frame.package.resolve(value)


def _define(frame: Frame, node: FunctionNode | ast.ClassDef) -> None:
    """What a module defines is known already. What a function defines is noted here."""
    summary = frame.summary
    if isinstance(node, ast.ClassDef):
        with frame.assuming(_USUALLY, []):
            walk(frame, node.body)
    elif summary.name != summary.module.name:
        function = Function(f"{summary.name}.{node.name}", node, summary.module)
        frame.nested[function] = False
        frame.variables[node.name] = Defined(function)


_HANDLERS: dict[type, Callable[[Frame, Any], None]] = {
    ast.AnnAssign: _assign,
    ast.Assert: _assert,
    ast.Assign: _assign,
    ast.AugAssign: _augmented,
    ast.If: _if,
    ast.Match: _match,
    ast.Raise: _raise,
    ast.Return: _return,
    **dict.fromkeys((ast.Break, ast.Continue), _leave_loop),
    **dict.fromkeys((ast.For, ast.AsyncFor, ast.While), _loop),
    **dict.fromkeys((ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef), _define),
    **dict.fromkeys((ast.Import, ast.ImportFrom), _import),
    **dict.fromkeys((ast.Try, ast.TryStar), _try),
    **dict.fromkeys((ast.With, ast.AsyncWith), _with),
}
