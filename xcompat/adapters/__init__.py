"""What differs between libraries: moving data, devices and compilers."""

import importlib
from typing import TYPE_CHECKING

from xcompat.targets import BUILT_IN, TargetName

if TYPE_CHECKING:
    from xcompat.adapters.base import Adapter

ENTRY_POINTS = "xcompat.adapters"


def open_adapter(target: TargetName, api_version: str) -> "Adapter":
    """Import the target's library. Raises `Unavailable`, or whatever its import raises."""
    if target.family in BUILT_IN:
        kind = importlib.import_module(f"{__name__}.{target.family}").ADAPTER
    else:
        from importlib.metadata import entry_points

        found = entry_points(group=ENTRY_POINTS, name=target.library)
        generic = importlib.import_module(f"{__name__}.generic").GenericAdapter
        kind = next((entry.load() for entry in found), generic)
    adapter: Adapter = kind(target, api_version)
    return adapter
