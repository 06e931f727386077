"""The command line. Each command imports what it needs when it runs, which keeps --help quick."""

import gc
import io
import os
import signal
import sys
from typing import Annotated

import typer
from typer import Option

from xcompat import __version__
from xcompat.cli import advise, check, running, scorecards
from xcompat.errors import XcompatError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

app.command()(running.run)
app.command()(running.search)
app.command("targets")(running.list_targets)
app.command()(scorecards.report)
app.command()(scorecards.repro)
app.command()(scorecards.diff)
app.command()(check.check)
app.command()(advise.advise)


def _version(asked: bool) -> None:
    if asked:
        print(f"xcompat {__version__}")
        raise typer.Exit


@app.callback()
def _top(
    version: Annotated[
        bool, Option("--version", callback=_version, help="Show the version.")
    ] = False,
) -> None:
    """Check array libraries against the Python Array API standard.

    Exit status: 0 done, whatever the scores; 1 a regression; 2 a wrong call, a bad file or a target
    that cannot run.
    """


def _explained(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return (
            f"{error.strerror}: {os.fspath(error.filename)}" if error.filename else error.strerror
        )
    if isinstance(error, MemoryError):
        return "out of memory"
    if isinstance(error, XcompatError | OSError):
        return str(error)
    import traceback

    traceback.print_exception(error)
    return f"error in xcompat: {type(error).__name__}: {error}"


def main() -> None:
    gc.disable()  # A command makes up to a million objects, and keeps nearly all until it exits.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    try:
        app(prog_name="xcompat")
    except Exception as error:  # Python would exit with 1, which here means a regression.
        from xcompat.reports.formatting import printable

        print(f"xcompat: {printable(_explained(error))}", file=sys.stderr)
        sys.exit(2)
    finally:
        gc.freeze()  # Python would collect once more as it exits.
