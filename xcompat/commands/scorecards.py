"""`report`, `repro` and `diff`, and the ending that `run` shares with `report`."""

import shlex
import shutil
import sys
from pathlib import Path

from xcompat.commands.gate import Gate
from xcompat.commands.memory import keep_until_exit
from xcompat.errors import XcompatError
from xcompat.reports import checks, folder, formatting, terminal
from xcompat.reports import diff as diff_report
from xcompat.reports.analysis import Analysis
from xcompat.reports.repro import lookup
from xcompat.reports.repro.case import case_file
from xcompat.reports.repro.issue import issue
from xcompat.scorecard import assemble, files, history
from xcompat.scorecard.gates import comparison
from xcompat.scorecard.model import Scorecard
from xcompat.scorecard.progress import progress


def conclude(card: Scorecard, out: Path, gate: Gate) -> int:
    """Write the reports, print the summary, and return the gate's exit status."""
    analysis = Analysis(card)
    keep_until_exit(analysis)
    folder.write(analysis, out)
    print(*terminal.scorecard(analysis, shutil.get_terminal_size((120, 24)).columns), sep="\n")
    print(f"\nEvery fault and result: {out / 'index.html'}")
    if card.faults and not (card.suite.search or card.suite.check):
        print(f"A bug report: xcompat repro {shlex.quote(str(out))} ID --issue")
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


def repro(path: Path, name: str, *, as_issue: bool, as_case: bool, trusted: bool) -> None:
    card = files.load(path)
    keep_until_exit(card)
    subject = lookup.find(card, name)
    if card.suite.check and subject.result.failed and not subject.result.example:
        raise XcompatError(checks.no_reproducer(subject.result, subject.target))
    if as_case:
        print(case_file(subject.result), end="")
    elif as_issue:
        print(issue(card, subject, trusted=trusted), end="")
    else:
        print(subject.script(trusted=trusted), end="")


def diff(old: Path, new: Path, *, as_markdown: bool, as_json: bool) -> int:
    before, after = files.load(old), files.load(new)
    keep_until_exit(before, after)
    found = comparison.diff(before, after)
    targets = progress(before, after)
    if as_json:
        print(diff_report.as_json(targets, found))
    elif as_markdown:
        print(diff_report.markdown(targets, found))
    else:
        print(*diff_report.terminal(targets, found), sep="\n")
    return found.status
