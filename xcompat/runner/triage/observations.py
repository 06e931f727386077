"""A call that was made, how it fared, and its properties."""

import re
from functools import cached_property

import numpy as np

from xcompat.authoring import Call
from xcompat.judge.claims import Equals, Raises
from xcompat.judge.verdict import Violation
from xcompat.program.model import Step
from xcompat.runner.facts import facts_of, selectors, step_under_test, values_of
from xcompat.scorecard.faults import symptoms
from xcompat.scorecard.faults.matching import options
from xcompat.scorecard.faults.properties import NEGATIVE_INDEX, Properties, properties
from xcompat.scorecard.model import NO_KERNEL
from xcompat.standard.dtypes import ALL

_NAMES_DTYPE = re.compile(rf"xp\.({'|'.join(ALL)})\b").search
#: Those of a message that name no kernel and no dtype.
_PLAIN_WORDS = re.compile(r"(?<= )(?!bool )[a-z]+(?= )").findall


def _is_part_of(small: Violation, large: Violation, pointwise: bool) -> bool:
    if not (pointwise and small.miss and large.miss):
        return True
    return bool(np.isin(small.miss.positions, large.miss.positions).mean() > 0.5)


def question(call: Call) -> str:
    """What is asked of a call besides its result. Only calls with one question are comparable."""
    if isinstance(call.expected, Raises):
        return call.topic
    subject = call.expected.subject if isinstance(call.expected, Equals) else ""
    return " ".join(re.findall(r"result\.(\w+)", subject))


class Observation:
    """``symptoms`` has one for each of ``violations``. A call that passed has none."""

    def __init__(
        self, function: str, call: Call, violations: list[Violation], layouts: tuple[str, ...]
    ) -> None:
        self.function, self.call, self.violations = function, call, violations
        self._layouts = layouts
        self.symptoms = [self._symptom(violation) for violation in violations]

    def _symptom(self, violation: Violation) -> str:
        if violation.status == "inaccurate":  # A number that is plainly wrong is inaccurate too.
            wrong = (v for v in self.violations if v.status == "wrong" and v.miss)
            pointwise = self.call.pointwise
            violation = next((v for v in wrong if _is_part_of(violation, v, pointwise)), violation)
        return symptoms.symptom(violation.status, violation.cause)

    def violation(self, symptom: str) -> Violation | None:
        """The one that shows a symptom best."""
        own = [v for v, s in zip(self.violations, self.symptoms, strict=True) if s == symptom]
        return min(own, key=lambda v: (v.status == "inaccurate", bool(v.grade.level)), default=None)

    def is_shown_by(self, other: "Observation", symptom: str) -> bool:
        """Whether the same call in another mode has this symptom, mostly at the same elements."""
        own, theirs = self.violation(symptom), other.violation(symptom)
        return bool(own and theirs and _is_part_of(own, theirs, self.call.pointwise))

    def is_free_of(self, like: Violation) -> bool:
        """Whether the call got far enough to have had such a violation."""
        if like.status not in ("wrong", "inaccurate"):
            return all(v.status in ("wrong", "inaccurate") for v in self.violations)
        return all(violation.rule for violation in self.violations)

    @cached_property
    def question(self) -> str:
        return question(self.call)

    @cached_property
    def refusal(self) -> str:
        """How a message of "not implemented" begins, since that one symptom has many causes."""
        reasons = [v.got for v in self.violations if v.cause == NO_KERNEL]
        return " ".join(_PLAIN_WORDS(reasons[0])[:3]) if reasons else ""

    @cached_property
    def case(self) -> str:
        """Its topic as a property, if nothing else is known of it."""
        if self.step is None or isinstance(self.call.expected, Raises):
            return f"case:{self.call.topic.rstrip('-0123456789')}"
        return ""

    @cached_property
    def step(self) -> Step | None:
        return step_under_test(self.call.alone or self.call, self.function)

    @property
    def is_trivial(self) -> bool:
        """Whether it has so little to compute that a library may not get as far as the fault."""
        sizes = [x.size for x in (self.call.alone or self.call).inputs.values()]
        if sizes and self.step is not None:  # This spares most calls a closer look.
            return min(sizes) == 0 or max(sizes) == 1
        return self.has("shape:empty") or self.properties.size == 1

    @cached_property
    def properties(self) -> Properties:
        """All but the classes of its values. Hand-written source is known only by its topic."""
        call = self.call.alone or self.call
        if self.case or self.step is None:
            dtypes = {x.dtype for x in call.inputs.values()}
            combined = "+".join(dtype for dtype in ALL if dtype in dtypes)
            known = {f"dtype:{dtype}" for dtype in (*dtypes, combined) if dtype}
            return Properties(frozenset({self.case, *known}))
        facts = facts_of(self.step, call.inputs, self._layouts)
        return properties(facts._replace(history=self.call.alone is not None))

    @cached_property
    def values(self) -> frozenset[str]:
        call = self.call.alone or self.call
        found = {f"values:{name}" for name in values_of(call.inputs)}
        indices = call.inputs.keys() & selectors(self.step) if self.step else ()
        if any((call.inputs[name].values < 0).any() for name in indices):
            found.add(NEGATIVE_INDEX)
        return frozenset(found)

    @cached_property
    def dtypes(self) -> str:
        """As in "int8+uint16"."""
        call = self.call.alone or self.call
        own = {x.dtype for x in call.inputs.values()}
        if (len(own) == 1 or call.pointwise) and own and not _NAMES_DTYPE(call.source):
            return "+".join(name for name in ALL if name in own)  # Most need no closer look.
        named = (name[6:] for name in self.properties.known if name.startswith("dtype:"))
        return max(named, key=len, default="")

    def has(self, name: str) -> bool:
        return name in self.values if name.startswith("values:") else self.properties.has(name)

    def meets(self, conditions: list[str]) -> bool:
        return all(any(map(self.has, options(condition))) for condition in conditions)
