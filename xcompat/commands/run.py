"""`xcompat run`."""

import contextlib
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from xcompat.commands.gate import Gate
from xcompat.commands.scorecards import conclude
from xcompat.reports import folder, formatting
from xcompat.runner import journal, session
from xcompat.runner.options import Options, items
from xcompat.targets import BUILT_IN, TargetName, parse_target

#: Seconds between lines of progress in a log, where there can be no bar.
_LOG_EVERY = 30


@contextlib.contextmanager
def _progress() -> Iterator[session.OnProgress]:
    if not sys.stderr.isatty():
        due = time.monotonic() + _LOG_EVERY

        def log(done: int, total: int, name: str) -> None:
            nonlocal due
            if time.monotonic() > due:
                due = time.monotonic() + _LOG_EVERY
                print(f"{done}/{total} {name}", file=sys.stderr)

        yield log
        return
    from rich import progress
    from rich.console import Console

    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeElapsedColumn())
    label = progress.TextColumn("{task.description}", markup=False)
    with progress.Progress(*columns, label, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("starting", total=None)
        yield lambda done, total, name: bar.update(
            task, completed=done, total=total, description=name
        )


def _say_where(locations: dict[TargetName, str]) -> None:
    """Name the copy that was tested, for a library that is not built in or not installed."""
    places = {
        target.library: place
        for target, place in locations.items()
        if place and (target.family not in BUILT_IN or "site-packages" not in place)
    }
    for library, place in places.items():
        print(formatting.printable(f"Tested {library} from {place}"))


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
        with _progress() as show:
            card, finished, locations = session.run(
                targets, options, journal_in=out, resume=resume, on_progress=show
            )
    except KeyboardInterrupt:
        print("xcompat: interrupted; the same command with --resume goes on", file=sys.stderr)
        return 130
    _say_where(locations)
    status = conclude(card, out, gate)
    if finished:
        journal.discard(out)
    else:
        print("xcompat: time is up; the same command with --resume goes on", file=sys.stderr)
    refused = [target for target in card.targets if target.unavailable]
    for target in refused:
        print(f"xcompat: {target.name} cannot run: {target.unavailable}", file=sys.stderr)
    return status or (2 if refused or card.problems else 0)
