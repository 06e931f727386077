"""The command line. Each command imports what it needs when it runs, which keeps --help quick."""

import gc
import io
import os
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from xcompat import __version__
from xcompat.errors import XcompatError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

Out = Annotated[Path, Option(metavar="DIR", help="Where the scorecard and its reports go.")]
BaselineFile = Annotated[
    Path | None,
    Option(
        metavar="FILE",
        help="Known failures, as a scorecard or a text file. Exit 1 only for a new failure.",
    ),
]
Update = Annotated[
    bool, Option("--update-baseline", help="Write the text baseline, keeping its comments.")
]
Dtypes = Annotated[list[str] | None, Option(metavar="NAME", help="Only this dtype. Repeatable.")]
Functions = Annotated[
    list[str] | None,
    Option("-k", metavar="FUNCTION", help="Only this function, or glob. Repeatable."),
]
ApiVersion = Annotated[str | None, Option(metavar="YYYY.MM", help="Default: the newest.")]
Jobs = Annotated[int | None, Option("--jobs", "-j", metavar="N", help="Default: all cores.")]
Timeout = Annotated[float | None, Option(metavar="SECONDS", help="For one call. Default: 30.")]
Shard = Annotated[str | None, Option(metavar="I/N", help="Run part I of N, from 1.")]
Verbose = Annotated[
    bool, Option("--verbose", "-v", help="Show what workers print, and tracebacks.")
]
_OUT = Path("xcompat-out")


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


@app.command()
def run(
    targets: Annotated[
        list[str] | None,
        Argument(
            metavar="[TARGET]...",
            help="LIBRARY[:DEVICE[:MODE]], such as torch:cuda:inductor. "
            "Default: each installed built-in library, eager, on each device.",
        ),
    ] = None,
    out: Out = _OUT,
    function: Functions = None,
    dtype: Dtypes = None,
    api_version: ApiVersion = None,
    cases: Annotated[Path | None, Option(metavar="DIR", help="Run these cases instead.")] = None,
    add_cases: Annotated[
        list[Path] | None, Option(metavar="DIR", help="Run these cases as well. Repeatable.")
    ] = None,
    jobs: Jobs = None,
    timeout: Timeout = None,
    seed: Annotated[int, Option(metavar="N", help="Seeds the input data.")] = 0,
    deep: Annotated[bool, Option("--deep", help="More input, some of which can hang.")] = False,
    shard: Shard = None,
    minutes: Annotated[
        float | None, Option(metavar="M", help="Stop after this long; --resume goes on.")
    ] = None,
    verbose: Verbose = False,
    in_process: Annotated[
        bool, Option("--in-process", help="Run one target with no worker, for a debugger.")
    ] = False,
    resume: Annotated[bool, Option("--resume", help="Go on with an interrupted run.")] = False,
    baseline: BaselineFile = None,
    update_baseline: Update = False,
) -> None:
    """Run the cases, and write the scorecard and its reports."""
    from xcompat.commands import run as command
    from xcompat.runner.options import Options

    options = Options.parse(
        functions=function,
        dtypes=dtype,
        api_version=api_version,
        cases=cases,
        add_cases=add_cases,
        timeout=timeout,
        seed=seed,
        deep=deep,
        shard=shard,
        jobs=jobs,
        minutes=minutes,
        verbose=verbose,
        in_process=in_process,
    )
    raise typer.Exit(command.run(targets or [], options, out, resume, baseline, update_baseline))


