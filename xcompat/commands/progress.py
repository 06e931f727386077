"""A progress bar in a terminal, or a line now and then in a log."""

import contextlib
import sys
import time
from collections.abc import Iterator

from xcompat.runner import session

#: Seconds between lines of progress in a log, where there can be no bar.
_LOG_EVERY = 30


@contextlib.contextmanager
def progress() -> Iterator[session.OnProgress]:
    if not sys.stderr.isatty():
        due = time.monotonic() + _LOG_EVERY

        def log(done: int, total: int, name: str) -> None:
            nonlocal due
            if time.monotonic() > due:
                due = time.monotonic() + _LOG_EVERY
                print(f"{done}/{total} {name}", file=sys.stderr)

        yield log
        return
    import rich.progress
    from rich.console import Console

    columns = (
        rich.progress.BarColumn(),
        rich.progress.MofNCompleteColumn(),
        rich.progress.TimeElapsedColumn(),
    )
    label = rich.progress.TextColumn("{task.description}", markup=False)
    with rich.progress.Progress(
        *columns, label, console=Console(stderr=True), transient=True
    ) as bar:
        task = bar.add_task("starting", total=None)
        yield lambda done, total, name: bar.update(
            task, completed=done, total=total, description=name
        )
