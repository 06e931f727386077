"""`xcompat search`."""

import sys
from pathlib import Path

from xcompat.commands.gate import Gate
from xcompat.commands.progress import progress
from xcompat.commands.scorecards import conclude, name_refused
from xcompat.reports import faults, folder, formatting
from xcompat.runner import search_session
from xcompat.runner.options import Options, items
from xcompat.scorecard.model import Fault, Result
from xcompat.targets import parse_target


def _announce(fault: Fault, result: Result) -> None:
    print(f"Found {formatting.printable(faults.headline(fault))}", file=sys.stderr)


def search(names: list[str], options: Options, out: Path, known: Path | None, update: bool) -> int:
    targets = [parse_target(name) for name in items(names, "target")]
    gate = Gate(known, update=update, out=out, all_targets=False, whole=False)
    folder.check(out)
    for error in options.unknown_skips([]):  # A run, with the same settings, knows more functions.
        print(formatting.printable(f"Note: {error}"), file=sys.stderr)
    with progress() as show:

        def on_progress(share: float, programs: int, found: int) -> None:
            counts = (
                f"{formatting.plural(programs, 'program')}, {formatting.plural(found, 'fault')}"
            )
            show(min(int(100 * share), 100), 100, counts)

        listener = search_session.Listener(_announce, on_progress)
        card, interrupted = search_session.search(
            targets, options, known=gate.known_faults, listener=listener
        )
    status = conclude(card, out, gate)
    if interrupted:
        print("xcompat: interrupted; the faults found so far are written", file=sys.stderr)
        return 130
    idle = [t.name for t in card.targets if t.runs and not t.runs[0].programs]
    for name in idle:
        print(f"xcompat: no program of {name} was judged", file=sys.stderr)
    refused = name_refused(card)
    return status or (2 if refused or idle or card.problems else 0)
