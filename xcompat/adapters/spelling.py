"""How a reproducer writes what an adapter does, as templates of source."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from xcompat.targets import TargetName

NUMPY_ARRAY = "np.array({values}, dtype=np.{dtype})"
NUMPY_VIEW = (
    "np.lib.stride_tricks.as_strided({x}[{offset}:], {shape}, "
    "[s * {x}.itemsize for s in {strides}])"
)
TO_NUMPY = """\
def to_numpy(x):
    for method in ("unwrap_numpy", "todense", "compute"):
        if hasattr(x, method):
            return np.asarray(getattr(x, method)())
    return np.asarray(x)"""


def _listed_device(target: "TargetName") -> str:
    if target.device == "cpu":
        return "xp.asarray(0).device"
    devices = "xp.__array_namespace_info__().devices()"
    return f'next(d for d in {devices} if "{target.device}" in str(d).lower())'


def _no_setup(target: "TargetName") -> list[str]:
    return []


class Spelling(NamedTuple):
    """The defaults suit a library that is known only through the standard."""

    imports: tuple[str, ...] = ()
    #: The library's own namespace, if a script can do without the one that was tested.
    native: str = ""
    #: A vector of ``{values}``, and a view of one.
    vector: str = NUMPY_ARRAY
    view: str = NUMPY_VIEW
    #: Turns what those two make into an array of the library.
    adopt: str = "xp.asarray({x}{placed})"
    #: A flat list of an array's numbers.
    flat: str = "to_numpy({}).ravel().tolist()"
    #: The body of ``overwrite(x, value)``.
    overwrite: str = "x[...] = value"
    #: Whether errors may wait until the values are asked for.
    lazy: bool = True
    device: Callable[["TargetName"], str] = _listed_device
    #: Lines that configure the library as the adapter does.
    setup: Callable[["TargetName"], list[str]] = _no_setup
    #: For each mode, the compiled form of ``call``; and what ``{}`` in it is for dynamic shapes.
    compiled: Mapping[str, str] = {}
    dynamic: str = ""
