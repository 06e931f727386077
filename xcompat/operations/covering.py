"""Covering arrays: few calls among which every pair, or triple, of choices occurs.

A domain's options depend on its earlier choices, so the possible combinations are not known in
advance. They are learned on the way: whenever an option is offered, its combinations with the
choices made so far are possible. Rows are then added greedily until none is left open.

Combinations that involve data or layout come last, and are put on the shapes, dtypes and keywords
of rows that exist already, so that they cost no further compilation.
"""

import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from xcompat.operations.draw import ON_REQUEST, Choice, Chooser, Role, is_trivial, replay

#: The label picked for each choice.
Row = dict[str, str]
#: A choice's name and one of its labels.
Pick = tuple[str, str]
Combination = tuple[Pick, ...]
#: Runs a domain with the chooser that it is given.
Build = Callable[[Chooser], object]

#: These decide which loop of a binary function runs.
_OPERAND_CHOICES = ("operands", "side", "other dtype", "sharing")
#: The lengths at which a loop for one dtype may differ from that for another.
_LONGER = ("hundreds", "many terms", "prime")


class _Coverage:
    """The combinations that are known to be possible, and which of them the rows have.

    A ``thorough`` one takes every label, each dtype with each keyword and with a longer axis, and
    each kind of dtype with each kind of data and each keyword. It counts a row with a trivial
    choice only for that choice.
    """

    def __init__(self, build: Build, strength: int, *, thorough: bool) -> None:
        self._build, self._strength, self._thorough = build, strength, thorough
        self.rows: list[Row] = []
        self._roles: dict[str, Role] = {}
        #: The combinations not yet covered, each with choices that lead to it.
        self._open_structure: dict[Combination, Row] = {}
        self._open_data: dict[Combination, Row] = {}
        self._seen: set[Combination] = set()
        self._open_with = Counter[Pick]()
        self._used = Counter[Pick]()

    def _open_for(self, combination: Combination) -> dict[Combination, Row]:
        is_data = any(self._roles[name] is Role.DATA for name, _ in combination)
        return self._open_data if is_data else self._open_structure

    def _partners(self, made: Row, choice: Choice) -> list[Combination]:
        """The sets of earlier picks that a label of this choice forms a combination with."""
        if choice.role is Role.DTYPE:
            return [()]
        earlier = [pick for pick in made.items() if self._roles[pick[0]] is not Role.DTYPE]
        sizes = range(self._strength)
        found = [chosen for size in sizes for chosen in itertools.combinations(earlier, size)]
        if self._thorough and "kind" in made:
            found += self._further_partners(made, choice)
        return found

    def _further_partners(self, made: Row, choice: Choice) -> list[Combination]:
        kind = ("kind", made["kind"])
        if choice.role is Role.KEYWORD:
            with_data = [(kind, ("data", made["data"]))] if "data" in made else []
            return [(("dtype", made["dtype"]),), *with_data]
        if choice.name == "data":
            return [(kind, pick) for pick in made.items() if self._roles[pick[0]] is Role.KEYWORD]
        if choice.name in ("sharing", "form", "other dtype"):
            picks = [pick for pick in made.items() if pick[0] in _OPERAND_CHOICES]
            return [*((kind, pick) for pick in picks), *itertools.combinations(picks[:2], 2)]
        return []

    def _learn(self, combinations: list[Combination], route: Row) -> None:
        for combination in combinations:
            if combination not in self._seen:
                self._seen.add(combination)
                self._open_for(combination)[combination] = route
                self._open_with.update(combination)

    def attempt(self, fixed: Row) -> tuple[Row, list[Combination]]:
        """Make a row that takes the ``fixed`` labels where it can, and covers most elsewhere."""
        made: Row = {}
        covered: list[Combination] = []
        structure, data = self._open_structure, self._open_data

        def pick(choice: Choice) -> str:
            self._roles[choice.name] = choice.role
            partners = self._partners(made, choice)
            formed = {}
            # Long calls cost the most, and a thorough array has a shorter length in their place.
            left_out = ("long",) if self._thorough else choice.more
            for label in choice.labels:
                if label not in ON_REQUEST and label not in left_out:
                    own = ((choice.name, label),)
                    formed[label] = [chosen + own for chosen in partners]
                    if self._thorough and label in _LONGER and "dtype" in made:
                        formed[label].append((("dtype", made["dtype"]), *own))
                    if not self._seen.issuperset(formed[label]):
                        self._learn(formed[label], {**made, choice.name: label})

            def merit(label: str) -> tuple[int, ...]:
                own = (choice.name, label)
                return (
                    not (self._thorough and is_trivial(*own)),
                    len(structure.keys() & formed[label]),
                    len(data.keys() & formed[label]),
                    self._open_with[own],
                    -self._used[own],
                )

            label = fixed.get(choice.name, "")
            if label not in choice.labels:
                label = max(formed, key=merit)
            made[choice.name] = label
            covered.extend(c for c in formed.get(label, ()) if c in structure or c in data)
            return label

        self._build(pick)
        return made, covered

    def add(self, starts: Iterable[Row], goal: Combination = ()) -> None:
        """Keep the first row that reaches ``goal``."""
        for fixed in starts:
            row, covered = self.attempt(fixed)
            if not goal or goal in covered:
                break
        else:
            raise ValueError(f"the domain offered {goal}, but not again after the same choices")
        self.rows.append(row)
        self._used.update(row.items())
        trivial = self._trivial(row)
        for combination in covered:
            if combination == goal or trivial.issubset(combination):
                del self._open_for(combination)[combination]
                self._open_with.subtract(combination)

    def _trivial(self, row: Row) -> set[Pick]:
        return {pick for pick in row.items() if is_trivial(*pick)} if self._thorough else set()

    def _without_data(self, row: Row) -> Row:
        return {name: label for name, label in row.items() if self._roles[name] is not Role.DATA}

    def _starts(self, goal: Combination, route: Row) -> Iterator[Row]:
        """Labels to fix in order to reach ``goal``, the most economical first."""
        wanted = dict(goal)
        if "dtype" in wanted:
            wanted["kind"] = route["kind"]
        if goal in self._open_data and not self._thorough:
            needed = self._without_data(wanted).items()
            hosts = [row for row in self.rows if needed <= row.items()]
            hosts.sort(key=lambda row: -sum(self._open_with[pick] for pick in row.items()))
            for host in hosts[:2]:
                yield self._without_data(host) | wanted
        else:
            yield wanted
        if trivial := self._trivial(route):
            yield dict(pick for pick in route.items() if pick not in trivial) | wanted
        yield route

    def complete(self) -> None:
        while pending := self._open_structure or self._open_data:
            goal, route = next(iter(pending.items()))
            self.add(self._starts(goal, route), goal)


