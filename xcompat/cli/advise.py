"""The arguments of `advise`."""

import gc
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from xcompat.cli.options import Update
from xcompat.errors import XcompatError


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
    dtype: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="The data's dtype. Repeatable. Default: float32 or float64."),
    ] = None,
    device: Annotated[list[str] | None, Option(metavar="NAME", help="Only this device.")] = None,
    target: Annotated[
        list[str] | None, Option(metavar="NAME", help="Only this target, with every line.")
    ] = None,
    require: Annotated[
        list[str] | None,
        Option(metavar="TARGET", help="Exit 1 if a line is certain to fail on this target."),
    ] = None,
    baseline: Annotated[
        Path | None, Option(metavar="FILE", help="Lines known to fail. Exit 1 only for a new one.")
    ] = None,
    update_baseline: Update = False,
    functions: Annotated[
        bool, Option("--functions", help="Say where each of the code's functions works.")
    ] = False,
    everything: Annotated[
        bool, Option("--all", help="List every warning, also those that need unusual input.")
    ] = False,
    json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    markdown: Annotated[bool, Option("--markdown", help="Print Markdown.")] = False,
) -> None:
    """Say which backends suit some code, and which failures touch which line."""
    from xcompat.commands import advise as command

    if json and markdown:
        raise XcompatError("choose one of --json and --markdown")
    wanted = command.Wanted(
        dtypes=dtype or [],
        devices=device or [],
        targets=target or [],
        required=require or [],
        everything=everything,
        functions=functions,
        baseline=baseline,
        update_baseline=update_baseline,
    )
    form = "json" if json else "markdown" if markdown else "terminal"
    status = command.advise(source, scorecard or [], wanted, form)
    gc.freeze()  # Or Python would go through every syntax tree as it exits.
    raise typer.Exit(status)
