"""`xcompat run`."""

import sys
from pathlib import Path

from xcompat.commands.gate import Gate
from xcompat.commands.progress import progress
from xcompat.commands.scorecards import conclude, name_refused
from xcompat.reports import folder, formatting
from xcompat.runner import journal, session
from xcompat.runner.options import Options, items
from xcompat.scorecard.coverage import coverages
from xcompat.scorecard.exclusions import exclusions
from xcompat.scorecard.model import FIGURES, Scorecard, Target
from xcompat.targets import BUILT_IN, TargetName, parse_target


def _say_where(locations: dict[TargetName, str]) -> None:
    """Name the copy that was tested, for a library that is not built in or not installed."""
    places = {
        target.library: place
        for target, place in locations.items()
        if place and (target.family not in BUILT_IN or "site-packages" not in place)
    }
    for library, place in places.items():
        print(formatting.printable(f"Tested {library} from {place}"))


def _say_finished(target: Target) -> None:
    figures = (f"{name} {formatting.percent(target, name)}" for name in FIGURES)
    row = f"Finished {target.name} {target.release[0]}: {', '.join(figures)}"
    print(formatting.printable(row), file=sys.stderr)


def _say_unused(card: Scorecard) -> None:
    """Name each pattern of results to leave out that is of no use, since it may be a typo."""
    for target, coverage in coverages(card).items():
        skipped = [r for r in card.results if r.target == target and r.skip == "excluded"]
        [run] = next(t.runs for t in card.targets if t.name == target)
        for pattern in exclusions(*run.skips).results:
            _, function, dtypes, _ = pattern.split("/")
            matches = exclusions(pattern).of_result
            used = any(matches(target, r.function, r.dtypes, r.topic) for r in skipped)
            if not used and coverage.includes(function, tuple(dtypes.split("+"))):
                print(f"Note: --skip {pattern} matches no result of {target}")


def run(
    names: list[str],
    options: Options,
    out: Path,
    resume: bool,
    known: Path | None,
    update: bool,
) -> int:
    targets = [parse_target(name) for name in items(names)]
    gate = Gate(known, update=update, out=out, all_targets=not targets, whole=False)
    folder.check(out)
    try:
        with progress() as show:
            card, finished, locations = session.run(
                targets,
                options,
                journal_in=out,
                resume=resume,
                on_progress=show,
                on_target=_say_finished,
            )
    except KeyboardInterrupt:
        print("xcompat: interrupted; the same command with --resume goes on", file=sys.stderr)
        return 130
    _say_where(locations)
    _say_unused(card)
    status = conclude(card, out, gate)
    if finished:
        journal.discard(out)
    else:
        print("xcompat: time is up; the same command with --resume goes on", file=sys.stderr)
    refused = name_refused(card)
    return status or (2 if refused or card.problems else 0)
