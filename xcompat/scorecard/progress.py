"""How each target's figures and faults have moved between two scorecards.

This describes a change. Whether it is a regression is for the gates to say, result by result.
"""

from typing import Literal, NamedTuple

from xcompat.scorecard.coverage import by_target
from xcompat.scorecard.history import OtherRun
from xcompat.scorecard.model import Fault, Figure, Result, Score, Scorecard, Target
from xcompat.scorecard.scores import scores

#: A fault has `appeared` or `vanished` if only one run has it, and the other cannot rule it out.
Kind = Literal["new", "wider", "fixed", "narrower", "appeared", "vanished"]


class FaultChange(NamedTuple):
    """``where`` names the functions or calls that a fault has spread to, or has left."""

    kind: Kind
    fault: Fault
    where: list[str]


class Progress(NamedTuple):
    """``scores`` has the old and the new percentage of each figure.

    If the runs made different checks, these are of the results that both have, and ``shared`` says
    how many those are.
    """

    old: Target
    new: Target
    scores: dict[Figure, tuple[float | None, float | None]]
    shared: int | None
    faults: list[FaultChange]


class _Side(NamedTuple):
    target: Target
    results: dict[str, Result]
    faults: list[Fault]
    revision: int


def _sides(card: Scorecard) -> dict[str, _Side]:
    results = by_target(card)
    return {
        target.name: _Side(
            target=target,
            results={result.id: result for result in results[target.name]},
            faults=[fault for fault in card.faults if fault.target == target.name],
            revision=card.suite.revision,
        )
        for target in card.targets
        if not target.unavailable
    }


def _is_comparable(name: str, own: _Side, other: _Side) -> bool:
    """Whether both runs have a result, and have made the same calls for it."""
    if name not in own.results or name not in other.results:
        return False
    revision = max(own.results[name].revision, other.results[name].revision)
    return revision <= min(own.revision, other.revision)


def _only_in(own: _Side, other: _Side, kinds: tuple[Kind, Kind, Kind]) -> list[FaultChange]:
    """What one run has and the other lacks: whole faults, parts of them, and unsure ones."""
    whole, part, unsure = kinds
    failed = {name for fault in own.faults for name in fault.results}
    statuses = {n: other.results[n].status for n in failed if _is_comparable(n, own, other)}
    if own.revision != other.revision and own.target.release == other.target.release:
        statuses = {}  # It is xcompat that has changed, and not the library.
    run = OtherRun(own.faults, other.faults, statuses)
    found = []
    for fault in own.faults:
        if run.counterparts(fault):
            if where := run.spared(fault):
                found.append(FaultChange(part, fault, where))
        elif run.is_free_of(fault):
            found.append(FaultChange(whole, fault, []))
        elif not other.target.partial or any(name in other.results for name in fault.results):
            found.append(FaultChange(unsure, fault, []))
    return found


def _progress(old: _Side, new: _Side) -> Progress:
    figures: list[dict[Figure, Score]] = [old.target.scores, new.target.scores]
    count = None
    if old.revision != new.revision or old.results.keys() != new.results.keys():
        shared = [name for name in new.results if _is_comparable(name, old, new)]
        count = len(shared)
        figures = [
            scores([side.results[name] for name in shared], side.target.supported_dtypes)
            for side in (old, new)
        ]
    before, after = figures
    return Progress(
        old=old.target,
        new=new.target,
        scores={n: (before[n].percent, after[n].percent) for n in after if n in before},
        shared=count,
        faults=[
            *_only_in(new, old, ("new", "wider", "appeared")),
            *_only_in(old, new, ("fixed", "narrower", "vanished")),
        ],
    )


def progress(old: Scorecard, new: Scorecard) -> list[Progress]:
    """The change in each target that ran in both scorecards.

    Examples
    --------
    >>> [torch] = progress(xcompat.load("torch-2.10"), xcompat.load("torch-2.13"))
    >>> [change.where for change in torch.faults if change.kind == "narrower"]
    [['where'], ['trace']]
    """
    before = _sides(old)
    return [_progress(before[name], side) for name, side in _sides(new).items() if name in before]
