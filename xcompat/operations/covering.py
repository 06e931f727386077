"""Covering arrays: few calls among which every pair, or triple, of choices occurs.

A domain's options depend on its earlier choices, so the possible combinations are not known in
advance. They are learned on the way: whenever an option is offered, its combinations with the
choices made so far are possible. Rows are then added greedily until none is left open.

Combinations that involve data or layout come last, and are put on the shapes, dtypes and keywords
of rows that exist already, so that they cost no further compilation.
"""

import itertools
from collections import Counter
from collections.abc import Callable, Iterator

from xcompat.operations.draw import ON_REQUEST, Choice, Chooser, Role

#: The label picked for each choice.
Row = dict[str, str]
#: A choice's name and one of its labels.
Pick = tuple[str, str]
Combination = tuple[Pick, ...]

#: Stands for any value of a keyword other than its first.
_GIVEN = "(given)"


class _Coverage:
    def __init__(self, build: Callable[[Chooser], object], strength: int) -> None:
        self._build, self._strength = build, strength
        self.rows: list[Row] = []
        self.roles: dict[str, Role] = {}
        #: Each open combination, with choices that lead to it: by whether it involves data.
        self.open: dict[bool, dict[Combination, Row]] = {False: {}, True: {}}
        self._seen: set[Combination] = set()
        self._open_with = Counter[Pick]()
        self._used = Counter[Pick]()

    def _combinations(self, made: Row, choice: Choice, label: str) -> Iterator[Combination]:
        """What picking ``label`` would cover, together with the choices made."""
        pick = (choice.name, label)
        yield (pick,)
        if choice.role is Role.DTYPE:
            return
        if choice.role is Role.KEYWORD and label != choice.labels[0] and "dtype" in made:
            yield ("dtype", made["dtype"]), (choice.name, _GIVEN)
        others = [other for other in made.items() if self.roles[other[0]] is not Role.DTYPE]
        for size in range(1, self._strength):
            for chosen in itertools.combinations(others, size):
                yield *chosen, pick

    def _is_data(self, combination: Combination) -> bool:
        return any(self.roles[name] is Role.DATA for name, _ in combination)

    def _learn(self, combinations: list[Combination], route: Row) -> None:
        for combination in combinations:
            if combination not in self._seen:
                self._seen.add(combination)
                self.open[self._is_data(combination)][combination] = route
                self._open_with.update(combination)

    def attempt(self, fixed: Row) -> tuple[Row, list[Combination]]:
        """Make a row that takes the ``fixed`` labels where it can, and covers most elsewhere."""
        made: Row = {}
        covered: list[Combination] = []
        costly, free = self.open[False], self.open[True]

        def pick(choice: Choice) -> str:
            self.roles[choice.name] = choice.role
            gains = {}
            for label in choice.labels:
                if label not in ON_REQUEST:
                    found = list(self._combinations(made, choice, label))
                    if not self._seen.issuperset(found):
                        self._learn(found, {**made, choice.name: label})
                    gains[label] = [c for c in found if c in costly or c in free]

            def merit(label: str) -> tuple[int, ...]:
                own = (choice.name, label)
                saved = sum(combination in costly for combination in gains[label])
                return saved, len(gains[label]), self._open_with[own], -self._used[own]

            label = fixed.get(choice.name, "")
            if label not in gains:
                label = max(gains, key=merit)
            made[choice.name] = label
            covered.extend(gains[label])
            return label

        self._build(pick)
        return made, covered

    def keep(self, row: Row, covered: list[Combination]) -> None:
        self.rows.append(row)
        self._used.update(row.items())
        for combination in covered:
            del self.open[self._is_data(combination)][combination]
            self._open_with.subtract(combination)

    def without_data(self, row: Row) -> Row:
        return {name: label for name, label in row.items() if self.roles[name] is not Role.DATA}

    def starts(self, goal: Combination, route: Row) -> Iterator[Row]:
        """Labels to fix in order to reach ``goal``, the most economical first."""
        wanted = {name: route[name] for name, _ in goal}
        if "dtype" in wanted:
            wanted["kind"] = route["kind"]
        if self._is_data(goal):
            needed = self.without_data(wanted).items()
            hosts = [row for row in self.rows if needed <= row.items()]
            hosts.sort(key=lambda row: -sum(self._open_with[pick] for pick in row.items()))
            for host in hosts[:2]:
                yield self.without_data(host) | wanted
        else:
            yield wanted
        yield route


def cover(build: Callable[[Chooser], object], strength: int = 2) -> list[Row]:
    """Rows in which every ``strength`` choices take all of their possible labels together.

    ``build`` runs a domain with the chooser that it is given. The rows depend on nothing else.
    """
    coverage = _Coverage(build, strength)
    coverage.keep(*coverage.attempt({}))
    while pending := coverage.open[False] or coverage.open[True]:
        goal, route = next(iter(pending.items()))
        for fixed in coverage.starts(goal, route):
            row, covered = coverage.attempt(fixed)
            if goal in covered:
                break
        else:
            raise ValueError(f"the domain offered {goal}, but not again after the same choices")
        coverage.keep(row, covered)
    return coverage.rows
