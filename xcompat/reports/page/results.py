"""The status of every result, as a grid: a row for each check and a column for each target."""

from collections.abc import Hashable, Iterable, Iterator

from xcompat.reports.analysis import Analysis
from xcompat.scorecard.model import Fault, Result, Scorecard

#: data.js has the same letters.
_LETTERS = {
    "pass": "p", "wrong": "w", "inaccurate": "i", "error": "e", "missing": "m", "crash": "c",
    "timeout": "t",
}  # fmt: skip
_NOT_RUN = "."


class Numbering(dict[Hashable, int]):
    """Numbers each distinct value, so that it is stored once."""

    def __missing__(self, value: Hashable) -> int:
        self[value] = len(self)
        return len(self) - 1


class Grid:
    """``checks`` has one result of each row, and ``columns`` each target's results by row."""

    def __init__(self, analysis: Analysis) -> None:
        self._rows = Numbering()
        self.checks: list[Result] = []
        self.columns: dict[str, dict[int, Result]] = {}
        for target, results in analysis.results.items():
            rows = map(self._rows.__getitem__, analysis.keys[target])
            column = self.columns[target] = dict(zip(rows, results, strict=True))
            self.checks += [column[row] for row in range(len(self.checks), len(self._rows))]

    def rows_of(self, ids: Iterable[str]) -> Iterator[int]:
        rows = (self._rows.get(name.partition("/")[2]) for name in ids)
        return (row for row in rows if row is not None)

    def results_of(self, fault: Fault) -> Iterator[Result]:
        column = self.columns[fault.target]
        return (column[row] for row in self.rows_of(fault.results) if row in column)


def _skip_letter(result: Result) -> str:
    if result.unjudged:
        return "j"
    if result.skip == "unsupported":
        return "a" if result.lacks else "u"
    return "s"


def _letters(column: dict[int, Result], rows: int) -> str:
    letters = [_NOT_RUN] * rows
    for row, result in column.items():
        letters[row] = _LETTERS.get(result.status) or _skip_letter(result)
    return "".join(letters)


def _accuracy(column: dict[int, Result]) -> dict[int, tuple[object, ...]]:
    return {
        row: (a.max_ulp, a.mean_ulp, a.count, a.coverage == "exhaustive", a.worst_input)
        for row, result in column.items()
        if (a := result.accuracy)
    }


def results(card: Scorecard, grid: Grid) -> dict[str, object]:
    """What data.js unpacks. Lists by target or by fault are in the scorecard's order."""
    words = Numbering()
    checks = [
        (check.key, words[check.function], words[check.dtypes], words[check.level])
        for check in grid.checks
    ]
    return {
        "checks": checks,
        "words": list(words),
        "letters": [_letters(column, len(checks)) for column in grid.columns.values()],
        "accuracy": [_accuracy(column) for column in grid.columns.values()],
        "faultRows": [list(grid.rows_of(fault.results)) for fault in card.faults],
        "findings": [
            (
                finding.kind,
                finding.targets,
                list(grid.rows_of(finding.results)),
                finding.float32_fix,
            )
            for finding in card.findings
        ],
    }
