"""`report`, `repro` and `diff`, and the ending that `run` shares with `report`."""

import functools
import shutil
import sys
from pathlib import Path

from xcompat.commands.gate import Gate
from xcompat.errors import unknown
from xcompat.reports import folder, formatting, terminal
from xcompat.reports.comparison import verdict
from xcompat.reports.repro.case import case_file
from xcompat.reports.repro.issue import issue
from xcompat.reports.repro.script import script
from xcompat.scorecard import assemble, files, history
from xcompat.scorecard.gates import comparison
from xcompat.scorecard.gates.changes import Change
from xcompat.scorecard.model import Result, Scorecard


def conclude(card: Scorecard, out: Path, gate: Gate) -> int:
    """Write the reports, print the summary, and return the gate's exit status."""
    folder.write(card, out)
    print(*terminal.scorecard(card, shutil.get_terminal_size((120, 24)).columns), sep="\n")
    print(f"\nEvery result, with reproducers: {out / 'index.html'}")
    for problem in card.problems:
        print(f"xcompat: {formatting.printable(problem)}", file=sys.stderr)
    return gate.status(card)


def name_refused(card: Scorecard) -> bool:
    """Say which targets could not run, and give whether there is one."""
    refused = [target for target in card.targets if target.unavailable]
    for target in refused:
        print(f"xcompat: {target.name} cannot run: {target.unavailable}", file=sys.stderr)
    return bool(refused)


def report(paths: list[Path], out: Path, known: Path | None, update: bool) -> int:
    gate = Gate(known, update=update, out=out, all_targets=True, whole=True)
    folder.check(out)
    cards = [files.load(path) for path in paths]
    for path, card in zip(paths, cards, strict=True):
        if names := assemble.superseded(card, cards):
            print(
                f"Note: {path} repeats {', '.join(sorted(names))} with other versions or "
                "settings; the results of the CPU run are used."
            )
    return conclude(history.combine(cards), out, gate)


def _find(card: Scorecard, name: str) -> Result:
    name = next((fault.results[0] for fault in card.faults if fault.id == name), name)
    found = next((result for result in card.results if result.id == name), None)
    if found is None and card.faults:
        raise unknown("fault", name, [fault.id for fault in card.faults][:300])
    if found is None:
        # Only among results that begin alike, since there may be 200,000.
        target, _, rest = name.partition("/")
        start = f"{rest.partition('/')[0]}/"
        failed = [r for r in card.results if r.failed]
        near = [r.id for r in failed if r.key.startswith(start) and r.target.startswith(target)]
        raise unknown("result", name, (near or [r.id for r in failed])[:300])
    return found


def repro(path: Path, name: str, *, as_issue: bool, as_case: bool, trusted: bool) -> None:
    card = files.load(path)
    result = _find(card, name.strip())
    if as_case:
        print(case_file(result), end="")
        return
    target = next(target for target in card.targets if target.name == result.target)
    write = functools.partial(issue, card) if as_issue else script
    print(write(result, target, trusted=trusted), end="")


def diff(old: Path, new: Path) -> int:
    found = comparison.diff(files.load(old), files.load(new))
    print(*verdict(found, in_full=(Change.NEW_FAILURE, Change.WORSE, Change.FIXED)), sep="\n")
    return found.status
