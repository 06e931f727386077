"""How a reproducer imports a library, finds its device, and compiles a function."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from xcompat.targets import TargetName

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
    """Transfers are not spelled here: a script quotes the functions that the run calls."""

    imports: tuple[str, ...] = ()
    #: The library's own namespace, if a script can do without the one that was tested.
    native: str = ""
    device: Callable[["TargetName"], str] = _listed_device
    #: Lines that configure the library as the adapter does.
    setup: Callable[["TargetName"], list[str]] = _no_setup
    #: For each mode, the compiled form of ``call``; and what ``{}`` in it is for dynamic shapes.
    compiled: Mapping[str, str] = {}
    dynamic: str = ""
