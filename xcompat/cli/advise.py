"""The arguments of `advise`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from xcompat.cli.options import (
    Dtypes,
)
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
