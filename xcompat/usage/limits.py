"""Limits that the standard allows a library to have, and that stop a program all the same."""

from collections import Counter
from typing import Literal, NamedTuple

from xcompat.scorecard.model import Result, Status, Target
from xcompat.standard.dtypes import ALL, FLOATING
from xcompat.standard.names import DATA_DEPENDENT, EXTENSIONS
from xcompat.targets import BUILT_IN
from xcompat.usage import guards
from xcompat.usage.arguments import OF_NUMPY, Argument, Call
from xcompat.usage.model import CONVERSIONS, NUMPY_DATA_DEPENDENT, TO_NUMPY, Use

#: The functions whose results tell what kind of backend a target is.
TELLING = ("__setitem__", "__bool__", "asarray", "nonzero")
#: The topics whose results tell of a limit in a function that otherwise works.
TELLING_TOPICS = (_MASKS, _ARRAY_REPEATS) = ("mask", "array-repeats")


class Limit(NamedTuple):
    """``raises`` are the exceptions that libraries refuse with.

    With a ``condition``, it stops the program only if that holds. If it ``splits`` the graph, a
    compiler that survives graph breaks gets past it.
    """

    title: str
    workaround: str
    raises: tuple[str, ...] = ("TypeError", "ValueError", "NotImplementedError")
    condition: str = ""
    depends_on: Literal["data", "library"] = "data"
    dtype: str = ""
    status: Status = "error"
    splits: bool = True


IMMUTABLE = Limit(
    "arrays are immutable, so assignment raises",
    "write x = xpx.at(x)[key].set(value) with array-api-extra, or use xp.where",
    ("TypeError",),
    splits=False,
)
NUMPY_DTYPE = Limit(
    "a dtype of NumPy's is refused",
    "use the namespace's own, such as xp.float64",
    ("TypeError",),
    splits=False,
)
SIGNATURE = Limit(
    "an argument outside the standard's signature may be refused",
    "pass optional arguments by keyword, and only those that the standard has",
    ("TypeError",),
    condition="a library that does not copy NumPy's signature",
    depends_on="library",
)
LOST_UPDATE = Limit(
    "arrays are immutable, so an in-place operator changes only its variable",
    "return the new array, or write it back with xpx.at",
    (),
    condition="a caller, or another view of the array, that counts on the change",
    status="wrong",
)
MASK = Limit(
    "indexing with a mask gives a shape that depends on values",
    "keep the shape with xp.where(mask, x, fill), or use xpx.apply_where",
    ("IndexError",),
)
SHAPE = Limit(
    "the shape of the result depends on values",
    "call it outside the compiled function, or use a form that keeps the shape",
)
BRANCH = Limit(
    "a branch needs the value of an array",
    "use xp.where, or leave the check out if is_lazy_array(x)",
)
NUMBER = Limit("a Python number needs the value of an array", "keep it a 0-d array")
NUMPY_ARRAY = Limit(
    "a NumPy function needs the values of an array",
    "use a function of xp, or xpx.lazy_apply(..., as_numpy=True)",
)
_LEFT_OUT = Limit("the library declines this call", "")
#: The backends whose dtypes are objects of their own. The others known here use NumPy's.
_WITH_OWN_DTYPES = guards.of_module("torch") | guards.of_module("strict")
#: The keywords with which JAX fixes a shape that would depend on values.
_FIXING_SHAPE = ("size", "length", "strip_zeros")


def _is_declined(results: list[Result]) -> bool:
    """Whether most of these results were skipped for the lack of an optional feature."""
    declined = len([r for r in results if r.skip == "unsupported" and r.lacks not in ALL])
    return declined > 0 and declined > sum(
        r.status != "skipped" and bool(r.dtypes) for r in results
    )


def _absent_dtypes(target: Target, results: list[Result]) -> set[str]:
    """Those that it has no arrays of. A dtype that it merely disowns has faults instead."""
    unlisted = set(ALL).difference(target.supported_dtypes or ALL)
    balance = Counter[str]()
    for result in results:
        if len(result.dtypes) == 1 and result.dtypes[0] in unlisted:
            is_absent = result.status == "missing" or bool(result.lacks)
            balance[result.dtypes[0]] += (result.status == "pass") - is_absent
    return {dtype for dtype in unlisted if balance[dtype] <= 0}


def _keys(call: Call | None) -> list[Argument]:
    return call.args[1].flattened() if call and len(call.args) > 1 else []


def _asks_for_numpy_dtype(function: str, call: Call) -> bool:
    asked = _keys(call) if function == "astype" else []
    asked += [value for name, value in call.keywords if name == "dtype"]
    return any(value.kind == "dtype" and value.text == OF_NUMPY for value in asked)


