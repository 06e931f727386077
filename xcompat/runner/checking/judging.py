"""Says whether the standard fixes the answer to a traced call, and whether the library gave it."""

import inspect
from typing import Any

from xcompat.authoring import Call
from xcompat.authoring.calls import completed
from xcompat.inputs.arrays import Array
from xcompat.judge.claims import Raises, Returns
from xcompat.judge.outcome import Returned
from xcompat.judge.verdict import Violation, judge
from xcompat.operations import OPERATIONS
from xcompat.operations.record import Standard, Unspecified, require
from xcompat.program.model import single_call
from xcompat.runner.checking.tracing import Traced
from xcompat.runner.executor import raised
from xcompat.scorecard.model import SEVERITY
from xcompat.standard import names
from xcompat.standard.dtypes import HALF

#: The reference is exact, and so too slow for larger arrays.
_MOST_ELEMENTS = 2**18
#: The only functions to which the standard lets one pass a list.
_TAKE_LISTS = ("asarray", "concat", "stack", "tensordot", "linalg.tensordot")


class TooLarge(Unspecified):
    """The call may well be valid."""


def _signature(function: str, version: str) -> inspect.Signature:
    kind, parameters = inspect.Parameter, list[inspect.Parameter]()
    listed = names.parameters(function, version) or []
    current: Any = kind.POSITIONAL_ONLY if "/" in listed else kind.POSITIONAL_OR_KEYWORD
    for name in listed:
        if name == "/":
            current = kind.POSITIONAL_OR_KEYWORD
        elif name.startswith("*"):
            parameters += [kind(name[1:], kind.VAR_POSITIONAL)] if name != "*" else []
            current = kind.KEYWORD_ONLY
        else:
            parameters.append(kind(name, current))
    return inspect.Signature(parameters)


def _require_valid(traced: Traced, version: str) -> None:
    """A reference trusts its caller in what a generated call always gets right."""
    function, (args, keywords) = traced.site.function, traced.arguments
    require(function in names.SECTION and function in OPERATIONS, "it is outside the standard")
    if names.SECTION[function] != "array_object":
        signature = _signature(function, version)
        try:
            signature.bind_partial(*args, **keywords)
        except TypeError:
            raise Unspecified(f"its signature is {function}{signature}") from None
    has_list = any(isinstance(value, list) for value in (*args, *keywords.values()))
    require(function in _TAKE_LISTS or not has_list, "it need not take a list")
    taken = OPERATIONS[function].dtypes_in(version)
    if taken and args and isinstance(args[0], Array) and function != "where":
        given = [x.dtype for x in traced.arguments.arrays]
        require(set(given) & set(taken), f"it need not take {given[0]}")
    if any(x.size > _MOST_ELEMENTS for x in traced.arguments.arrays):
        raise TooLarge("its arrays are too large for the reference")


def as_call(traced: Traced, standard: Standard) -> Call:
    """The call with its expectation. Raises `Unspecified`, which says what is not standard."""
    _require_valid(traced, standard.version)
    args, keywords = traced.arguments
    try:
        program = single_call(traced.site.function, args, keywords, traced.form)
        call = completed(Call("", program), standard)
    except Unspecified:
        raise
    except Exception as error:
        raise Unspecified("it need not take arguments of these types") from error
    require(not isinstance(call.expected, Raises), "it has to raise for these arguments")
    in_half = any(dtype in HALF for dtype in traced.arguments.dtypes)
    require(call.level != "extra" or in_half, "it need not take these values")
    return call


def violation(traced: Traced, call: Call) -> Violation | None:
    """What the library got wrong in the traced call itself."""
    assert call.expected is not None
    if traced.raised:
        return judge(call.expected, raised(traced.raised), call.inputs).violations[0]
    if not isinstance(call.expected, Returns):
        return None
    several = isinstance(traced.result, tuple | list)
    items = list(traced.result) if several else [traced.result]
    outcome = Returned(type(traced.result).__name__)
    if all(isinstance(item, Array) for item in items):
        # The kind of container was lost on the way to the host, and explains no wrong number.
        outcome.arrays, outcome.fields = items, call.expected.fields
        outcome.container = call.expected.container.partition(" or ")[0] if several else ""
    if traced.writes:
        outcome.after = dict.fromkeys(call.written, traced.result)
    found = judge(call.expected, outcome, call.inputs).violations
    return max(found, key=lambda violation: SEVERITY[violation.status], default=None)
