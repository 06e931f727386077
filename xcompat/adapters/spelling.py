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
#: In a scorecard's `Transfers`: arrays are PyTorch's, or are moved by the library's own adapter.
TORCH, ADAPTER = "torch", "adapter"


def _listed_device(target: "TargetName") -> str:
    if target.device == "cpu":
        return 'getattr(xp.asarray(0), "device", None)'
    devices = "xp.__array_namespace_info__().devices()"
    return f'next(d for d in {devices} if "{target.device}" in str(d).lower())'


def _no_setup(target: "TargetName") -> list[str]:
    return []


class Spelling(NamedTuple):
    """The defaults suit a library that takes NumPy's arrays, and whose arrays have ``tolist``."""

    imports: tuple[str, ...] = ()
    #: The library's own namespace, if a script can do without the one that was tested.
    native: str = ""
    #: A vector of ``{values}``, and a view of one.
    vector: str = NUMPY_ARRAY
    view: str = NUMPY_VIEW
    #: Turns what those two make into an array of the library; and where that differs by dtype.
    adopt: str = "xp.asarray({x}{placed})"
    adopt_dtype: Mapping[str, str] = {}
    #: Whether a view is made of the library's vector, and not before it is adopted.
    views_adopted: bool = False
    #: Whether ``{placed}`` names the device. By default it does for all but the CPU.
    placed: bool | None = None
    #: What has the dtype and the shape that are judged, and a flat list of an array's numbers.
    judged: str = "{}"
    flat: str = "{}.ravel().tolist()"
    is_array: str = "isinstance({}, type(xp.asarray(0)))"
    #: The body of ``overwrite(x, value)``.
    overwrite: str = "x[...] = value"
    #: Whether errors may wait until the values are asked for.
    lazy: bool = False
    device: Callable[["TargetName"], str] = _listed_device
    #: Lines that configure the library as the adapter does.
    setup: Callable[["TargetName"], list[str]] = _no_setup
    #: The definitions of the functions that the other templates call.
    helpers: Mapping[str, str] = {}
    #: For each mode, the compiled form of ``call``; and what ``{}`` in it is for dynamic shapes.
    compiled: Mapping[str, str] = {}
    dynamic: str = ""
