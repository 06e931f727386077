"""Makes a failing call as plain as it can be, and keeps what each try has shown."""

import zlib
from collections.abc import Callable, Hashable
from functools import partial

from xcompat.authoring import Call
from xcompat.authoring.calls import completed
from xcompat.fuzzing import edits
from xcompat.fuzzing.trials import INVALID
from xcompat.operations import OPERATIONS
from xcompat.operations.record import Standard
from xcompat.program.model import Program
from xcompat.program.render import source
from xcompat.runner.triage import variations
from xcompat.runner.triage.observations import Observation, question
from xcompat.scorecard.model import LEVELS
from xcompat.standard.dtypes import INTEGER

#: Makes a call; None if it could not be made or judged.
Attempt = Callable[[Call], Observation | None]
#: Up to this length, what a failure needs is more often a certain element than a certain length.
SHORT = 8
#: The reference would take too long, and too much memory, for each variation of a longer call.
_LONGEST = 2**17
#: A library has shortcuts only for numbers below this, and only for whole quarters.
_ROUND = 16


def _identity(program: Program) -> Hashable:
    inputs = program.inputs.values()
    return source(program), *(
        (x.dtype, x.shape, x.layout, not x.base, zlib.crc32(x.values.tobytes())) for x in inputs
    )


class Experiments:
    """``best`` is the plainest call that has failed. ``spared`` are those that have not."""

    def __init__(
        self, start: Observation, symptom: str, attempt: Attempt, standard: Standard, budget: int
    ) -> None:
        self.best = start
        self.spared: list[Observation] = []
        #: Variations that have failed, and are not plainer.
        self.also_failing: list[Observation] = []
        self._symptom, self._attempt, self._standard = symptom, attempt, standard
        self._budget = budget
        self._tried: set[Hashable] = set()

    def _completed(self, program: Program) -> Call | None:
        """The call, if the standard fixes its answer as firmly as that of the first."""
        like = self.best.call
        call = Call(like.topic, program, level=like.level, hard=like.hard, isolated=True)
        call = completed(call, self._standard)
        call.topic = like.topic
        firm = LEVELS.index(call.level) <= LEVELS.index(like.level)
        return call if firm and question(call) == question(like) else None

    def observe(self, make: Callable[[], Program]) -> Observation | None:
        if self._budget <= 0:
            return None
        try:
            program = make()
            if (identity := _identity(program)) in self._tried:
                return None
            self._tried.add(identity)
            call = self._completed(program)
        except INVALID:
            return None
        if call is None:
            return None
        self._budget -= 1
        return self._attempt(call)

    def _still_fails(self, make: Callable[[], Program]) -> bool:
        seen = self.observe(make)
        if seen and self._symptom not in seen.symptoms:
            self.spared.append(seen)
        elif seen and self._level(seen) <= self._level(self.best):
            self.best = seen
        return seen is self.best

    def _level(self, seen: Observation) -> int:
        """A call that breaks only a recommendation is no example of a broken requirement."""
        violation = seen.violation(self._symptom)
        return LEVELS.index(violation.grade.level or "must") if violation else len(LEVELS)

    def _can_vary(self) -> bool:
        """A call with a hand-written answer can be varied if its record finds it wrong too."""
        call, step = self.best.call.alone or self.best.call, self.best.step
        if self.best.properties.size > _LONGEST:
            return False
        if step is None or step.function not in OPERATIONS or self.best.case:
            return False
        program = Program(call.inputs, (step if step.writes else step._replace(result="result"),))
        if call is self.best.call and call.program.only_step and (call.evaluated or call.pointwise):
            self._tried.add(_identity(program))
            return True
        if call is not self.best.call:
            self._attempt(call)  # It displaces what the library has kept from other calls.
        return self._still_fails(lambda: program)

    def _position(self) -> int | None:
        violation = self.best.violation(self._symptom)
        if not self.best.call.pointwise or violation is None:
            return None
        return violation.miss.position if violation.miss else 0

    def _simplify(self, done: set[Hashable]) -> bool:
        for name, make in variations.plainer(self.best.call.program, self._position()):
            if name not in done:
                done.add(name)
                if self._still_fails(make):
                    return True
        return False

    def _bisect(self, length: int) -> None:
        """Find the least length that fails, trying the usual thresholds first."""
        passes = 2
        while length - passes > 1 and length > SHORT // 2 and self._budget > 0:
            powers = [2**k for k in range(length.bit_length()) if passes < 2**k < length]
            if powers:
                middle = powers[len(powers) // 2]
            elif length & (length - 1) == 0:
                middle = length - 1
            elif passes & (passes - 1) == 0:
                middle = passes + 1
            else:
                middle = (passes + length) // 2
            cuts = variations.shorter(self.best.call.program, length, middle)
            if any(self._still_fails(make) for _, make in cuts):
                length = middle
            else:
                passes = middle

    def shrink(self) -> bool:
        """False if the call is of a kind that cannot be varied."""
        if not self._can_vary():
            return False
        done: set[Hashable] = set()
        while self._simplify(done):
            pass
        for length in edits.lengths(self.best.call.program):
            if length > SHORT:
                self._bisect(length)
        self._fold()
        return True

    def _fold(self) -> None:
        """Find out whether a long vector fails for its length, or for its number of elements."""
        call = self.best.call
        if call.pointwise or self.best.properties.rank != 1 or self.best.properties.size <= SHORT:
            return
        seen = self.observe(partial(variations.folded, call.program))
        if seen:
            (self.also_failing if self._symptom in seen.symptoms else self.spared).append(seen)

    def needs_its_constant(self) -> float | None:
        """The call's constant, if it passes with others, as a shortcut for x ** 0.5 would."""
        program = self.best.call.program
        number = variations.constant(program) if self.best.call.pointwise else None
        if number is None or not 0 < abs(number) < _ROUND or number * 4 % 1:
            return None
        for factor in (3, 5, 11):
            seen = self.observe(partial(variations.with_constant, program, number * factor))
            if seen is None or self._symptom in seen.symptoms:
                return None
        return number

    def in_dtypes(self, dtypes: str, *, keeps_values: bool) -> Observation | None:
        """``dtypes`` are as many as the call has, as in "int8+uint16"."""

        def make() -> Program:
            changes = dict(zip(self.best.dtypes.split("+"), dtypes.split("+"), strict=True))
            program = edits.retyped(self.best.call.program, changes)
            truncated = any(new in INTEGER and old not in INTEGER for old, new in changes.items())
            return variations.plain_values(program) if truncated and not keeps_values else program

        return self.observe(make)
