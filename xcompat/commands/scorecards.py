"""`report`, `repro` and `diff`, and the ending that `run` shares with `report`."""

import functools
import shutil
import sys
from pathlib import Path

from xcompat.errors import XcompatError, unknown
from xcompat.reports import folder, formatting, terminal
from xcompat.reports.repro.issue import issue
from xcompat.reports.repro.script import script
from xcompat.scorecard import assemble, baseline, files
from xcompat.scorecard.diff import diff as compare
from xcompat.scorecard.model import Result, Scorecard


class Gate:
    """A baseline, read before anything is run or overwritten."""

    def __init__(self, path: Path | None, update: bool) -> None:
        self._path, self._update = path, update
        if update and path is None:
            raise XcompatError("--update-baseline needs --baseline FILE")
        fresh = path is None or (update and not path.exists() and ".json" not in path.suffixes)
        self._known = baseline.Baseline() if fresh or path is None else baseline.read(path)
        if update and not self._known.is_text:
            raise XcompatError(f"{path} is a scorecard; --update-baseline writes a text file")

    def status(self, card: Scorecard) -> int:
        if self._path is None:
            return 0
        change = self._known.compare(card)
        if self._update:
            self._known.update(change, self._path)
            print(
                f"Updated {self._path}: {len(change.new):,} added, {len(change.fixed):,} removed."
            )
            return 0
        print(*terminal.baseline(change), sep="\n")
        return int(bool(change.new))


def conclude(card: Scorecard, out: Path, gate: Gate) -> int:
    folder.write(card, out)
    print(*terminal.scorecard(card, shutil.get_terminal_size((120, 24)).columns), sep="\n")
    print(f"\nEvery result, with reproducers: {out / 'index.html'}")
    status = gate.status(card)
    for problem in card.problems:
        print(f"xcompat: {formatting.printable(problem)}", file=sys.stderr)
    return status


def report(paths: list[Path], out: Path, known: Path | None, update: bool) -> int:
    gate = Gate(known, update)
    folder.check(out)
    return conclude(assemble.merge([files.load(path) for path in paths]), out, gate)


def _find(card: Scorecard, name: str) -> Result:
    found = next((result for result in card.results if result.id == name), None)
    if found is None:
        # Only among results that begin alike, since there may be 200,000.
        target, _, rest = name.partition("/")
        start = f"{rest.partition('/')[0]}/"
        failed = [r for r in card.results if r.failed]
        near = [r.id for r in failed if r.key.startswith(start) and r.target.startswith(target)]
        raise unknown("result", name, (near or [r.id for r in failed])[:300])
    return found


def repro(path: Path, name: str, as_issue: bool, trusted: bool) -> None:
    card = files.load(path)
    result = _find(card, name.strip())
    target = next(target for target in card.targets if target.name == result.target)
    write = functools.partial(issue, card) if as_issue else script
    print(write(result, target, trusted=trusted), end="")


def diff(old: Path, new: Path) -> int:
    found = compare(files.load(old), files.load(new))
    print(*terminal.diff(found), sep="\n")
    return int(bool(found.broke))
