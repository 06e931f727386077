"""What a check and its workers tell each other."""

from typing import Literal

from msgspec import Struct

from xcompat.scorecard.faults.check import OWN_CODE
from xcompat.scorecard.faults.properties import Properties
from xcompat.scorecard.model import Example, Level, Skip, Status
from xcompat.targets import TargetName

#: The target that says what is expected.
NUMPY = TargetName("numpy", "cpu", "eager")


class Trial(Struct, frozen=True):
    """One example of a function, in one dtype; "" if it has no arrays.

    Unless ``converted``, its arrays are as the author gave them.
    """

    function: str
    topic: str
    dtype: str
    converted: bool = False


class Order(Struct):
    """List a file's examples, work out what one should give, or judge it against ``expected``."""

    file: str
    stage: Literal["list", "expect", "judge"]
    trial: Trial | None = None
    expected: bytes = b""


class Line(Struct, frozen=True):
    """A line of the user's code. If it is in an installed package, ``caller`` led there."""

    file: str
    number: int
    source: str
    caller: "Line | None" = None

    def __str__(self) -> str:
        return f"{self.file}:{self.number}"


class WrongCall(Struct):
    """A call of the standard that the library got wrong.

    It has an ``example`` if it fails outside the user's function too.
    """

    function: str
    status: Status
    level: Level
    cause: str
    properties: Properties | None = None
    example: Example | None = None


class Cause(Struct):
    """Why a function fails, and what to write instead."""

    title: str
    line: Line
    remedy: str = ""
    owner: str = OWN_CODE
    detail: str = ""
    call: WrongCall | None = None


class Answer(Struct):
    """What came of an `Order`. ``signature`` is that of a failure, and ``reason`` its symptom."""

    trials: list[Trial] = []
    expected: bytes = b""
    status: Status = "pass"
    signature: str = ""
    reason: str = ""
    skip: Skip | None = None
    cause: Cause | None = None
