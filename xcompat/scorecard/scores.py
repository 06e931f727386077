"""The figures of a target. docs/scores.md gives the formula."""

import math
from collections import Counter, defaultdict
from functools import cache

from xcompat.scorecard.model import FIGURES, Figure, Result, Score
from xcompat.standard.dtypes import ALL

#: The kinds of skip that neither earn nor cost points.
_UNCOUNTED = ("inapplicable", "unobservable", "excluded")


def _counted(results: list[Result]) -> Counter[str]:
    """By function, how many results earn or cost points."""
    return Counter([result.function for result in results if result.skip not in _UNCOUNTED])


def score(results: list[Result]) -> Score:
    """The mean, over functions, of the share of results that pass.

    A result that is skipped as unsupported or unjudged earns no points. If it were left out,
    deleting or breaking a feature that has failures would raise the score.
    """
    passed = Counter([result.function for result in results if result.status == "pass"])
    others = [result for result in results if result.status != "pass"]
    counted = passed + _counted(others)
    failed = [result.newer_standard for result in others if result.status != "skipped"]
    skips = Counter([result.skip for result in others if result.status == "skipped"])
    percent = None
    if passed or failed:
        mean = math.fsum(passed[name] / count for name, count in counted.items()) / len(counted)
        # Rounded down, so that 100 means that nothing failed.
        percent = math.floor(1e4 * mean + 1e-9) / 100
    return Score(
        percent=percent,
        passed=passed.total(),
        failed=len(failed),
        skipped=skips.total(),
        unsupported=skips["unsupported"],
        unjudged=skips["unjudged"] + skips[None],
        newer_standard=sum(failed),
    )


@cache
def _figure(function: str) -> Figure:
    """The figure for a function's `must` results."""
    if function.startswith("linalg."):
        return "linalg"
    return "fft" if function.startswith("fft.") else "must"


def _is_offered(result: Result) -> bool:
    """Whether the library has what a result needs beyond its own dtypes."""
    if result.skip == "unsupported":
        return False
    if result.status != "missing":
        return True
    # The absent dtype may be that of the answer, or of an index, and so not among its own.
    shows_dtype = result.example is not None and result.example.check == "dtype"
    return not (shows_dtype or result.lacks in ALL)


def _by_figure(results: list[Result], supported_dtypes: list[str]) -> dict[Figure, list[Result]]:
    groups: dict[Figure, list[Result]] = {figure: [] for figure in FIGURES}
    for result in results:
        groups[_figure(result.function) if result.level == "must" else result.level].append(result)
    if dtypes := set(supported_dtypes):
        groups["supported"] = [
            r
            for r in groups["must"]
            if dtypes.issuperset(r.dtypes) and (r.status == "pass" or _is_offered(r))
        ]
    return groups


def scores(results: list[Result], supported_dtypes: list[str]) -> dict[Figure, Score]:
    """Every figure of one target."""
    groups = _by_figure(results, supported_dtypes)
    return {figure: score(groups[figure]) for figure in FIGURES}


def worth(
    results: list[Result], supported_dtypes: list[str]
) -> dict[str, list[tuple[Figure, float]]]:
    """For each failed result, by id, the points that each figure would gain if it passed."""
    found: dict[str, list[tuple[Figure, float]]] = defaultdict(list)
    for figure, own in _by_figure(results, supported_dtypes).items():
        counted = _counted(own)
        for result in own:
            if result.status not in ("pass", "skipped"):
                found[result.id].append((figure, 100 / len(counted) / counted[result.function]))
    return found
