"""The HTML scorecard: one file, with its data, style and script inside."""

import base64
import contextlib
import hashlib
import re
from collections.abc import Hashable
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from xcompat.reports import formatting
from xcompat.reports.repro.issue import expectation
from xcompat.reports.repro.safety import Unsafe
from xcompat.reports.repro.script import PREAMBLE, Scripts
from xcompat.scorecard.causes import causes, workaround
from xcompat.scorecard.model import LEVELS, Result, Scorecard, Target
from xcompat.standard.dtypes import ALL
from xcompat.standard.names import link, section_of
from xcompat.targets import TargetName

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


class _Column(NamedTuple):
    """What the page knows of one target, by row."""

    target: Target
    name: TargetName
    letters: dict[int, str]
    details: dict[int, list[int]]
    accuracy: dict[int, list[Any]]
    causes: list[list[Any]]


def _target(card: Scorecard, column: _Column, rows: int) -> dict[str, Any]:
    target = column.target
    return {
        "letters": "".join([column.letters.get(row, ".") for row in range(rows)]),
        "details": column.details,
        "accuracy": column.accuracy,
        "causes": column.causes,
        "name": target.name,
        "library": formatting.library(target),
        "figures": [formatting.percent(target, level) for level in LEVELS],
        "must": target.scores.get("must"),
        "partial": target.partial,
        "unavailable": target.unavailable,
        "citation": "" if target.unavailable else formatting.citation(card, target),
    }


def _failure(result: Result, column: _Column, texts: _Table, scripts: Scripts) -> list[int]:
    """Reason, expected, got, workaround, input, then the pieces of the reproducer."""
    example, pieces = result.example, []
    with contextlib.suppress(Unsafe):
        pieces = scripts.pieces(result, column.name, column.target.module) if example else []
    got = example.got if example and example.got else result.reason
    inputs = pieces[-2] if pieces and example and example.inputs else ""
    row = (result.reason, expectation(result), got, workaround(result), inputs, *pieces)
    return [texts[text] for text in row]


def data(card: Scorecard) -> dict[str, Any]:
    """The scorecard by columns: a row for each check, and for each target a letter per row."""
    texts, rows, scripts = _Table(), _Table(), Scripts()
    checks: list[list[int]] = []
    columns = {
        target.name: _Column(target, target.parts, {}, {}, {}, []) for target in card.targets
    }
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
        columns[cause.target].causes.append([cause.level, cause.headline, members])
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
