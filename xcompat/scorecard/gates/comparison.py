"""Holds a whole scorecard against a baseline: what changed, and what could not be checked."""

from collections import defaultdict
from dataclasses import dataclass, field

from msgspec.structs import replace

from xcompat.errors import XcompatError
from xcompat.scorecard.assemble import changes
from xcompat.scorecard.coverage import Coverage, by_target
from xcompat.scorecard.faults.identity import ids_of
from xcompat.scorecard.gates.changes import REGRESSIONS, Change, classify
from xcompat.scorecard.gates.entries import Key
from xcompat.scorecard.gates.known import ScorecardBaseline
from xcompat.scorecard.gates.text import Baseline, TextBaseline
from xcompat.scorecard.model import Result, Scorecard, Target


@dataclass
class Comparison:
    """``results`` are the new ones, but for those that are absent now.

    ``gaps`` say what the gate was asked to check and could not. ``notes`` decide nothing.
    """

    results: dict[Change, list[Result]] = field(default_factory=lambda: defaultdict(list))
    gaps: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    environment: list[str] = field(default_factory=list)

    @property
    def regressions(self) -> int:
        return sum(len(self.results[change]) for change in REGRESSIONS)

    @property
    def status(self) -> int:
        """The exit status."""
        if self.regressions:
            return 1
        return 2 if self.gaps else 0


def run_gaps(card: Scorecard, *, all_shards: bool) -> list[str]:
    """What kept a scorecard from checking all that its runs were asked to."""
    gaps = ["there were errors in the cases or in xcompat"] if card.problems else []
    for target in card.targets:
        if target.unavailable:
            gaps.append(f"{target.name} did not run: {target.unavailable}")
            continue
        reasons = [run.incomplete for run in target.runs]
        if all_shards:
            reasons.append(Coverage(target.runs, []).absent_shards)
        gaps += [f"{target.name}: {reason}" for reason in dict.fromkeys(reasons) if reason]
    return gaps


def suite_gaps(baseline: Baseline, target: str, standard: str, revision: int) -> list[str]:
    """Why results of this standard and revision cannot vouch for all that the baseline has."""
    gaps = []
    if baseline.standard(target) not in ("", standard):
        gaps.append(
            f"{target}: the baseline is for version {baseline.standard(target)} of the standard, "
            f"not {standard}"
        )
    if (baseline.revision(target) or 0) > revision:
        gaps.append(f"{target}: the baseline was made by a newer xcompat than these results")
    return gaps


class _TargetComparison:
    """Adds what is found for one target to a `Comparison`."""

    def __init__(
        self, found: Comparison, card: Scorecard, target: Target, results: list[Result]
    ) -> None:
        self._found, self._suite, self._target, self._results = found, card.suite, target, results
        self._coverage, self._faults = Coverage(target.runs, results), card.faults
        self._incomplete = bool(card.problems) or any(run.incomplete for run in target.runs)

    def add(self, baseline: Baseline, *, all_results: bool) -> None:
        found, suite, name = self._found, self._suite, self._target.name
        other_suite = suite_gaps(baseline, name, suite.api_version, suite.revision)
        found.gaps += other_suite
        results = self._results
        if isinstance(baseline, ScorecardBaseline):
            results = baseline.without_repeats(results, suite.revision)
        for result in results:
            known = baseline.known(result, suite.revision)
            if change := classify(result, known, incomplete=self._incomplete):
                found.results[change].append(result)
        if self._target.unavailable:
            self._add_unavailable(baseline)
        elif not (other_suite or self._incomplete):  # Either would explain any absence.
            if isinstance(baseline, ScorecardBaseline):
                not_run = self._add_absent_results(baseline)
            else:
                not_run = self._add_unmatched_lines(baseline) + self._add_unmatched_faults(baseline)
            if all_results and not_run:
                found.gaps.append(f"{name}: part of the baseline was not run, such as {not_run[0]}")

    def _earlier(self, baseline: ScorecardBaseline) -> list[Result]:
        name = self._target.name
        return [r for r in baseline.card.results if r.target == name and r.status != "skipped"]

    def _add_vanished(self, old: Result, reason: str) -> None:
        change = Change.NO_LONGER_CHECKED if old.failed else Change.LOST_PASS
        self._found.results[change].append(replace(old, reason=reason))

    def _add_unavailable(self, baseline: Baseline) -> None:
        if isinstance(baseline, ScorecardBaseline):
            for old in self._earlier(baseline):
                self._add_vanished(old, "the target did not run")

    def _add_absent_results(self, baseline: ScorecardBaseline) -> list[str]:
        """Record the results that have vanished, and return the ids of those not asked for."""
        present, not_run = {r.id for r in self._results if r.skip != "excluded"}, []
        excluded = {result.id for result in self._results} - present
        less_deep = baseline.card.suite.deep and not self._suite.deep
        for old in self._earlier(baseline):
            if old.id in present:
                continue
            asked_for = old.id not in excluded and self._coverage.includes(old.function, old.dtypes)
            if less_deep or not asked_for:
                not_run.append(old.id)
            elif self._suite.revision > baseline.card.suite.revision:
                self._found.results[Change.WITHDRAWN].append(replace(old, reason=""))
            else:
                self._add_vanished(old, "there is no such result now")
        return not_run

    def _add_unmatched_lines(self, baseline: TextBaseline) -> list[str]:
        """Note the lines that match nothing in what was run, and return those not run."""
        present, not_run = set(map(Key.of, self._results)), []
        for entry in baseline.entries:
            if entry.target != self._target.name or entry.functions == ["search"]:
                continue
            line = f"line {entry.line_number} of the baseline"
            was_run = entry.is_in(self._coverage)
            if not was_run:
                not_run.append(f"line {entry.line_number}")
            if entry.has_wildcard:
                matched, absent = any(map(entry.matches, present)), []
            else:
                keys = entry.named_results()
                matched = not present.isdisjoint(keys)
                absent = [key for key in keys if key not in present and key.is_in(self._coverage)]
            if was_run and not matched:
                self._found.notes.append(f"{line} matches nothing: {entry}")
            elif absent:
                self._found.notes.append(f"{line} names no result in {'/'.join(absent[0])}")
        return not_run

    def _add_unmatched_faults(self, baseline: TextBaseline) -> list[str]:
        """The same for the lines of faults, which match nothing once all of it is fixed."""
        coverage, not_run = self._coverage, []
        present = {name for fault in self._faults for name in ids_of(fault)}
        unwell: dict[str, list[Key]] = defaultdict(list)
        for result in self._results:
            if result.status != "pass":
                unwell[result.function].append(Key.of(result))
        for line in baseline.faults:
            if line.target != self._target.name:
                continue
            if line.extent:
                was_run = all(entry.is_in(coverage) for entry in line.extent)
                matched = any(
                    entry.matches(key)
                    for entry in line.extent
                    for function in (unwell if entry.has_glob_in_names else entry.functions)
                    for key in unwell.get(function, ())
                )
            else:
                was_run, matched = coverage.whole, line.id in present
            if not was_run:
                not_run.append(f"line {line.line_number}")
            elif not matched:
                note = f"line {line.line_number} of the baseline matches nothing: {line.id}"
                self._found.notes.append(note)
        return not_run


