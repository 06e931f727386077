"""`xcompat check`."""

import sys
from pathlib import Path

from xcompat.commands.gate import Gate
from xcompat.commands.progress import progress
from xcompat.commands.scorecards import conclude, name_refused
from xcompat.reports import folder, formatting
from xcompat.runner.checking import session
from xcompat.runner.options import Options, items
from xcompat.scorecard.model import Scorecard
from xcompat.targets import TargetName, parse_target


def _required(card: Scorecard, target: TargetName) -> int:
    """Print whether everything works on a target, and return the exit status."""
    results = [result for result in card.results if result.target == str(target)]
    failing = {r.function: None for r in results if r.failed or r.skip == "unsupported"}
    if failing:
        print(formatting.printable(f"Required {target} fails: {', '.join(failing)}"))
        return 1
    passing = {result.function for result in results if result.status == "pass"}
    unchecked = {r.function: None for r in results if r.unjudged or r.function not in passing}
    if unchecked or not results:
        text = (
            f"xcompat: required {target} was not checked for {', '.join(unchecked) or 'anything'}"
        )
        print(formatting.printable(text), file=sys.stderr)
        return 2
    print(f"Required {target} works.")
    return 0


def check(
    file: Path, names: list[str], require: list[str], options: Options, out: Path, gate: Gate
) -> int:
    targets, required = ([*map(parse_target, items(given, "target"))] for given in (names, require))
    folder.check(out)
    with progress() as show:
        card = session.check(file, targets, options, also=required, on_progress=show)
    statuses = [conclude(card, out, gate), *(_required(card, target) for target in required)]
    if name_refused(card) or card.problems:
        statuses.append(2)
    return 1 if 1 in statuses else max(statuses)
