"""Works out what an expression is, and notes what it does with arrays."""

import ast
from collections.abc import Callable
from typing import Any

from xcompat.standard.names import EXTENSIONS, SECTION
from xcompat.usage import calls, guards, indexing, inference, operators
from xcompat.usage.arguments import ANY_CALL
from xcompat.usage.attributes import LIST_METHODS, attribute
from xcompat.usage.frame import Frame, State
from xcompat.usage.model import NUMPY_DATA_DEPENDENT
from xcompat.usage.modules import CONVENTIONAL, GETTER, Defined, Instance, leads_to_arrays
from xcompat.usage.values import (
    EITHER,
    HOST,
    NAMESPACE,
    NOTHING,
    UNKNOWN,
    Array,
    Constant,
    Host,
    Imported,
    Items,
    Method,
    Namespace,
    OneOf,
    Test,
    Unknown,
    Value,
    dictionary,
    element,
    join,
    literal,
    many,
)

Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp


def evaluate(frame: Frame, node: ast.expr) -> Value:
    if type(node) is ast.Name:  # Half of all nodes are, so they skip the table.
        value = frame.look_up(node.id)
    else:
        value = _HANDLERS.get(type(node), _other)(frame, node)
    return _mentioned(frame, node, value) if type(value) is Namespace and value.path else value


def _mentioned(frame: Frame, node: ast.expr, value: Namespace) -> Value:
    """Note a name of the namespace that is not called on the spot."""
    if value.path in EXTENSIONS:
        return value
    name = value.path
    if name in inference.CONSTANTS:
        frame.note(name, node.lineno, None, value.on)
        return inference.CONSTANTS[name]
    if isinstance(node, ast.Attribute | ast.Call) and not name.startswith("__"):
        if name not in SECTION:
            frame.note(name, node.lineno, None, value.on, category="outside")
            return value if name in NUMPY_DATA_DEPENDENT else UNKNOWN
        frame.note(name, node.lineno, ANY_CALL, value.on)
    return value


def _other(frame: Frame, node: ast.expr) -> Value:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.expr):
            evaluate(frame, child)
    return HOST if isinstance(node, ast.JoinedStr) else UNKNOWN


def _formatted(frame: Frame, node: ast.FormattedValue) -> Value:
    value = evaluate(frame, node.value)
    if node.format_spec and node.conversion == -1:
        frame.needs_value("__float__", node.lineno, value)
    return HOST


def _dictionary(frame: Frame, node: ast.Dict) -> Value:
    pairs = [
        (evaluate(frame, key) if key else UNKNOWN, evaluate(frame, value))
        for key, value in zip(node.keys, node.values, strict=True)
    ]
    return dictionary(pairs) if all(node.keys) else UNKNOWN


def _attribute(frame: Frame, node: ast.Attribute) -> Value:
    owner = evaluate(frame, node.value)
    shows_array = node.attr in ("shape", "ndim", "dtype", "mT") and "xp" in frame.variables
    if shows_array and isinstance(owner, Unknown) and owner.parameter:
        owner = calls.learn_array(frame, node.value, owner)
    return attribute(frame, owner, node.attr, node)


def _site(frame: Frame, node: ast.Call) -> calls.Site:
    args = [evaluate(frame, arg) for arg in node.args]
    keywords = {keyword.arg: evaluate(frame, keyword.value) for keyword in node.keywords}
    more = None in keywords or any(type(arg) is ast.Starred for arg in node.args)
    return calls.Site(node, args, {name: value for name, value in keywords.items() if name}, more)


def _getattr(frame: Frame, site: calls.Site) -> Value:
    owner, name = site.args[:2]
    if isinstance(name, Constant) and isinstance(name.value, str):
        if len(site.args) > 2:
            frame.probed.add(name.value)
        return attribute(frame, owner, name.value, site.node)
    if isinstance(owner, Namespace):
        frame.note(ast.unparse(site.node), site.node.lineno, None, owner.on, category="unseen")
    return UNKNOWN


