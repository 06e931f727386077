"""Calls that only find something out about a library, and must not keep it from being scored."""

from collections.abc import Callable
from typing import Any

from xcompat.scorecard.exclusions import Exclusions
from xcompat.standard.names import SECTION


def _always(name: str) -> bool:
    return True


#: Asked before each probe. A worker puts its own here, which notes the probe, and refuses one
#: that has killed an earlier worker.
permit: Callable[[str], bool] = _always
#: What the user has left out of the run that this process serves.
excluded = Exclusions()


def left_out(name: str) -> bool:
    """Whether the user has asked that a function or dtype of this name never be used."""
    return name in excluded.dtypes or (name in SECTION and bool(excluded.of_function(name)))


def attempt(name: str, probe: Callable[..., Any], *arguments: Any) -> Any:
    """The result of ``probe(*arguments)``, or None if it fails in any way.

    A probe that is named after a function or dtype is not made if that is left out.
    """
    try:
        return probe(*arguments) if not left_out(name) and permit(name) else None
    except (Exception, SystemExit):
        return None
