"""The arguments of `run`, `search` and `targets`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from xcompat.cli.options import (
    OUT,
    ApiVersion,
    BaselineFile,
    Dtypes,
    Functions,
    Isolated,
    Jobs,
    Out,
    Shard,
    Skips,
    SkipsFiles,
    Timeout,
    Update,
    Verbose,
)


def run(
    targets: Annotated[
        list[str] | None,
        Argument(
            metavar="[TARGET]...",
            help="LIBRARY[:DEVICE[:MODE]], such as torch:cuda:inductor. "
            "Default: each installed built-in library, eager, on each device.",
        ),
    ] = None,
    out: Out = OUT,
    function: Functions = None,
    dtype: Dtypes = None,
    skip: Skips = None,
    skips_file: SkipsFiles = None,
    api_version: ApiVersion = None,
    cases: Annotated[Path | None, Option(metavar="DIR", help="Run these cases instead.")] = None,
    add_cases: Annotated[
        list[Path] | None, Option(metavar="DIR", help="Run these cases as well. Repeatable.")
    ] = None,
    jobs: Jobs = None,
    timeout: Timeout = None,
    seed: Annotated[int, Option(metavar="N", help="Seeds the input data.")] = 0,
    deep: Annotated[
        bool, Option("--deep/--no-deep", help="More input, some of which can hang.")
    ] = False,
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
    isolated: Isolated = False,
) -> None:
    """Run the cases, and write the scorecard and its reports."""
    from xcompat.commands import run as command
    from xcompat.runner.options import Options

    options = Options.parse(
        functions=function,
        dtypes=dtype,
        skip=skip,
        skips_file=skips_file,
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


def search(
    targets: Annotated[
        list[str],
        Argument(metavar="TARGET...", help="LIBRARY[:DEVICE[:MODE]], such as torch:cpu:inductor."),
    ],
    out: Out = OUT,
    minutes: Annotated[
        float | None, Option(metavar="M", help="Stop after this long. Default: 5.")
    ] = None,
    programs: Annotated[
        int | None, Option(metavar="N", help="Make N programs for each target. Repeats exactly.")
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="Another seed gives other programs.")] = 0,
    function: Functions = None,
    dtype: Dtypes = None,
    skip: Skips = None,
    skips_file: SkipsFiles = None,
    api_version: ApiVersion = None,
    jobs: Jobs = None,
    timeout: Timeout = None,
    shard: Shard = None,
    verbose: Verbose = False,
    baseline: BaselineFile = None,
    update_baseline: Update = False,
    isolated: Isolated = False,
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
        skip=skip,
        skips_file=skips_file,
        api_version=api_version,
        jobs=jobs,
        timeout=timeout,
        shard=shard,
        verbose=verbose,
    )
    raise typer.Exit(command.search(targets, options, out, baseline, update_baseline))


def list_targets(
    names: Annotated[list[str] | None, Argument(metavar="[TARGET]...", help="Only these.")] = None,
) -> None:
    """List what can run here; for what cannot, why, and how to get it."""
    from xcompat.commands import targets

    raise typer.Exit(targets.show(names or []))
