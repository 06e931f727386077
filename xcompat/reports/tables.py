"""Tables for a terminal and in Markdown, whose cells may hold outside text."""

import re
from collections.abc import Iterable, Sequence

from xcompat.reports import formatting

#: Text that means the same between backticks, in a table too.
_SAFE_AS_CODE = re.compile(r"[\w.:/+-]+", re.ASCII).fullmatch


class Code(str):
    """A name or an id, which Markdown shows as code so that it can be copied from the source."""


def table(rows: Sequence[Sequence[str]], right: Iterable[int] = ()) -> list[str]:
    rows = [[formatting.printable(cell) for cell in row] for row in rows]
    widths, right = [max(map(len, column)) for column in zip(*rows, strict=True)], set(right)
    return [
        "  ".join(
            cell.rjust(width) if i in right else cell.ljust(width)
            for i, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    ]


def markdown_cell(text: str) -> str:
    is_code = isinstance(text, Code) and _SAFE_AS_CODE(text)
    return f"`{text}`" if is_code else formatting.markdown(text)


def markdown_table(rows: Sequence[Sequence[str]], right: range = range(0)) -> list[str]:
    rule = ["---:" if i in right else "---" for i in range(len(rows[0]))]
    head, *body = (list(map(markdown_cell, row)) for row in rows)
    return [f"| {' | '.join(row)} |" for row in (head, rule, *body)]


def folded_table(rows: Sequence[Sequence[str]], shown: int, right: range = range(0)) -> list[str]:
    """A Markdown table of which only the first rows are open."""
    head, *body = rows
    lines = markdown_table([head, *body[:shown]], right)
    if rest := body[shown:]:
        lines += ["", f"<details><summary>{len(rest):,} more</summary>", ""]
        lines += [*markdown_table([head, *rest], right), "", "</details>"]
    return lines