@app.command()
def search(
    targets: Annotated[
        list[str],
        Argument(metavar="TARGET...", help="LIBRARY[:DEVICE[:MODE]], such as torch:cpu:inductor."),
    ],
    out: Out = _OUT,
    minutes: Annotated[
        float | None, Option(metavar="M", help="Stop after this long. Default: 5.")
    ] = None,
    programs: Annotated[
        int | None, Option(metavar="N", help="Make N programs for each target. Repeats exactly.")
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="Another seed gives other programs.")] = 0,
    function: Functions = None,
    dtype: Dtypes = None,
    api_version: ApiVersion = None,
    jobs: Jobs = None,
    timeout: Timeout = None,
    shard: Shard = None,
    verbose: Verbose = False,
    baseline: BaselineFile = None,
    update_baseline: Update = False,
) -> None:
    """Generate calls and programs, and report each fault that they show, shrunk."""
    from xcompat.commands import search as command
    from xcompat.runner.options import Options

    options = Options.parse(
        search=True,
        minutes=minutes,
        programs=programs,
        seed=seed,
        functions=function,
        dtypes=dtype,
        api_version=api_version,
        jobs=jobs,
        timeout=timeout,
        shard=shard,
        verbose=verbose,
    )
    raise typer.Exit(command.search(targets, options, out, baseline, update_baseline))


@app.command("targets")
def list_targets(
    names: Annotated[list[str] | None, Argument(metavar="[TARGET]...", help="Only these.")] = None,
) -> None:
    """List what can run here; for what cannot, why, and how to get it."""
    from xcompat.commands import targets

    raise typer.Exit(targets.show(names or []))


@app.command()
def report(
    scorecards: Annotated[list[Path], Argument(metavar="SCORECARD...")],
    out: Out = _OUT,
    baseline: BaselineFile = None,
    update_baseline: Update = False,
) -> None:
    """Merge scorecards from shards and machines, and write the reports."""
    from xcompat.commands import scorecards as command

    raise typer.Exit(command.report(scorecards, out, baseline, update_baseline))


@app.command()
def repro(
    scorecard: Annotated[Path, Argument(metavar="SCORECARD")],
    result_id: Annotated[str, Argument(metavar="ID")],
    issue: Annotated[bool, Option("--issue", help="Print a bug report around it.")] = False,
    case: Annotated[bool, Option("--case", help="Print a case file in its place.")] = False,
    trust: Annotated[
        bool, Option("--trust", help="Admit a call beyond the standard's names.")
    ] = False,
) -> None:
    """Print a stand-alone script that exits 1 while a fault is there."""
    from xcompat.commands import scorecards as command

    if issue and case:
        raise XcompatError("choose one of --issue and --case")
    command.repro(scorecard, result_id, as_issue=issue, as_case=case, trusted=trust)


@app.command()
def diff(
    old: Annotated[Path, Argument(metavar="OLD")], new: Annotated[Path, Argument(metavar="NEW")]
) -> None:
    """Show what was fixed, what broke, and what changed in the environment."""
    from xcompat.commands import scorecards as command

    raise typer.Exit(command.diff(old, new))


@app.command()
def advise(
    source: Annotated[
        str,
        Argument(
            metavar="PATH_OR_PACKAGE",
            help="Source code, an installed package, or a file from pytest --xcompat-record.",
        ),
    ],
    scorecard: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Default: the published ones. Repeatable.")
    ] = None,
    dtype: Dtypes = None,
    device: Annotated[list[str] | None, Option(metavar="NAME", help="Only this device.")] = None,
    target: Annotated[
        list[str] | None, Option(metavar="NAME", help="Only this target, with every failure.")
    ] = None,
    require: Annotated[
        list[str] | None,
        Option(metavar="TARGET", help="Exit 1 if a must failure of this target touches the code."),
    ] = None,
    json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    markdown: Annotated[bool, Option("--markdown", help="Print Markdown.")] = False,
) -> None:
    """Say which backends suit some code, and which failures touch which line."""
    from xcompat.commands import advise as command

    if json and markdown:
        raise XcompatError("choose one of --json and --markdown")
    wanted = command.Wanted(dtype or [], device or [], target or [], require or [])
    form = "json" if json else "markdown" if markdown else "terminal"
    raise typer.Exit(command.advise(source, scorecard or [], wanted, form))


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
