"""Decides a pytest item from its results, by the same rules as `xcompat run --baseline`."""

from xcompat.scorecard.gates.changes import REGRESSIONS, Change, classify
from xcompat.scorecard.gates.text import Baseline
from xcompat.scorecard.model import REVISION, Result


def _describe(result: Result) -> str:
    return f"{result.id} [{result.level}] {result.status}: {result.reason}"


def complaints(results: list[Result], baseline: Baseline | None) -> list[str]:
    """A line for each result that fails the item."""
    if baseline is None:
        return [_describe(r) for r in results if r.failed or r.skip == "unjudged"]
    lines = []
    for result in results:
        change = classify(result, baseline.known(result, REVISION))
        if change is Change.FIXED:
            lines.append(f"[XPASS(strict)] {result.id}")
        elif change and change in (*REGRESSIONS, Change.NOT_JUDGED):
            lines.append(f"{_describe(result)} ({change.value})")
    return lines


def expected_failure(results: list[Result], baseline: Baseline | None) -> str:
    """Why an item with no complaints is an xfail; "" if it is none."""
    if baseline is None:
        return ""
    for result in results:
        if classify(result, baseline.known(result, REVISION)) is Change.NEWLY_CHECKED:
            return f"newly checked, so update the baseline: {result.reason}"
    return next((f"known failure: {r.reason}" for r in results if r.failed), "")
