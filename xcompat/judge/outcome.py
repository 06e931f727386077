"""What a call did, as plain host data."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from xcompat.inputs.arrays import Array
from xcompat.scorecard.model import Skip


@dataclass(slots=True)
class Returned:
    """Arrays brought to the host, or a Python ``value``.

    ``kind`` names the type of what came back; ``arrays`` is None if that held no arrays, or other
    things too. ``stray_device`` and ``changed`` name a wrong device and a changed input.
    """

    kind: str
    arrays: list[Array] | None = None
    container: str = ""
    fields: tuple[str, ...] = ()
    value: Any = None
    stray_device: str = ""
    changed: str = ""
    #: The inputs that the call was to change, as they are now.
    after: dict[str, Array] = field(default_factory=dict)
    #: A result that should be fresh, and another array that a write to it changes.
    shared: tuple[str, str] | None = None
    #: In a compiled mode: whether compiled code made it.
    compiled: bool = True


class Raised(NamedTuple):
    """An exception: the names of its class and that class's bases, and its message.

    ``by`` is the package whose ``raise`` statement it came from, if it came from one.
    """

    types: tuple[str, ...]
    message: str
    by: str = ""


class Skipped(NamedTuple):
    """The call was not made, or cannot be judged. ``lacks`` is as in a scorecard's result."""

    kind: Skip
    reason: str
    lacks: str = ""


type Outcome = Returned | Raised | Skipped
