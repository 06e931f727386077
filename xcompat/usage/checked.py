"""Which of a target's results speak of some code, and what they leave unchecked."""

from collections import defaultdict
from typing import NamedTuple

from xcompat.scorecard.coverage import Coverage
from xcompat.scorecard.model import Level, Result, Target
from xcompat.scorecard.scores import score
from xcompat.standard.dtypes import HALF
from xcompat.usage.model import TO_NUMPY, Use


class Checked(NamedTuple):
    """``score`` is the usual one, over the functions used.

    ``unchecked`` functions lack a verdict for some of their uses, and ``unchecked_dtypes`` are
    those asked for in which no function used was judged.
    """

    score: float | None
    unchecked: list[str]
    unchecked_dtypes: list[str]


class Demand:
    """The functions that some code uses, and the dtypes that it uses them in."""

    def __init__(self, uses: list[Use], dtypes: tuple[str, ...]) -> None:
        self._dtypes = dtypes
        #: For each function, the dtypes of each use; none where they are not known.
        self.functions: dict[str, set[tuple[str, ...]]] = defaultdict(set)
        for use in uses:
            if use.function != TO_NUMPY:
                self.functions[use.function].add(use.dtypes)

    def _relevant(self, function: str, results: list[Result]) -> list[Result]:
        """The results in dtypes that the function is used in, and that the user cares about."""
        stated, seen = set(self._dtypes), self.functions[function]
        if stated or () not in seen:
            wanted = {
                own
                for own in {result.dtypes for result in results}
                if (not stated or stated.issuperset(own))
                and any(not used or set(used).issuperset(own) for used in seen)
            }
            results = [result for result in results if result.dtypes in wanted]
        halves = stated.intersection(HALF)
        return [r for r in results if r.level != "extra" or not halves.isdisjoint(r.dtypes)]

    def _was_run(self, coverage: Coverage, function: str, used: tuple[str, ...]) -> bool:
        if not used and not self._dtypes:
            return coverage.includes(function)
        wanted = [name for name in used or self._dtypes if name in (self._dtypes or used)]
        return all(coverage.includes(function, (dtype,)) for dtype in wanted)

    def _is_judged(self, results: list[Result], relevant: list[Result], compiled: bool) -> bool:
        if any(r.status == "skipped" and r.unjudged for r in relevant):
            return False
        if not results or any(r.unjudged for r in results if not r.dtypes):
            return False
        # A function that takes none of the dtypes asked for, as sin takes no integer, needs none.
        if self._dtypes:
            relevant = [result for result in relevant if result.dtypes]
            if not relevant:
                return True
        # A limit is a verdict too. And what makes no graph, such as finfo, runs as in eager mode.
        return any(
            r.status != "skipped"
            or (r.skip == "unsupported" and r.lacks not in HALF)
            or (r.skip == "inapplicable" and compiled)
            for r in relevant
        )

    def checked(self, target: Target, results: dict[str, list[Result]]) -> Checked:
        coverage = Coverage(target.runs, [own[0] for own in results.values()])
        level: Level = "extra" if self._dtypes and set(self._dtypes) <= set(HALF) else "must"
        compiled = target.parts.mode != "eager"
        scored: list[Result] = []
        unchecked, judged_dtypes = [], set[str]()
        for function, seen in self.functions.items():
            own = results.get(function, [])
            relevant = self._relevant(function, own)
            scored += [result for result in relevant if result.level == level]
            if self._dtypes:
                judged_dtypes.update(d for r in relevant if r.status != "skipped" for d in r.dtypes)
            was_run = all(self._was_run(coverage, function, used) for used in seen)
            if not (was_run and self._is_judged(own, relevant, compiled)):
                unchecked.append(function)
        missing = [dtype for dtype in self._dtypes if dtype not in judged_dtypes]
        return Checked(score(scored).percent, sorted(unchecked), missing)
