"""What a library lacks, and which of those gaps the standard allows."""

import re
from functools import lru_cache
from typing import NamedTuple

from xcompat.adapters.survey import Survey
from xcompat.authoring import Call
from xcompat.inputs.arrays import array
from xcompat.judge.claims import Returns
from xcompat.judge.outcome import Raised
from xcompat.judge.verdict import Fault
from xcompat.runner.executor import Executor, resolve
from xcompat.standard.dtypes import ALL, HALF
from xcompat.standard.names import DATA_DEPENDENT, EXTENSIONS, SECTION

_IMMUTABLE = "arrays are immutable, as the standard allows"
_SHAPES = "data-dependent shapes"


class Absence(NamedTuple):
    """Something required that is not there, and a call that shows it."""

    fault: Fault
    call: Call | None = None


def absent_function(executor: Executor, function: str) -> Absence | str:
    """An `Absence` if the function is missing, a reason if it may be, and "" if it is there."""
    xp, section = executor.adapter.xp, SECTION.get(function)
    if function == "triangular_solve":
        executor.scope[function] = executor.adapter.triangular_solve()
        return "" if executor.scope[function] else "no triangular solve is known; NumPy needs SciPy"
    owner = executor.survey.specimen() if section == "array_object" else xp
    if resolve(owner, function) is not None:
        return ""
    if section in EXTENSIONS and resolve(xp, section) is None:
        return f"no {section} extension, which is optional"
    if function == "__setitem__":
        return _IMMUTABLE
    if function in DATA_DEPENDENT and executor.survey.capabilities.get(_SHAPES) is False:
        return f"the library declares no {_SHAPES}, as the standard allows"
    if function == "trace":
        return "no top-level trace, which is outside the standard"
    return Absence(Fault("missing", "runs", "missing", f"{function} does not exist"))


@lru_cache(maxsize=2**14)
def _named_dtypes(source: str) -> list[str]:
    return [name for name in re.findall(r"\bxp\.(\w+)", source) if name in ALL]


def absent_dtype(survey: Survey, dtypes: tuple[str, ...], call: Call) -> Absence | str:
    """The same, for the dtypes that a call takes, gives and names."""
    if len(survey.named) == len(ALL):
        return ""
    held = [*dtypes, *(x.dtype for x in call.inputs.values())]
    if isinstance(call.expected, Returns):
        held += [out.dtypes[0] for out in call.expected.outputs if len(out.dtypes) == 1]
    lacking = [dtype for dtype in held if dtype not in survey.dtypes]
    lacking += [dtype for dtype in _named_dtypes(call.source) if dtype not in survey.named]
    if not lacking:
        return ""
    dtype = lacking[0]
    if dtype in HALF:
        return f"no {dtype}, which the standard does not require"
    if dtype in survey.dtypes:
        fault = Fault("missing", "runs", f"no name xp.{dtype}", f"xp.{dtype} does not exist")
        return Absence(fault, Call("", f"xp.{dtype}", {}))
    fault = Fault("missing", "dtype", f"no {dtype}", f"no {dtype} arrays", (dtype,))
    return Absence(fault, Call("", "x", {"x": array([1], dtype)}))


def absent_means(executor: Executor, call: Call) -> str:
    """Why the call cannot show anything about its function; "" if it can."""
    if call.needs == "views" and not executor.adapter.layouts:
        return "the library's arrays have no memory that can be seen to be shared"
    if call.needs == "mutation" and not executor.survey.mutable:
        return _IMMUTABLE
    if call.needs == "other functions":
        for name in re.findall(r"\bxp\.(\w+)\(", call.source):
            if resolve(executor.adapter.xp, name) is None:
                return f"needs {name}, which does not exist"
    return ""


def lawful(survey: Survey, call: Call, outcome: Raised) -> str:
    """Why the standard lets this call raise; "" if it does not."""
    capabilities, need = survey.capabilities, call.needs
    if need in (_SHAPES, "boolean indexing") and capabilities.get(need) is False:
        return f"the library declares no {need}, as the standard allows"
    if need == "eager values" and survey.lazy and "ValueError" in outcome.types:
        return "a lazy library may refuse to give a Python value"
    if need == "signature" and "ValueError" in outcome.types:
        return "the signature cannot be inspected"
    if need == "export" and "BufferError" in outcome.types:
        return "the library declines the export, as the standard allows"
    most = capabilities.get("max dimensions")
    if isinstance(most, int) and any(len(x.shape) > max(most, 4) for x in call.inputs.values()):
        return f"the library declares at most {most} dimensions"
    return ""