def _call(frame: Frame, node: ast.Call) -> Value:
    function = node.func
    callee = _HANDLERS.get(type(function), _other)(frame, function)
    site = _site(frame, node)
    name = getattr(function, "attr", None) or getattr(function, "id", "")
    if isinstance(callee, Namespace) and callee.path:
        return calls.standard_function(frame, callee, site)
    if isinstance(callee, Imported):
        name = callee.name.rpartition(".")[2]
    if GETTER.fullmatch(name):
        if isinstance(function, ast.Attribute) and name == "__array_namespace__":
            owner = calls.learn_array(frame, function.value, evaluate(frame, function.value))
            if isinstance(owner, Array):
                frame.note_method(name, node.lineno, owner)
        return calls.namespace_getter(frame, site)
    if "is" in name and (test := calls.guard(name, site)):
        return test
    if name in LIST_METHODS and isinstance(function, ast.Attribute):
        added = site.args[-1] if site.args else UNKNOWN
        indexing.forget_items(frame, function.value, element(added) if name == "extend" else added)
    if isinstance(callee, Imported) and any(map(leads_to_arrays, site.values)):
        callee = frame.package.read(callee)
    match callee:
        case Imported("builtins.getattr") if len(site.args) > 1:
            return _getattr(frame, site)
        case Imported():
            return calls.external(frame, callee, site)
        case Defined():
            return calls.own_function(frame, callee, site)
        case Instance() if isinstance(call := frame.package.member(callee, "__call__"), Defined):
            return calls.own_function(frame, call, site)
        case OneOf():
            return calls.one_of(frame, callee, site)
        case Method():
            return calls.method(frame, callee, site)
        case Host():
            return HOST
    return calls.unknown(site)


def subscripted(frame: Frame, node: ast.Subscript) -> tuple[Value, Value]:
    """What is indexed, and the key."""
    return indexing.operands(frame, node, evaluate(frame, node.value), evaluate(frame, node.slice))


def _subscript(frame: Frame, node: ast.Subscript) -> Value:
    return indexing.item(frame, node, *subscripted(frame, node))


def _slice(frame: Frame, node: ast.Slice) -> Value:
    parts = (node.lower, node.upper, node.step)
    start, stop, step = (evaluate(frame, part) if part else NOTHING for part in parts)
    if isinstance(step, Unknown) and step.default:
        step = step.default
    return Items("slice", (start, stop, step))


def _sequence(frame: Frame, node: ast.Tuple | ast.List) -> Value:
    items = Items(
        "tuple" if isinstance(node, ast.Tuple) else "list",
        tuple([evaluate(frame, part) for part in node.elts]),
    )
    if len(node.elts) > 32 or any(type(part) is ast.Starred for part in node.elts):
        return many(element(items))
    return items


def _binary(frame: Frame, node: ast.BinOp) -> Value:
    left, right = evaluate(frame, node.left), evaluate(frame, node.right)
    return operators.binary(frame, node.op, left, right, node.lineno)


def _unary(frame: Frame, node: ast.UnaryOp) -> Value:
    if isinstance(node.op, ast.Not):
        return condition(frame, node.operand).negated()
    return operators.unary(frame, node.op, evaluate(frame, node.operand), node.lineno)


def _compare(frame: Frame, node: ast.Compare) -> Value:
    values = [evaluate(frame, part) for part in (node.left, *node.comparators)]
    results = [
        operators.compare(frame, op, left, right, node.lineno)
        for op, left, right in zip(node.ops, values, values[1:], strict=False)
    ]
    for result in results[:-1]:
        frame.needs_value("__bool__", node.lineno, result)
    return results[-1] if len(results) == 1 or isinstance(results[-1], Array) else EITHER


def condition(frame: Frame, node: ast.expr) -> Test:
    """Evaluate an expression whose truth Python asks for."""
    if isinstance(node, ast.BoolOp):
        return _boolean(frame, node, tests_last=True)[0]
    return operators.truth(frame, evaluate(frame, node), node.lineno)


def _boolean(frame: Frame, node: ast.BoolOp, *, tests_last: bool) -> tuple[Test, Value]:
    """The outcome of ``a and b`` or ``a or b``, and the value of its last operand."""
    is_and = isinstance(node.op, ast.And)
    goes_on = Test(false=guards.NONE, usual=True)
    last: Value = UNKNOWN
    for part in node.values:
        ends: list[State] = []
        with frame.assuming(goes_on, ends):
            frame.mark_region(part.lineno, part.end_lineno)
            if tests_last or part is not node.values[-1]:
                test = condition(frame, part)
            else:
                last = evaluate(frame, part)
                test = last if isinstance(last, Test) else EITHER
        frame.variables = ends[0].variables
        goes_on = operators.both(goes_on, test if is_and else test.negated())
    return goes_on if is_and else goes_on.negated(), last


def _boolean_value(frame: Frame, node: ast.BoolOp) -> Value:
    test, last = _boolean(frame, node, tests_last=False)
    if isinstance(last, Array | Namespace):
        return last
    first = node.values[0]
    if isinstance(first, ast.Name) and isinstance(known := frame.look_up(first.id), Namespace):
        return known
    return test if isinstance(last, Test) or test.true != test.false else UNKNOWN