def compare(
    baseline: Baseline,
    card: Scorecard,
    *,
    all_targets: bool = True,
    all_results: bool = True,
    all_shards: bool = True,
) -> Comparison:
    """Hold a scorecard against a baseline.

    Parameters
    ----------
    all_targets
        Each target of the baseline has to be in the scorecard.
    all_results
        The scorecard may not be filtered more narrowly than the baseline.
    all_shards
        No shard may be absent from the scorecard.
    """
    found = Comparison(gaps=run_gaps(card, all_shards=all_shards))
    if isinstance(baseline, ScorecardBaseline) and baseline.card.suite.search:
        raise XcompatError("the baseline is the scorecard of a search, which cannot gate a run")
    if isinstance(baseline, TextBaseline):
        baseline = baseline.with_faults(card.faults)
    results = by_target(card)
    for target in card.targets:
        own = _TargetComparison(found, card, target, results[target.name])
        own.add(baseline, all_results=all_results)
    if all_targets:
        found.gaps += [f"{name} was not run" for name in baseline.targets if name not in results]
    if not card.results:
        found.gaps.append("there is no result to compare")
    elif unjudged := found.results[Change.NOT_JUDGED]:
        found.gaps.append(f"some results were not judged, such as {unjudged[0].id}")
    return found


def _environment(target: Target) -> dict[str, str]:
    hardware = {key: value for run in target.runs for key, value in run.hardware.items()}
    return target.versions | target.settings | hardware


def diff(old: Scorecard, new: Scorecard) -> Comparison:
    """`compare`, for the part of the new scorecard that the old one covers."""
    if old.suite.search or new.suite.search:
        raise XcompatError("diff is for runs; give a search's scorecard to `report --baseline`")
    baseline = ScorecardBaseline(old)
    shared = replace(
        new,
        targets=[target for target in new.targets if target.name in baseline.targets],
        results=[result for result in new.results if baseline.covers(result)],
    )
    found = compare(baseline, shared, all_shards=False)
    if difference := old.suite.difference(new.suite):
        found.notes.append(difference)
    if added := [target.name for target in new.targets if target.name not in baseline.targets]:
        found.notes.append(f"only in the new scorecard: {', '.join(added)}")
    if uncovered := len(new.results) - len(shared.results):
        found.notes.append(
            f"not compared, as the old run did not cover them: {uncovered:,} results"
        )
    before = {target.name: _environment(target) for target in old.targets}
    for target in shared.targets:
        if not target.unavailable:
            differences = changes(before[target.name], _environment(target))
            found.environment += [f"{target.name}: {text}" for text in differences]
    return found
