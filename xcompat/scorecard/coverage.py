"""Which part of the suite the runs of a target have covered."""

import fnmatch
from collections.abc import Iterable

from xcompat.scorecard.exclusions import exclusions
from xcompat.scorecard.model import Result, Run, Scorecard, Suite

_SHARDS_LISTED = _SKIPS_LISTED = 8


def absent_shards(runs: list[Run]) -> str:
    """Such as "shard 3/4 absent"; "" if the runs hold every shard of some split."""
    shards = {run.shard or (1, 1) for run in runs}
    gaps = [
        [f"{i}/{n}" for i in range(1, n + 1) if (i, n) not in shards] for _, n in sorted(shards)
    ]
    fewest = min(gaps, key=len, default=[])
    if len(fewest) > _SHARDS_LISTED:
        fewest = [*fewest[:_SHARDS_LISTED], "..."]
    return f"shard {', '.join(fewest)} absent" if fewest else ""


def _left_out(runs: list[Run]) -> str:
    plain = [run for run in runs if not run.skips]
    if plain and not absent_shards(plain):
        return ""
    skips = list(dict.fromkeys(word for run in runs for word in run.skips))
    more = f" and {len(skips) - _SKIPS_LISTED} more" if len(skips) > _SKIPS_LISTED else ""
    return f"without {', '.join(skips[:_SKIPS_LISTED])}{more}" if skips else ""


def partial(suite: Suite, runs: list[Run], unjudged: int) -> str:
    """Why these runs do not add up to the whole suite; "" if they do."""
    reasons = []
    unfiltered = [run for run in runs if not run.functions and not run.dtypes]
    if not suite.built_in:
        reasons.append("other cases than the built-in ones")
    if runs and not unfiltered:
        filters = dict.fromkeys(word for run in runs for word in (*run.functions, *run.dtypes))
        reasons.append(f"only {', '.join(filters)}")
    reasons += [_left_out(unfiltered or runs), absent_shards(unfiltered or runs)]
    reasons += [run.incomplete for run in runs]
    if unjudged:
        reasons.append(f"{unjudged:,} {'result' if unjudged == 1 else 'results'} unjudged")
    return "; ".join(filter(None, dict.fromkeys(reasons)))


def _has_filters(run: Run) -> bool:
    return bool(run.functions or run.dtypes or run.skips)


def _selects(run: Run, function: str, dtypes: tuple[str, ...] | None) -> bool:
    """Whether a run's filters let these through. None stands for all dtypes."""
    if not _has_filters(run):
        return True
    if run.dtypes and not set(run.dtypes) & set(dtypes or ()):
        return False
    excluded = exclusions(*run.skips)
    if excluded.of_function(function) or excluded.of_dtypes(dtypes or ()):
        return False
    globs = [pattern.removeprefix("xp.").lower() for pattern in run.functions]
    return not globs or any(fnmatch.fnmatchcase(function.lower(), glob) for glob in globs)


class Coverage:
    """Tells a result that has vanished from one that was never asked for."""

    def __init__(self, runs: list[Run], results: Iterable[Result]) -> None:
        self._runs = runs or [Run(command="", date="", hardware={})]
        self._reached = {result.function for result in results}
        # The runs that, with their fellow shards, went through all that their filters select.
        self._finished = [run for run in self._runs if self._is_finished(run)]
        self._includes_all = any(not _has_filters(run) for run in self._finished)

    def _is_finished(self, run: Run) -> bool:
        selection = run.functions, run.dtypes, run.skips
        alike = [r for r in self._runs if (r.functions, r.dtypes, r.skips) == selection]
        return (
            not absent_shards([r for r in alike if not r.incomplete] or alike)
            and not run.incomplete
        )

    @property
    def has_exclusions(self) -> bool:
        return any(run.skips for run in self._runs)

    @property
    def whole(self) -> bool:
        """Whether all was run, apart from what was left out by name."""
        return any(not run.functions and not run.dtypes for run in self._finished)

    @property
    def absent_shards(self) -> str:
        """The shards that are absent from the widest of the runs."""
        unfiltered = [run for run in self._runs if not run.functions and not run.dtypes]
        return absent_shards(unfiltered or self._runs)

    def includes(self, function: str, dtypes: tuple[str, ...] | None = None) -> bool:
        """Whether a function was run in these dtypes, or with None, in all that it takes."""
        if self._includes_all:
            return True
        runs = self._runs if function in self._reached else self._finished
        return any(_selects(run, function, dtypes) for run in runs)


def by_target(card: Scorecard) -> dict[str, list[Result]]:
    results: dict[str, list[Result]] = {target.name: [] for target in card.targets}
    for result in card.results:
        results[result.target].append(result)
    return results


def coverages(card: Scorecard) -> dict[str, Coverage]:
    """The coverage of each target that ran."""
    results = by_target(card)
    return {t.name: Coverage(t.runs, results[t.name]) for t in card.targets if not t.unavailable}
