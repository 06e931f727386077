"""A conformance checker for the Python Array API standard."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from xcompat.api import Support, check, load, run, save, search, works
    from xcompat.errors import XcompatError
    from xcompat.scorecard.model import Result, Scorecard

__version__ = "0.1.0"
__all__ = [
    "Result",
    "Scorecard",
    "Support",
    "XcompatError",
    "check",
    "load",
    "run",
    "save",
    "search",
    "works",
]


def __getattr__(name: str) -> Any:
    # On first use, because pytest imports this package in every test run on the machine.
    if name in __all__:
        return getattr(importlib.import_module("xcompat.api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