class Limits:
    """Those of one target, as its results show them.

    Attributes
    ----------
    kind : str
        What the guards in the code take it for.
    breaks_graphs : bool
        Whether a limit of its compiler only splits the graph, so that the code still runs.
    """

    def __init__(self, target: Target, results: dict[str, list[Result]]) -> None:
        self._results, name = results, target.parts
        self._declined: dict[tuple[str, str], bool] = {}
        self._on_cpu, self._compiled = name.device == "cpu", name.mode != "eager"
        adapter = BUILT_IN.get(name.family)
        self.breaks_graphs = self._compiled and bool(adapter and adapter.survives_graph_breaks)
        witnesses = results.get("asarray") or [r for own in results.values() for r in own]
        self.absent_dtypes = _absent_dtypes(target, witnesses)
        self.kind = guards.kind_of(
            name.family,
            compiled=self._compiled,
            lazy=self._declines("__bool__"),
            immutable=self._declines("__setitem__"),
        )

    def _declines(self, function: str, topic: str = "") -> bool:
        if (function, topic) not in self._declined:
            own = [r for r in self._results.get(function, ()) if not topic or r.topic == topic]
            self._declined[function, topic] = _is_declined(own)
        return self._declined[function, topic]

    def of_call(self, function: str, call: Call | None) -> Limit | None:
        """The limit that a call runs into, whatever its dtypes."""
        if function == TO_NUMPY:
            return self._of_conversion_to_numpy()
        if call and self.kind in _WITH_OWN_DTYPES and _asks_for_numpy_dtype(function, call):
            return NUMPY_DTYPE
        if call and call.result == "discarded" and self._declines("__setitem__"):
            return LOST_UPDATE
        if function in CONVERSIONS:
            limit = BRANCH if function == "__bool__" else NUMBER
            is_traced = self._compiled and (limit is BRANCH or not self.breaks_graphs)
            return limit if is_traced or self._declines(function) else None
        if self._declines(function):
            if (extension := function.partition(".")[0]) in EXTENSIONS and not self._compiled:
                return Limit(f"no {extension} extension", "", ("AttributeError",))
            if function == "__setitem__":
                return IMMUTABLE
            return SHAPE if function in DATA_DEPENDENT else _LEFT_OUT
        if function in ("__getitem__", "__setitem__") and self._declines(function, _MASKS):
            dtypes = {key.dtype for key in _keys(call) if key.kind == "array"}
            if "bool" in dtypes:
                return MASK
            return MASK._replace(condition="an index that is a mask") if None in dtypes else None
        if function == "repeat" and self._declines(function, _ARRAY_REPEATS):
            return SHAPE if any(key.kind == "array" for key in _keys(call)) else None
        return None

    def of_outside(self, use: Use) -> Limit | None:
        """The limit that a name or an argument outside the standard runs into."""
        if use.function.endswith(("=)", "arguments)")):
            is_for_any_library = "other" in use.backends
            return SIGNATURE if is_for_any_library and self.kind != "numpy" else None
        if use.function not in NUMPY_DATA_DEPENDENT or not self._declines("nonzero"):
            return None
        call = use.call
        if not call or call.more or any(name in _FIXING_SHAPE for name, _ in call.keywords):
            return None
        if "AttributeError" in use.caught:
            return SHAPE._replace(
                condition=f"a library that has {use.function}", depends_on="library"
            )
        return SHAPE

    def _of_conversion_to_numpy(self) -> Limit | None:
        if self._compiled and not self.breaks_graphs:
            return NUMPY_ARRAY
        if self._on_cpu:
            return None
        condition = "a library that does not copy to the host unasked"
        return NUMPY_ARRAY._replace(condition=condition, depends_on="library")

    def of_dtypes(self, function: str, call: Call | None, stated: list[str]) -> Limit | None:
        """An absent dtype that a call names or is given.

        Integer arrays in a recording do not count, since most have the default dtype.
        """
        if not self.absent_dtypes or not call or function in ("finfo", "iinfo", "isdtype"):
            return None
        for argument in call.flattened():
            if argument.kind == "dtype" or argument.dtype in FLOATING:
                dtypes = [argument.dtype]
            else:
                dtypes = [*stated] if argument.kind == "array" and not argument.dtype else []
            for dtype in dtypes:
                if dtype and dtype in self.absent_dtypes:
                    title = f"no {dtype}: it is refused, or silently narrowed"
                    workaround = "use a dtype that the library has"
                    return Limit(title, workaround, (), dtype=dtype, status="missing")
        return None