def cover(build: Build, strength: int = 2) -> list[Row]:
    """Rows in which every ``strength`` choices take all of their possible labels together.

    The rows depend on nothing but the domain.
    """
    coverage = _Coverage(build, strength, thorough=False)
    coverage.add([{}])
    coverage.complete()
    return coverage.rows


def _offered(build: Build, labels: Row) -> dict[str, Choice]:
    """The choices of the plainest call with these labels."""
    choices: dict[str, Choice] = {}
    plainest = replay(labels)
    build(lambda choice: plainest(choices.setdefault(choice.name, choice)))
    return choices


def _near_plainest(build: Build) -> Iterator[Row]:
    """The plainest call of each kind with one choice changed. Some options exist only there."""
    first = _offered(build, {})
    for base in [{"kind": kind} for kind in first["kind"].labels] if "kind" in first else [{}]:
        start = _offered(build, base)
        plain = {name: choice.labels[0] for name, choice in start.items()} | base
        if "length" in start:
            plain["length"] = "square"
        for name in (name for name in start if name in ("layout", "operands")):
            for label in start[name].labels:
                yield {**plain, name: label}


def _keyword_pairs(build: Build) -> Iterator[Row]:
    """Each two arguments given on their own, and each with arrays that share memory."""
    for base in ({}, {"length": "square"}, {"rank": "1", "shape": "medium"}):
        start = _offered(build, base)
        plain = {name: choice.labels[0] for name, choice in start.items()} | base
        names = [n for n, c in start.items() if c.role is Role.KEYWORD or n in ("sharing", "form")]
        picks = [(name, label) for name in names for label in start[name].labels[1:4]]
        shared = [pick for pick in picks if pick[0] == "sharing"]
        yield from ({**plain, name: label} for name, label in shared)
        for a, b in itertools.combinations(picks, 2):
            if a[0] != b[0] and (not base or a in shared or b in shared):
                yield plain | dict((a, b))


def supplement(build: Build, rows: list[Row]) -> list[Row]:
    """What a lean covering array lacks, where a new shape or dtype costs nothing."""
    coverage = _Coverage(build, 2, thorough=True)
    for fixed in _near_plainest(build):
        coverage.attempt(fixed)
    for fixed in [*rows, *_keyword_pairs(build)]:
        coverage.add([fixed])
    coverage.complete()
    return coverage.rows[len(rows) :]
