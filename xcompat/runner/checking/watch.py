"""Tells the pool what a worker is about to do for a check, and what has ended earlier workers."""

import enum

from xcompat.runner.protocol import Phase, WorkerFailure
from xcompat.runner.tasks import Mark


class Stage(enum.IntEnum):
    IMPORT = 0
    #: On NumPy: the runs that give the answer, and those that show its sensitivity.
    ANSWER = 1
    SENSITIVITY = 2
    PLAIN = 3
    DIAGNOSIS = 4
    #: The calls of a watched run are numbered from here, and its lines by a checksum from there.
    FIRST_CALL = 5
    FIRST_LINE = 2**40


#: How many times the limit of one call a stage may take, and how many seconds more.
_LIMITS: dict[int, tuple[int, float]] = {
    Stage.IMPORT: (1, 30),
    Stage.SENSITIVITY: (2, 0),
    Stage.DIAGNOSIS: (2, 0),
}


class Watch:
    def __init__(self, mark: Mark, failures: dict[int, WorkerFailure], limit: float) -> None:
        self._mark, self._failures, self.limit = mark, failures, limit

    def ended_by(self, stage: int) -> WorkerFailure | None:
        return self._failures.get(stage)

    def begin(self, stage: int) -> WorkerFailure | None:
        """Start the clock, and give how this stage has ended an earlier worker, if it has."""
        times, more = _LIMITS.get(stage, (1, 0))
        self._mark(Phase.CALL, times * self.limit + more, stage, stage)
        return self.ended_by(stage)

    def rest(self) -> None:
        self._mark(Phase.OURS, 0, 0, 0)
