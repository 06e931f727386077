"""What a run and its workers tell each other."""

import enum
import mmap
import struct
import time
from pathlib import Path
from typing import IO, Any, NamedTuple

import msgspec
from msgspec import Struct

from xcompat.runner.checking.messages import Answer, Order
from xcompat.scorecard.model import Check, Fault, Result, Status, Target, Trigger

#: Seconds that a worker may spend on an import, or in xcompat's or a case's code between calls.
OUR_LIMIT = 180.0


class Settings(Struct, frozen=True):
    """What every worker of a run is told."""

    #: The folders of cases.
    cases: tuple[str, ...]
    api_version: str
    seed: int = 0
    deep: bool = False
    timeout: float = 30.0
    verbose: bool = False
    #: The dtypes, functions and results to leave out.
    skips: tuple[str, ...] = ()


class Start(Struct):
    target: str
    settings: Settings
    heartbeat: str
    #: The probes that have ended an earlier worker.
    fatal_probes: list[int]


class WorkerFailure(Struct):
    """How a call ended an earlier worker."""

    status: Status
    cause: str
    reason: str
    check: Check = "runs"


class Pattern(Struct, frozen=True):
    """A program that has these features is likely to show a known fault of this kind."""

    kind: str
    features: frozenset[str]


class Batch(Struct):
    """Some programs of a search: the start, stop and step of their numbers, and its filters."""

    numbers: tuple[int, int, int]
    functions: list[str]
    dtypes: list[str]
    known: list[Pattern]
    dynamic: bool


class Found(Struct):
    fault: Fault
    result: Result
    patterns: list[Pattern]


class Task(Struct):
    """All cases of one function on one target, and what earlier tries at it have shown.

    Calls are numbered in the order of the cases. ``failures`` lists the calls that ended a worker,
    ``alone`` those of a graph that did, and ``unshrunk`` those whose shrinking did.
    With ``give_up``, calls that have not run are skipped for that reason.
    """

    target: str
    function: str
    dtypes: list[tuple[str, ...]]
    failures: dict[int, WorkerFailure] = {}
    alone: list[tuple[int, int]] = []
    unshrunk: list[int] = []
    give_up: str = ""
    #: Run only the cases in this file.
    file: str = ""
    #: Run this in place of any cases. ``failures`` then has checksums of calls for keys.
    batch: Batch | None = None
    #: Or do this for `xcompat check`.
    order: Order | None = None


class Entry(Struct):
    """A function that has cases: the dtypes that they cover, in all and in each file."""

    function: str
    dtypes: list[tuple[str, ...]]
    files: dict[str, list[tuple[str, ...]]]


class Ready(Struct, tag=True):
    """The target can run. ``files`` are those of the library, its own folder first."""

    target: Target
    hardware: dict[str, str]
    catalogue: list[Entry]
    problems: list[str]
    files: list[str]


class Refusal(Struct, tag=True):
    """The target cannot run. ``unknown`` says that no such module exists."""

    reason: str
    unknown: bool = False


class Progress(Struct, tag=True):
    """What has come of a task. ``last`` ends it, and ``passing`` says that calls work again.

    ``transfers`` are failures of other functions: those that moved this task's arrays. A search
    reports what it has ``found``, and how many ``programs`` of the batch it has judged so far.
    """

    results: list[Result] = []
    triggers: list[Trigger] = []
    transfers: list[Result] = []
    problems: list[str] = []
    found: list[Found] = []
    programs: int = 0
    passing: bool = False
    answer: Answer | None = None
    last: bool = False


class Retirement(Struct, tag=True):
    """What the heartbeat names has left the worker unusable for other calls."""

    failure: WorkerFailure


type Message = Ready | Refusal | Progress | Retirement


def send(pipe: IO[bytes], message: Struct) -> None:
    body = msgspec.msgpack.encode(message)
    pipe.write(len(body).to_bytes(4) + body)
    pipe.flush()


def receive(pipe: IO[bytes], kind: Any) -> Any:
    """The next message, or None once the other side is gone."""
    size = int.from_bytes(pipe.read(4))
    body = pipe.read(size)
    return msgspec.msgpack.decode(body, type=kind) if size and len(body) == size else None


class Phase(enum.IntEnum):
    OURS = 0  # xcompat's own code, or a case's
    PROBE = 1
    CALL = 2
    GRAPH = 3
    SHRINKING = 4


class Beat(NamedTuple):
    phase: int
    first: int
    last: int
    deadline: float


class Heartbeat:
    """What a worker is doing and until when it may, in memory that outlasts the worker."""

    _LAYOUT = struct.Struct("qqqd")

    def __init__(self, path: Path, *, create: bool = False) -> None:
        if create:
            path.write_bytes(bytes(self._LAYOUT.size))
        with path.open("r+b") as file:
            self._memory = mmap.mmap(file.fileno(), self._LAYOUT.size)

    def mark(self, phase: Phase, seconds: float, first: int = 0, last: int = 0) -> None:
        self._memory[:] = self._LAYOUT.pack(phase, first, last, time.monotonic() + seconds)

    def read(self) -> Beat:
        return Beat(*self._LAYOUT.unpack_from(self._memory))

    def close(self) -> None:
        self._memory.close()
