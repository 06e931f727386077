"""The options that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Context, Option

from xcompat.cli.settings import read_settings


def _use_settings(context: Context, isolated: bool) -> bool:
    if not isolated:
        context.default_map = read_settings(context.command.name or "")
    return isolated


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
Skips = Annotated[
    list[str] | None,
    Option(
        metavar="WHAT",
        help="Never call this dtype, function, extension or result's id. Repeatable.",
    ),
]
SkipsFiles = Annotated[
    list[Path] | None, Option(metavar="FILE", help="What to skip, one to a line. Repeatable.")
]
Isolated = Annotated[
    bool,
    Option(
        "--isolated",
        is_eager=True,
        callback=_use_settings,
        help="Ignore [tool.xcompat] in pyproject.toml.",
    ),
]
ApiVersion = Annotated[str | None, Option(metavar="YYYY.MM", help="Default: the newest.")]
Jobs = Annotated[int | None, Option("--jobs", "-j", metavar="N", help="Default: all cores.")]
Timeout = Annotated[float | None, Option(metavar="SECONDS", help="For one call. Default: 30.")]
Shard = Annotated[str | None, Option(metavar="I/N", help="Run part I of N, from 1.")]
Verbose = Annotated[
    bool, Option("--verbose", "-v", help="Show what workers print, and tracebacks.")
]
OUT = Path("xcompat-out")
