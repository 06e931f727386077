"""All that is particular to a library: transfers, devices, modes, environment and spelling."""

import importlib
from typing import TYPE_CHECKING

from xcompat.standard.names import LATEST

if TYPE_CHECKING:
    from xcompat.adapters.base import Adapter
    from xcompat.targets import TargetName

ENTRY_POINTS = "xcompat.adapters"


def adapter_class(target: "TargetName") -> "type[Adapter]":
    """A built-in adapter, one that a package or a module offers, or else the generic one."""
    from importlib.metadata import entry_points

    from xcompat.targets import BUILT_IN

    if target.family in BUILT_IN:
        return BUILT_IN[target.family]
    for entry in entry_points(group=ENTRY_POINTS, name=target.library):
        plugin: type[Adapter] = entry.load()
        return plugin
    generic = importlib.import_module(f"{__name__}.generic").GenericAdapter
    namespace, _ = importlib.import_module(f"{__name__}.namespaces").load_namespace(target.library)
    own: type[Adapter] = getattr(namespace, "__dict__", {}).get("ADAPTER", generic)
    return own


def open_adapter(target: "TargetName", api_version: str = LATEST) -> "Adapter":
    """Import the target's library. Raises `Unavailable`, or whatever its import raises."""
    adapter = adapter_class(target)(target, api_version)
    adapter.start()
    return adapter
