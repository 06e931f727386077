"""The arguments of `report`, `repro` and `diff`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from xcompat.cli.options import (
    OUT,
    BaselineFile,
    Out,
    Update,
)
from xcompat.errors import XcompatError


def report(
    scorecards: Annotated[list[Path], Argument(metavar="SCORECARD...")],
    out: Out = OUT,
    baseline: BaselineFile = None,
    update_baseline: Update = False,
) -> None:
    """Merge scorecards from shards, machines and versions, and write the reports."""
    from xcompat.commands import scorecards as command

    raise typer.Exit(command.report(scorecards, out, baseline, update_baseline))


def repro(
    scorecard: Annotated[Path, Argument(metavar="SCORECARD")],
    result_id: Annotated[str, Argument(metavar="ID", help="Of a fault or a result.")],
    issue: Annotated[bool, Option("--issue", help="Print a bug report for its owner.")] = False,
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


def diff(
    old: Annotated[Path, Argument(metavar="OLD")],
    new: Annotated[Path, Argument(metavar="NEW")],
    markdown: Annotated[bool, Option("--markdown", help="Print Markdown.")] = False,
    json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """Show the change in score, the faults fixed and new, and what changed in the environment."""
    from xcompat.commands import scorecards as command

    if markdown and json:
        raise XcompatError("choose one of --markdown and --json")
    raise typer.Exit(command.diff(old, new, as_markdown=markdown, as_json=json))
