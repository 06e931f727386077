"""What a library lacks, and which of those gaps the standard allows."""

from typing import NamedTuple

from xcompat.adapters.capabilities import IMMUTABLE_ERRORS, Capabilities
from xcompat.authoring import Call
from xcompat.inputs.arrays import array
from xcompat.judge.claims import Returns
from xcompat.judge.outcome import Raised, Skipped
from xcompat.judge.verdict import Violation
from xcompat.operations import OPERATIONS
from xcompat.program.model import Code, Program, Step, Variable
from xcompat.runner.executor import READ_ONLY, Executor
from xcompat.runner.namespace import names_used, resolve
from xcompat.standard.dtypes import ALL, HALF
from xcompat.standard.names import DATA_DEPENDENT, EXTENSIONS, SECTION

NO_GRAPH = Skipped("inapplicable", "no graph: nothing here is compiled")
COSTLY = Skipped("inapplicable", "each call would be a compilation, so only --deep makes it")
OTHER_DTYPE = Skipped("inapplicable", "it needs another dtype, which the library lacks")
IMMUTABLE = Skipped("unsupported", "arrays are immutable, as the standard allows")
_NO_LAYOUT = Skipped("inapplicable", "the library has no such memory layout")
_NO_MEMORY = Skipped("inapplicable", "the library's arrays have no memory that can be shared")
_SHAPES = "data-dependent shapes"
#: No library raises these in order to decline something.
_BUGS = frozenset("ImportError NameError RecursionError SyntaxError ZeroDivisionError".split())


class Missing(NamedTuple):
    """Something required that is not there, and a call that shows it."""

    violation: Violation
    call: Call | None = None


def _declined(feature: str) -> Skipped:
    return Skipped("unsupported", f"the library declares no {feature}, as the standard allows")


def absent_function(executor: Executor, function: str) -> Missing | Skipped | None:
    xp, section = executor.adapter.xp, SECTION.get(function)
    owner = executor.capabilities.specimen() if section == "array_object" else xp
    if resolve(owner, function) is not None:
        return None
    if section in EXTENSIONS and resolve(xp, section) is None:
        return Skipped("unsupported", f"no {section} extension, which is optional", section)
    if function == "__setitem__":
        return IMMUTABLE
    if function in DATA_DEPENDENT and executor.capabilities.declared.get(_SHAPES) is False:
        return _declined(_SHAPES)
    if section is None and function in OPERATIONS:
        return Skipped("unsupported", f"no {function}, which is outside the standard")
    return Missing(Violation("missing", "runs", "missing", f"{function} does not exist"))


def _optional_dtype(dtype: str) -> Skipped:
    return Skipped("unsupported", f"no {dtype}, which the standard does not require", dtype)


def absent_dtype(capabilities: Capabilities, call: Call) -> Missing | Skipped | None:
    """The same, for the arrays that a call takes and gives, and for the dtypes that it names."""
    held = [x.dtype for x in call.program.inputs.values()]
    if isinstance(call.expected, Returns):
        for output in call.expected.outputs:
            if len(output.dtypes) == 1:
                held += output.dtypes
    for dtype in held:
        if dtype not in capabilities.dtypes:
            if dtype in HALF:
                return _optional_dtype(dtype)
            if dtype in capabilities.stranded:
                return Skipped("unjudged", f"xcompat cannot bring {dtype} arrays to the host")
            violation = Violation("missing", "dtype", f"no {dtype}", f"no {dtype} arrays", (dtype,))
            # A library may pass NumPy's arrays through in a dtype that it has no name for.
            source = "x" if dtype in capabilities.named else f"xp.{dtype}\nx"
            shown = Call("", Program({"x": array([1], dtype)}, (Code(source),)))
            return Missing(violation._replace(lacks=dtype), shown)
    for name in names_used(call.source):
        if name in ALL and name not in capabilities.named:
            if name in HALF:
                return _optional_dtype(name)
            violation = Violation("missing", "runs", f"no {name}", f"xp.{name} does not exist")
            shown = Call("", Program({}, (Code(f"xp.{name}"),)))
            return Missing(violation._replace(lacks=name), shown)
    return None


