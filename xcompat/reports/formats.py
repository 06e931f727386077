"""The scorecard as Markdown and badges."""

from collections.abc import Sequence

from xcompat.reports import checks, faults, formatting, terminal, versions
from xcompat.reports.analysis import Analysis
from xcompat.reports.fault_lists import FaultLists
from xcompat.reports.tables import markdown_table
from xcompat.scorecard.model import FIGURES, Fault, Scorecard, Target

_FINDINGS = 15


def score_table(targets: list[Target], known: Sequence[Fault] = ()) -> list[str]:
    rows = [["Target", "Library", "Claims", *FIGURES, "Faults", "Silent", "Note"]]
    for target in targets:
        about = [target.name, formatting.tested(target), formatting.claim(target)]
        figures = [*formatting.figures(target), *formatting.fault_counts(target, known)]
        rows.append([*about, *figures, "; ".join(formatting.notes(target))])
    if not any(row[-1] for row in rows[1:]):
        rows = [row[:-1] for row in rows]
    return markdown_table(rows, right=range(3, 5 + len(FIGURES)))


def markdown(analysis: Analysis) -> str:
    card = analysis.card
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
    lines += FaultLists(analysis).markdown()
    lines += versions.markdown(analysis)
    if found := terminal.mismatches(card):
        lines += ["", f"### Differences between modes and devices ({len(found):,})", ""]
        lines += [f"- {formatting.markdown(finding.summary)}" for finding in found[:_FINDINGS]]
    lines += ["", "### To cite"]
    for target in card.targets:
        if not target.unavailable:
            lines += ["", f"> {formatting.markdown(formatting.citation(card, target))}"]
    return "\n".join(lines) + "\n"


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
    title = formatting.xml(f"{label}: {value} ({formatting.tested(target)})")
    return f"""\
<svg xmlns="http://www.w3.org/2000/svg" width="{left + right}" height="20" role="img">
<!-- {formatting.MARK} -->
<title>{title}</title>
<rect width="{left + right}" height="20" rx="3" fill="#444"/>
<rect x="{left}" width="{right}" height="20" rx="3" fill="{colour}"/>
<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11" text-anchor="middle">
<text x="{left / 2}" y="14" textLength="{left - 14}">{formatting.xml(label)}</text>
<text x="{left + right / 2}" y="14">{value}</text>
</g>
</svg>
"""
