"""The scorecard as Markdown, badges, JUnit XML and CSV."""

import csv
import functools
import html
import io
import re
from collections import Counter, defaultdict

from xcompat.reports import faults, formatting, terminal
from xcompat.scorecard.model import FIGURES, Result, Scorecard, Target

CSV_COLUMNS = (
    "id,target,function,dtypes,topic,level,status,cause,reason,"
    "max_ulp,mean_ulp,ulp_coverage,worst_input"
)
_PLAIN = re.compile(r"[A-Za-z_][A-Za-z0-9_.:/+-]*").fullmatch
_FINDINGS, _CAUSES = 15, 30


def markdown_table(rows: list[list[str]], right: range = range(0)) -> list[str]:
    rule = ["---:" if i in right else "---" for i in range(len(rows[0]))]
    head, *body = ([formatting.markdown(cell) for cell in row] for row in rows)
    return [f"| {' | '.join(row)} |" for row in (head, rule, *body)]


def score_table(targets: list[Target]) -> list[str]:
    rows = [["Target", "Library", "Claims", *FIGURES, "Note"]]
    for target in targets:
        about = [target.name, formatting.tested(target), formatting.claim(target)]
        rows.append([*about, *formatting.figures(target), "; ".join(formatting.notes(target))])
    if not any(row[-1] for row in rows[1:]):
        rows = [row[:-1] for row in rows]
    return markdown_table(rows, right=range(3, 3 + len(FIGURES)))


def markdown(card: Scorecard) -> str:
    if card.suite.search:
        head = [f"<!-- {formatting.MARK} -->", "## Faults found by search", ""]
        about = ["", formatting.markdown(formatting.suite(card))]
        return "\n".join([*head, *faults.markdown(card), *about]) + "\n"
    lines = [f"<!-- {formatting.MARK} -->", "## Array API conformance", ""]
    lines += [*score_table(card.targets), "", formatting.markdown(formatting.suite(card))]
    if found := terminal.mismatches(card):
        lines += ["", f"### Differences between modes and devices ({len(found):,})", ""]
        lines += [f"- {formatting.markdown(finding.summary)}" for finding in found[:_FINDINGS]]
    leading, total = terminal.leading_causes(card, _CAUSES)
    if leading:
        rows = [
            [", ".join(map(terminal.short, at)), c.level, terminal.headline(c)] for c, at in leading
        ]
        lines += ["", f"### Failures by cause ({len(leading)} of {total:,})", ""]
        lines += markdown_table([["Targets", "Level", "Cause"], *rows])
    lines += ["", "### To cite"]
    for target in card.targets:
        if not target.unavailable:
            lines += ["", f"> {formatting.markdown(formatting.citation(card, target))}"]
    return "\n".join(lines) + "\n"


@functools.lru_cache(maxsize=2**16)
def _xml(text: str) -> str:
    return html.escape(formatting.printable(text))


def _colour(score: float) -> str:
    if score >= 95:
        return "#2e7d32"
    return "#8a6d00" if score >= 80 else "#b3261e"


def badge(card: Scorecard, target: Target) -> str:
    wrapper = "with array-api-compat" if target.wrapped else "alone"
    label = f"Array API {card.suite.api_version} | {terminal.short(target.name)} {wrapper}"
    value = formatting.percent(target, "must")
    colour = _colour(target.scores["must"].percent or 0)
    left, right = 14 + round(6.2 * len(label)), 14 + 7 * len(value)
    title = _xml(f"{label}: {value} ({formatting.tested(target)})")
    return f"""\
<svg xmlns="http://www.w3.org/2000/svg" width="{left + right}" height="20" role="img">
<!-- {formatting.MARK} -->
<title>{title}</title>
<rect width="{left + right}" height="20" rx="3" fill="#444"/>
<rect x="{left}" width="{right}" height="20" rx="3" fill="{colour}"/>
<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11" text-anchor="middle">
<text x="{left / 2}" y="14" textLength="{left - 14}">{_xml(label)}</text>
<text x="{left + right / 2}" y="14">{value}</text>
</g>
</svg>
"""


def _junit_tag(status: str) -> str:
    return {"skipped": "skipped", "crash": "error", "timeout": "error"}.get(status, "failure")


def junit(card: Scorecard) -> str:
    by_target: dict[str, list[Result]] = defaultdict(list)
    for result in card.results:
        by_target[result.target].append(result)
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        f"<!-- {formatting.MARK} -->",
        "<testsuites>",
    ]
    for target, results in by_target.items():
        name = _xml(target)
        tags = Counter(_junit_tag(r.status) for r in results if r.status != "pass")
        lines.append(
            f'<testsuite name="{name}" tests="{len(results)}" failures="{tags["failure"]}" '
            f'errors="{tags["error"]}" skipped="{tags["skipped"]}">'
        )
        for r in results:
            start = f'<testcase classname="{name}.{_xml(r.function)}" name="{_xml(r.key)}"'
            if r.status == "pass":
                lines.append(f"{start}/>")
            else:
                message = f"{r.level}, {r.status}: {_xml(r.reason)}"
                lines.append(f'{start}><{_junit_tag(r.status)} message="{message}"/></testcase>')
        lines.append("</testsuite>")
    return "\n".join([*lines, "</testsuites>\n"])


def _cell(text: str) -> str:
    """Text that a spreadsheet will not take for a formula."""
    text = formatting.printable(text)
    return f"'{text}" if text.lstrip()[:1] in ("=", "+", "-", "@") else text


def _line(*cells: object) -> str:
    out = io.StringIO()
    csv.writer(out).writerow(_cell(cell) if isinstance(cell, str) else cell for cell in cells)
    return out.getvalue().removesuffix("\r\n")


def table(card: Scorecard) -> str:
    """The CSV file. Most cells recur in other rows, so groups of them are encoded once."""
    lines, encode = [CSV_COLUMNS], functools.cache(_line)
    for r in card.results:
        name = r.id if _PLAIN(r.id) else _line(r.id)
        where = encode(r.target, r.function)
        check = encode("+".join(r.dtypes), r.topic, r.level)
        verdict = encode(r.status, r.cause, r.reason)
        accuracy = ",,,"
        if a := r.accuracy:
            accuracy = encode(a.max_ulp, a.mean_ulp, a.coverage, a.worst_input)
        lines.append(f"{name},{where},{check},{verdict},{accuracy}")
    return "\r\n".join([*lines, ""])