def is_about_another_dtype(absence: Missing | Skipped, own: tuple[str, ...]) -> bool:
    """Whether what a call lacks is a dtype other than those of its result, such as its indices'."""
    return isinstance(absence, Missing) and absence.violation.lacks not in ("", *own)


def before_calling(executor: Executor, call: Call) -> Skipped | None:
    """Why making the call could show nothing about its function."""
    adapter, expects_result = executor.adapter, isinstance(call.expected, Returns)
    if call.needs == "views" and not adapter.layouts:
        return _NO_MEMORY
    # A generated call is about its other choices too, so it is made on contiguous arrays.
    if not call.isolated:
        for x in call.inputs.values():
            if x.layout != "contiguous" and x.layout not in adapter.layouts:
                return _NO_LAYOUT
    if adapter.compiler and (call.eager_only or not expects_result):
        return NO_GRAPH
    if call.needs == "mutation" and executor.capabilities.immutable:
        return IMMUTABLE if adapter.compiler or not expects_result else None
    if call.needs == "other functions":
        for name in names_used(call.source):
            if resolve(adapter.xp, name) is None:
                return Skipped("unsupported", f"needs {name}, which does not exist")
    return None


def _too_many_dimensions(capabilities: Capabilities, call: Call) -> Skipped | None:
    most = capabilities.declared.get("max dimensions")
    ranks = [x.ndim for x in call.inputs.values()]
    if isinstance(call.expected, Returns):
        ranks += [len(output.shape) for output in call.expected.outputs]
    if isinstance(most, int) and max(ranks, default=0) > max(most, 4):
        return Skipped("unsupported", f"the library declares at most {most} dimensions")
    return None


def _has_mask(call: Call, method: str) -> bool:
    masks = [Variable(name) for name, x in call.inputs.items() if x.dtype == "bool"]
    for step in call.program.steps:
        if isinstance(step, Step) and step.function == method and step.args[1] in masks:
            return True
    return False


def _reshapes_in_place(call: Call) -> bool:
    return "xp.reshape(" in call.source and "copy=False" in call.source


def after_raising(executor: Executor, call: Call, outcome: Raised) -> Skipped | None:
    """Why the standard lets this call raise what it did."""
    capabilities, compiler, types = executor.capabilities, executor.adapter.compiler, outcome.types
    if _BUGS.intersection(types):
        return None
    needs: set[str] = {call.needs, call.expected.needs if call.expected else ""}
    if "array repeats" in needs:
        if capabilities.omits_array_repeats:
            return Skipped("unsupported", "repeats may not be an array, as the standard allows")
        needs.add(_SHAPES)
    assigns = _has_mask(call, "__setitem__") and not capabilities.immutable
    if assigns or _has_mask(call, "__getitem__"):
        needs.add("boolean indexing")
    for feature in (_SHAPES, "boolean indexing"):
        if feature in needs and capabilities.declared.get(feature) is False:
            return _declined(feature)
        if feature in needs and compiler and not compiler.reports_unsupported:
            return Skipped("unsupported", f"no {feature} when compiled, as the standard allows")
    refuses_assignment = any(kind.__name__ in types for kind in IMMUTABLE_ERRORS)
    if "mutation" in needs and capabilities.immutable and refuses_assignment:
        return IMMUTABLE
    if "eager values" in needs and capabilities.lazy and "ValueError" in types:
        return Skipped("unsupported", "a lazy library may refuse to give a Python value")
    if "ValueError" in types and not executor.adapter.layouts and _reshapes_in_place(call):
        return Skipped("inapplicable", "a library without views may need a copy to reshape")
    if "signature" in needs and "ValueError" in types:
        return Skipped("unobservable", "the signature cannot be inspected")
    if "export" in needs and "BufferError" in types:
        return Skipped("unsupported", "the library declines the export, as the standard allows")
    return _too_many_dimensions(capabilities, call)


def after_giving_up(capabilities: Capabilities, call: Call, skipped: Skipped) -> Skipped:
    """How it counts that a call could not be finished."""
    if skipped == READ_ONLY and not call.isolated and not capabilities.immutable:
        # Other arrays can be changed, so this could hide that no copy was made.
        return Skipped("unsupported", "the result is read-only, so its memory cannot be checked")
    return _too_many_dimensions(capabilities, call) or skipped