def _conditional(frame: Frame, node: ast.IfExp) -> Value:
    test = condition(frame, node.test)
    ends: list[State] = []
    values = []
    for outcome, part in ((test, node.body), (test.negated(), node.orelse)):
        with frame.assuming(outcome, ends):
            frame.mark_region(part.lineno, part.end_lineno)
            values.append(evaluate(frame, part))
    frame.merge(ends)
    if not ends[0].backends or not ends[1].backends:
        return values[0] if ends[0].backends else values[1]
    return join(values[0], values[1], ends[0].backends, ends[1].backends)


def _comprehension(frame: Frame, node: Comprehension) -> Value:
    outside, frame.variables = frame.variables, dict(frame.variables)
    kept = Test(false=guards.NONE, usual=True)
    for loop in node.generators:
        assign(frame, loop.target, element(evaluate(frame, loop.iter)))
        for part in loop.ifs:
            kept = operators.both(kept, condition(frame, part))
    with frame.assuming(kept, []):
        parts = (node.key, node.value) if isinstance(node, ast.DictComp) else (node.elt,)
        values = [evaluate(frame, part) for part in parts if part]
    frame.variables = outside
    if not isinstance(node, ast.DictComp):
        return UNKNOWN if isinstance(node.elt, ast.Starred) else many(values[0])
    # ``{**d for d in dicts}`` has a key and no value.
    return dictionary([(UNKNOWN, values[1])]) if node.value else UNKNOWN


def _lambda(frame: Frame, node: ast.Lambda) -> Value:
    with frame.assuming(EITHER, []):
        for arg in (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs):
            frame.variables[arg.arg] = NAMESPACE if arg.arg == "xp" else UNKNOWN
        evaluate(frame, node.body)
    return UNKNOWN


def _yield(frame: Frame, node: ast.Yield) -> Value:
    if node.value:
        frame.yielded.append(evaluate(frame, node.value))
    return UNKNOWN


def _named(frame: Frame, node: ast.NamedExpr) -> Value:
    value = evaluate(frame, node.value)
    assign(frame, node.target, value)
    return value


def _unpacked(value: Value, targets: list[ast.expr]) -> list[Value]:
    if isinstance(value, Items) and value.complete and len(value.items) == len(targets):
        return list(value.items)
    if isinstance(value, Instance) and len(value.of.fields) == len(targets):
        return [value.of.attributes.get(name, UNKNOWN) for name in value.of.fields]
    if isinstance(value, Namespace):  # scikit-learn's getters say next whether it is not NumPy.
        return [value, Test(false=guards.NUMPY), *[HOST] * len(targets)]
    return [element(value)] * len(targets)


def assign(frame: Frame, target: ast.expr, value: Value) -> None:
    match target:
        case ast.Name(name):
            could_be_namespace = value in (UNKNOWN, NOTHING) or isinstance(value, Imported)
            if could_be_namespace and CONVENTIONAL.fullmatch(name):
                value = UNKNOWN if name in frame.not_namespaces else Namespace(parameter=name)
            frame.variables[name] = value
        case ast.Tuple(targets) | ast.List(targets):
            for part, own in zip(targets, _unpacked(value, targets), strict=False):
                assign(frame, part, own)
        case ast.Starred(inner):
            assign(frame, inner, many(value))
        case ast.Subscript():
            indexing.store(frame, target, *subscripted(frame, target), value)
        case ast.Attribute(inner, name):
            owner = evaluate(frame, inner)
            if isinstance(owner, Instance):
                is_kept = isinstance(value, Array | Test)
                frame.variables[owner.variable(name)] = value if is_kept else UNKNOWN
                owner.of.store(name, value)


_HANDLERS: dict[type, Callable[[Frame, Any], Value]] = {
    ast.Attribute: _attribute,
    ast.BinOp: _binary,
    ast.BoolOp: _boolean_value,
    ast.Call: _call,
    ast.Compare: _compare,
    ast.Constant: lambda _, node: literal(node.value),
    ast.Dict: _dictionary,
    ast.FormattedValue: _formatted,
    ast.IfExp: _conditional,
    ast.Lambda: _lambda,
    ast.List: _sequence,
    ast.Name: lambda frame, node: frame.look_up(node.id),
    ast.NamedExpr: _named,
    ast.Slice: _slice,
    ast.Starred: lambda frame, node: element(evaluate(frame, node.value)),
    ast.Subscript: _subscript,
    ast.Tuple: _sequence,
    ast.UnaryOp: _unary,
    ast.Yield: _yield,
    **dict.fromkeys((ast.ListComp, ast.SetComp, ast.GeneratorExp, ast.DictComp), _comprehension),
}
