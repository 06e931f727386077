"""The arguments of `check`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from xcompat.cli.options import OUT, BaselineFile, Functions, Jobs, Out, Timeout, Update, Verbose


def check(
    file: Annotated[
        Path, Argument(metavar="FILE", help="A Python file with functions marked @example(...).")
    ],
    targets: Annotated[
        list[str] | None,
        Argument(
            metavar="[TARGET]...",
            help="LIBRARY[:DEVICE[:MODE]], such as jax:cpu:jit. "
            "Default: each installed built-in library, eager, on each device.",
        ),
    ] = None,
    out: Out = OUT,
    function: Functions = None,
    dtype: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Convert the examples' data to this dtype. Repeatable."),
    ] = None,
    require: Annotated[
        list[str] | None,
        Option(metavar="TARGET", help="Exit 1 unless everything works on this target. Repeatable."),
    ] = None,
    baseline: BaselineFile = None,
    update_baseline: Update = False,
    jobs: Jobs = None,
    timeout: Timeout = None,
    verbose: Verbose = False,
) -> None:
    """Run your own functions on each backend, and say why any of them fails."""
    from xcompat.commands import check as command
    from xcompat.commands.gate import Gate
    from xcompat.runner.options import Options

    options = Options.parse(
        functions=function, dtypes=dtype, jobs=jobs, timeout=timeout, verbose=verbose
    )
    gate = Gate(baseline, update=update_baseline, out=out, all_targets=not targets, whole=False)
    raise typer.Exit(command.check(file, targets or [], require or [], options, out, gate))
