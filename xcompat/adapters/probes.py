"""Calls that only find something out about a library, and must not keep it from being scored."""

from collections.abc import Callable
from typing import Any


def _always(name: str) -> bool:
    return True


#: Asked before each probe. A worker puts its own here, which notes the probe, and refuses one
#: that has killed an earlier worker.
permit: Callable[[str], bool] = _always


def left_out(name: str) -> bool:
    """Whether the user has asked that a function or dtype of this name never be used."""
    return False


def attempt(name: str, probe: Callable[..., Any], *arguments: Any) -> Any:
    """The result of ``probe(*arguments)``, or None if it fails in any way."""
    try:
        return probe(*arguments) if permit(name) else None
    except (Exception, SystemExit):
        return None
