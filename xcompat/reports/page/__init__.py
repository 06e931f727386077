"""The HTML scorecard: one file, with its data, style and script inside."""

import base64
import contextlib
import hashlib
import re
from collections.abc import Hashable
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from xcompat.reports import formatting, terminal
from xcompat.reports.repro.issue import expectation
from xcompat.reports.repro.safety import Unsafe
from xcompat.reports.repro.script import PREAMBLE, Pieces, Scripts
from xcompat.scorecard.causes import causes, workaround
from xcompat.scorecard.model import Result, Scorecard, Target
from xcompat.standard.dtypes import ALL
from xcompat.standard.names import link, section_of

_SCRIPTS = ("data.js", "dom.js", "overview.js", "matrix.js", "detail.js", "main.js")
_LETTERS = {
    "pass": "p", "wrong": "w", "inaccurate": "i", "error": "e", "missing": "m", "crash": "c",
    "timeout": "t", "skipped": "s",
}  # fmt: skip


class _Table(dict[Hashable, int]):
    """Numbers each distinct value, so that it is stored once."""

    def __missing__(self, value: Hashable) -> int:
        self[value] = len(self)
        return len(self) - 1


@dataclass
class _Column:
    """What the page knows of one target, by row. data.js and detail.js unpack the lists."""

    target: Target
    letters: dict[int, str] = field(default_factory=dict)
    details: dict[int, list[int]] = field(default_factory=dict)
    accuracy: dict[int, list[object]] = field(default_factory=dict)
    causes: list[list[object]] = field(default_factory=list)
    newer_standard: list[int] = field(default_factory=list)


def _target(card: Scorecard, column: _Column, rows: int) -> dict[str, object]:
    target = column.target
    return {
        "letters": "".join([column.letters.get(row, ".") for row in range(rows)]),
        "details": column.details,
        "accuracy": column.accuracy,
        "causes": column.causes,
        "name": target.name,
        "library": formatting.library(target),
        "tested": formatting.tested(target),
        "claims": formatting.claim(target),
        "figures": formatting.figures(target),
        "must": target.scores.get("must"),
        "notes": formatting.notes(target),
        "newerStandard": column.newer_standard,
        "unavailable": target.unavailable,
        "citation": "" if target.unavailable else formatting.citation(card, target),
    }


def _failure(result: Result, column: _Column, texts: _Table, scripts: Scripts) -> list[int]:
    """Reason, expected, got, workaround, input, then the pieces of the reproducer."""
    example, pieces = result.example, Pieces("", "", "", "")
    if example:
        with contextlib.suppress(Unsafe):
            pieces = scripts.pieces(result, column.target)
    got = example.got if example and example.got else result.reason
    row = [result.reason, expectation(result), got, workaround(result), pieces.inputs]
    row += filter(None, pieces)
    return [texts[text] for text in row]


def data(card: Scorecard) -> dict[str, object]:
    """The scorecard by columns: a row for each check, and for each target a letter per row."""
    texts, rows, scripts = _Table(), _Table(), Scripts()
    checks: list[list[int]] = []
    columns = {target.name: _Column(target) for target in card.targets}
    for result in card.results:
        column, row = columns[result.target], rows[result.key]
        if row == len(checks):
            page = link(result.function, result.section, card.suite.api_version) or ""
            cells = (result.function, "+".join(result.dtypes), result.topic, result.level, page)
            checks.append([texts[cell] for cell in (*cells, section_of(result.function))])
        column.letters[row] = _LETTERS[result.status]
        if result.status == "skipped":
            column.details[row] = [texts[result.reason]]
        elif result.status != "pass":
            column.details[row] = _failure(result, column, texts, scripts)
        if result.newer_standard:
            column.newer_standard.append(row)
        if a := result.accuracy:
            column.accuracy[row] = [
                a.max_ulp,
                a.mean_ulp,
                texts[a.worst_input],
                a.count,
                a.coverage[0],
            ]
    for cause in causes(card.results):
        members = [rows[result.key] for result in cause.results]
        columns[cause.target].causes.append([cause.level, terminal.headline(cause), members])
    return {
        "suite": formatting.suite(card),
        "preamble": PREAMBLE,
        "dtypes": ALL,
        "problems": card.problems,
        "targets": [_target(card, column, len(checks)) for column in columns.values()],
        "checks": checks,
        "findings": [
            [f.kind, f.summary or f.function, f.targets, f.results[:1], f.float32_fix]
            for f in card.findings
        ],
        "texts": list(texts),
    }


def render(card: Scorecard) -> str:
    here = Path(__file__).parent
    script = "".join((here / name).read_text("utf-8") for name in _SCRIPTS)
    parts = {
        "mark": formatting.MARK,
        "style": (here / "style.css").read_text("utf-8"),
        "script": script,
        "hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        # With no "<" in it, the data cannot end its element.
        "data": msgspec.json.encode(data(card)).decode().replace("<", "\\u003c"),
    }
    return re.sub(r"\{\{(\w+)\}\}", lambda m: parts[m[1]], (here / "index.html").read_text("utf-8"))
