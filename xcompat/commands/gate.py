"""`--baseline` and `--update-baseline`, which `run`, `search` and `report` share."""

import sys
from pathlib import Path

from xcompat.errors import XcompatError
from xcompat.reports import folder, formatting
from xcompat.reports.comparison import verdict
from xcompat.scorecard import files
from xcompat.scorecard.gates import search, text
from xcompat.scorecard.gates.changes import Change
from xcompat.scorecard.gates.comparison import Comparison, compare, run_gaps
from xcompat.scorecard.gates.update import read_for_update, update
from xcompat.scorecard.model import Fault, Scorecard

_FAULTS_LISTED = 20


def _faults_behind(found: Comparison, card: Scorecard, heading: str) -> list[str]:
    """The faults that have new or worse failures, each as a line that a baseline would take."""
    changes = (Change.NEW_FAILURE, Change.WORSE, Change.OTHER_FAILURE)
    new = {result.id for change in changes for result in found.results[change]}
    lines = [
        formatting.printable(
            f"  {fault.id}  # {fault.title} ({formatting.plural(count, 'result')})"
        )
        for fault in card.faults
        if (count := len(new.intersection(fault.results)))
    ]
    if len(lines) > _FAULTS_LISTED:
        lines[_FAULTS_LISTED:] = [f"  and {len(lines) - _FAULTS_LISTED:,} more"]
    return [heading, *lines, ""] if lines else []


class Gate:
    """A baseline, read and checked before anything is run or overwritten.

    Parameters
    ----------
    path
        The baseline. With None, every scorecard passes.
    update
        Write the scorecard into the baseline, in place of comparing them.
    out
        The folder for the reports, none of which may be the baseline.
    all_targets
        Each target of the baseline has to be in the scorecard.
    whole
        The scorecard has to hold every shard, and all that the baseline has for its targets.
    """

    def __init__(
        self, path: Path | None, *, update: bool, out: Path, all_targets: bool, whole: bool
    ) -> None:
        self._path, self._update = path, update
        self._all_targets, self._whole = all_targets, whole
        if path is None:
            if update:
                raise XcompatError("--update-baseline needs --baseline FILE")
            return
        if folder.would_replace(out, files.locate(path)):
            raise XcompatError(
                f"--out {out} would overwrite the baseline {path}; choose another --out"
            )
        if not (update or path.exists() or ".json" in path.suffixes):
            raise XcompatError(f"cannot read {path}: no such file; --update-baseline writes it")
        self._baseline = read_for_update(path) if update else text.read(path)

    @property
    def known_faults(self) -> list[Fault]:
        return search.known_faults(self._baseline) if self._path else []

    def status(self, card: Scorecard) -> int:
        """Print the verdict on a scorecard, and return the exit status."""
        if self._path is None:
            return 0
        if card.suite.search:
            return self._of_search(self._path, card)
        if self._update:
            return self._write(self._path, card)
        found = compare(
            self._baseline,
            card,
            all_targets=self._all_targets,
            all_results=self._whole,
            all_shards=self._whole,
        )
        *lines, summary = verdict(found, in_full=(Change.FIXED,))
        faults = _faults_behind(found, card, "Faults behind the new failures")
        print("", *lines, *faults, f"Against the baseline: {summary}", sep="\n")
        return found.status

    def _of_search(self, path: Path, card: Scorecard) -> int:
        gaps = run_gaps(card, all_shards=self._whole)
        for gap in gaps:
            print(f"xcompat: searched only in part: {formatting.printable(gap)}", file=sys.stderr)
        if self._update:
            added = formatting.plural(search.add_faults(path, card), "line")
            print(f"Updated {path}: {added} added.")
        else:
            new = search.new_faults(self._baseline, card)
            print(f"\nAgainst the baseline: {formatting.plural(len(new), 'new fault')}")
            print(*(f"  {formatting.printable(fault.id)}\n" for fault in new), sep="", end="")
            if new:
                return 1
        return 2 if gaps else 0

    def _write(self, path: Path, card: Scorecard) -> int:
        done = update(path, card)
        if self._baseline.targets:  # An extent is too long to show in a diff what was added to it.
            found = compare(self._baseline, card, all_targets=False, all_results=False)
            print(*_faults_behind(found, card, "\nFailures that the baseline now allows"), sep="\n")
        added = formatting.plural(done.added, "line")
        print(f"Updated {path}: {added} added, {done.removed:,} removed.")
        for note in done.notes:
            print(f"Note: {formatting.printable(note)}")
        gaps = run_gaps(card, all_shards=self._whole)
        for gap in gaps:
            print(f"xcompat: updated only in part: {formatting.printable(gap)}", file=sys.stderr)
        return 2 if gaps else 0
