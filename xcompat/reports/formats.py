"""The scorecard as Markdown, badges, JUnit XML and CSV."""

import functools
import html
from collections import Counter
from collections.abc import Sequence

from xcompat.reports import checks, faults, formatting, terminal, versions
from xcompat.reports.fault_lists import FaultLists
from xcompat.reports.tables import markdown_table
from xcompat.scorecard.coverage import by_target
from xcompat.scorecard.model import FIGURES, Fault, Result, Scorecard, Target

CSV_COLUMNS = (
    "id,target,function,dtypes,topic,level,status,cause,reason,"
    "max_ulp,mean_ulp,ulp_coverage,worst_input"
)
_FINDINGS = 15
_JUNIT_TAGS = {"skipped": "skipped", "crash": "error", "timeout": "error"}


def score_table(targets: list[Target], known: Sequence[Fault] = ()) -> list[str]:
    rows = [["Target", "Library", "Claims", *FIGURES, "Faults", "Silent", "Note"]]
    for target in targets:
        about = [target.name, formatting.tested(target), formatting.claim(target)]
        figures = [*formatting.figures(target), *formatting.fault_counts(target, known)]
        rows.append([*about, *figures, "; ".join(formatting.notes(target))])
    if not any(row[-1] for row in rows[1:]):
        rows = [row[:-1] for row in rows]
    return markdown_table(rows, right=range(3, 5 + len(FIGURES)))


def markdown(card: Scorecard) -> str:
    if card.suite.check:
        head = [f"<!-- {formatting.MARK} -->", "## Array backends", ""]
        return "\n".join([*head, *checks.markdown(card)]) + "\n"
    if card.suite.search:
        head = [f"<!-- {formatting.MARK} -->", "## Faults found by search", ""]
        about = ["", formatting.markdown(formatting.suite(card))]
        return "\n".join([*head, *faults.markdown(card), *about]) + "\n"
    lines = [f"<!-- {formatting.MARK} -->", "## Array API conformance", ""]
    lines += [*score_table(card.targets, card.faults), ""]
    lines.append(formatting.markdown(formatting.suite(card)))
    histories = versions.histories(card)
    lines += FaultLists(card, versions.brought(histories)).markdown()
    lines += versions.markdown(card, histories)
    if found := terminal.mismatches(card):
        lines += ["", f"### Differences between modes and devices ({len(found):,})", ""]
        lines += [f"- {formatting.markdown(finding.summary)}" for finding in found[:_FINDINGS]]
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
    label = f"Array API {card.suite.api_version} | {formatting.short(target.name)} {wrapper}"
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


def _junit_suite(name: str, results: list[Result]) -> list[str]:
    cases, tags = [], Counter[str]()
    for r in results:
        start = f'<testcase classname="{name}.{_xml(r.function)}" name="{_xml(r.key)}"'
        if r.status == "pass":
            cases.append(f"{start}/>")
        else:
            tag = _JUNIT_TAGS.get(r.status, "failure")
            tags[tag] += 1
            message = f"{r.level}, {r.status}: {_xml(r.reason)}"
            cases.append(f'{start}><{tag} message="{message}"/></testcase>')
    opening = (
        f'<testsuite name="{name}" tests="{len(results)}" failures="{tags["failure"]}" '
        f'errors="{tags["error"]}" skipped="{tags["skipped"]}">'
    )
    return [opening, *cases, "</testsuite>"]


def junit(card: Scorecard) -> str:
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        f"<!-- {formatting.MARK} -->",
        "<testsuites>",
    ]
    for target, results in by_target(card).items():
        if results:
            lines += _junit_suite(_xml(target), results)
    return "\n".join([*lines, "</testsuites>\n"])


def _cell(text: str) -> str:
    """A CSV cell that a spreadsheet will not take for a formula."""
    text = formatting.printable(text)
    if text.lstrip().startswith(("=", "+", "-", "@")):
        text = f"'{text}"
    if '"' in text or "," in text:
        return '"' + text.replace('"', '""') + '"'
    return text


def _cells(*texts: str) -> str:
    return ",".join(map(_cell, texts))


def table(card: Scorecard) -> str:
    """The CSV file. Most cells recur in other rows, so groups of them are encoded once."""
    lines, encode = [CSV_COLUMNS], functools.cache(_cells)
    for r in card.results:
        where = encode(r.target, r.function)
        check = encode("+".join(r.dtypes), r.topic, r.level, r.status, r.cause, r.reason)
        accuracy = ",,,"
        if a := r.accuracy:
            accuracy = f"{a.max_ulp},{a.mean_ulp},{a.coverage},{_cell(a.worst_input)}"
        lines.append(f"{_cell(r.id)},{where},{check},{accuracy}")
    return "\r\n".join([*lines, ""])
