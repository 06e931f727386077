"""Advice for a downstream package, for a terminal and in Markdown."""

import textwrap
from collections import defaultdict
from itertools import groupby, zip_longest
from typing import NamedTuple

from xcompat.reports import formatting, tables
from xcompat.scorecard.faults.wording import listing
from xcompat.targets import BUILT_IN
from xcompat.usage.advice import VERDICTS, Advice, OwnFunction, Suitability
from xcompat.usage.hazards import Hazard
from xcompat.usage.replacements import replacement

#: The summary aims at this many lines, and is this wide.
_HEIGHT, _WIDTH = 40, 100
_FEW_FUNCTIONS, _FEW_TARGETS = 4, 8
_NUMBERS = range(2, 7)
_ON = {
    "refuses": "refuses",
    "fails": "fails on",
    "partly": "partly on",
    "unchecked": "unchecked on",
}


class View(NamedTuple):
    """What to show besides the summary: every warning, and every one of the code's functions."""

    details: bool = False
    functions: bool = False


class Item(NamedTuple):
    headline: str
    details: list[str]


class Section(NamedTuple):
    title: str
    items: list[Item]


def _some(items: list[str], limit: int | None) -> str:
    rest = len(items) - len(items[:limit])
    listed = ", ".join(items[:limit])
    return f"{listed} and {rest:,} more" if rest else listed


def _short(target: str) -> str:
    return target.removesuffix(":cpu:eager")


def _is_main(target: str) -> bool:
    """Whether it is a built-in library as downstream packages get it."""
    return target.partition(":")[0] in BUILT_IN


def _leading(advice: Advice) -> list[Suitability]:
    """The targets that a summary speaks of first: all of a few, or else the main ones."""
    main = [s for s in advice.targets if _is_main(s.target)]
    return main if main and len(advice.targets) > _FEW_TARGETS else advice.targets


def _opening(advice: Advice) -> str:
    how = "The recorded tests use" if advice.recorded else "The code uses"
    count = formatting.plural(len(advice.functions), "name")
    opening = f"{how} {count} of the standard ({advice.api_version})"
    if advice.dtypes:
        return f"{opening}, on {listing(advice.dtypes)} data."
    return f"{opening}." if advice.recorded else f"{opening}, taken to be on float32 or float64."


def _ranking(advice: Advice) -> list[list[str]]:
    rows = [["target", "library", "blocked", "wrong", "depends", "functions ok", "score"]]
    for s in advice.targets:
        library = " ".join(next(iter(s.versions.items()), ()))
        library += " + compat" if s.with_array_api_compat else " alone"
        counts = (f"{n:,}" for n in (s.blocked_lines, s.wrong_lines, s.depending_lines))
        verdicts = [own.verdicts[s.target] for own in advice.own_functions]
        working = f"{verdicts.count('works')} of {len(verdicts)}" if verdicts else "-"
        rows.append([s.target, library, *counts, working, formatting.figure(s.score)])
    return rows


def _headline(hazard: Hazard) -> str:
    if hazard.blocker:
        return f"blocker: {hazard.cause}"
    if hazard.certain:
        return f"certain: {hazard.cause}"
    return f"depends on the {hazard.depends_on}: {hazard.cause}"


def _advice_on(hazard: Hazard) -> list[str]:
    lines = [f"needs {hazard.condition}"] if hazard.condition else []
    return [*lines, f"instead: {hazard.workaround}"] if hazard.workaround else lines


def _by_file(places: list[str]) -> list[str]:
    """Such as ``at stats.py:12, 40``."""
    parts = (place.rpartition(":") for place in places)
    groups = groupby(parts, lambda part: part[0])
    return [f"at {file}:{', '.join(part[2] for part in group)}" for file, group in groups]


def _in_full(advice: Advice, s: Suitability) -> Section:
    items = []
    for hazard in s.failures:
        details = _by_file(hazard.places)
        if hazard.fault:
            details.append(f"{hazard.level}, as in: {hazard.reason} ({hazard.fault})")
        items.append(Item(f"{hazard.function}: {_headline(hazard)}", details + _advice_on(hazard)))
    if s.graph_breaks:
        headline = "graph break: the code runs, but not with fullgraph=True"
        items.append(Item(headline, _by_file(s.graph_breaks)))
    for name in s.outside:
        places = _by_file([*advice.outside.get(name, ()), *advice.methods.get(name, ())])
        instead = [f"instead: use {other}"] if (other := replacement(name)) else []
        items.append(Item(f"{name}: outside the standard, so not checked", places + instead))
    gaps = {
        "No result, or only some, for": s.unchecked,
        "No result in": s.unchecked_dtypes,
    }
    items += [Item(f"{words}: {_some(names, None)}", []) for words, names in gaps.items() if names]
    return Section(s.target, items)


def _shared_headlines(advice: Advice) -> dict[str, str]:
    """Blockers that one change mends get one headline, though each mode raises in its own words."""
    first: dict[tuple[str, str], str] = {}
    shared = {}
    for s in sorted(advice.targets, key=lambda s: not s.target.endswith(":eager")):
        for hazard in s.failures:
            if hazard.blocker and hazard.fault and hazard.workaround:
                headline = _headline(hazard)
                shared[headline] = first.setdefault((hazard.function, hazard.workaround), headline)
    return shared


def _causes(s: Suitability, shared: dict[str, str]) -> dict[str, list[Hazard]]:
    """A target's warnings by headline: the certain ones first, and then those on most lines."""
    found = defaultdict(list)
    for hazard in s.failures:
        if not hazard.unusual:
            headline = _headline(hazard)
            found[shared.get(headline, headline)].append(hazard)

    def urgency(headline: str) -> tuple[bool, int]:
        return not found[headline][0].certain, -sum(len(h.places) for h in found[headline])

    return {headline: found[headline] for headline in sorted(found, key=urgency)}


def _main_warnings(advice: Advice, room: int) -> Section:
    """Each target's worst cause in turn, with the other targets that share it."""
    shared = _shared_headlines(advice)
    causes = {s.target: _causes(s, shared) for s in advice.targets}
    leading = {s.target for s in _leading(advice)}
    turns = [
        (target not in leading, not causes[target][headline][0].certain, headline)
        for row in zip_longest(*causes.values())
        for target, headline in zip(causes, row, strict=True)
        if headline
    ]
    headlines = list(dict.fromkeys(turn[2] for turn in sorted(turns, key=lambda turn: turn[:2])))
    items: list[Item] = []
    for headline in headlines:
        targets = sorted(
            (t for t in causes if headline in causes[t]), key=lambda t: not _is_main(t)
        )
        hazards = causes[targets[0]][headline]
        places = list(dict.fromkeys(place for hazard in hazards for place in hazard.places))
        shown = 4 if len(places[0]) < 20 else 1
        where = f"on {_some([*map(_short, targets)], 3)}; at {_some(places, shown)}"
        item = Item(headline, [where, *filter(None, ["; ".join(_advice_on(hazards[0]))])])
        room -= 1 + len(item.details)
        if room < 0 and len(items) >= 4:
            break
        items.append(item)
    left = len(headlines) - len(items)
    more = f"{left:,} more; " if left else ""
    return Section(f"Warnings ({more}--target NAME lists every line)", items)


def _of_function(own: OwnFunction, limit: int | None) -> Item:
    parts = []
    for verdict in VERDICTS[:-1]:
        targets = [target for target, found in own.verdicts.items() if found == verdict]
        names = [_short(target) for target in sorted(targets, key=lambda t: not _is_main(t))]
        if targets:
            cause = f" ({own.because[targets[0]]})" if targets[0] in own.because else ""
            parts.append(f"{_ON[verdict]} {_some(names, limit)}{'' if limit else cause}")
    return Item(f"{own.name}: {'; '.join(parts) or 'works on every target'}", [])


def _notes(advice: Advice, limit: int | None) -> list[str]:
    notes = []
    if advice.unparsed:
        notes.append(f"Passed over, as it does not parse: {_some(advice.unparsed, limit and 1)}")
    if outside := [*sorted(advice.outside), *(f".{name}" for name in sorted(advice.methods))]:
        notes.append(f"Outside the standard, so not checked: {_some(outside, limit)}")
    if advice.unseen:
        notes.append(
            f"Computed names, which a scan cannot see: {_some(advice.unseen, limit and 1)}"
        )
    if silenced := max(s.silenced_lines for s in advice.targets):
        notes.append(f"Comments silence {formatting.plural(silenced, 'line')}.")
    return notes


def recommendation(advice: Advice) -> str:
    """Which targets to use, and what the others would take."""
    if not advice.functions:
        return "No advice: the code uses nothing of the standard that can be seen."
    refused = {
        t for f in advice.own_functions for t, found in f.verdicts.items() if found == "refuses"
    }
    ranked = _leading(advice)
    unblocked = [s for s in ranked if not s.lines_to_change]
    clear = [s for s in unblocked if s.is_checked and s.target not in refused]
    blocked = [s for s in ranked if s.lines_to_change]
    sentences = []
    if clear:
        names = listing([_short(s.target) for s in clear], "or")
        sentences.append(f"Use {names}: nothing is known to block this code there.")
    elif len(blocked) == len(ranked) > 1:
        sentences.append(
            f"No target runs all of this code; {_short(blocked[0].target)} is nearest."
        )
    if doubtful := [_short(s.target) for s in unblocked if s not in clear]:
        sentences.append(f"Test it on {listing(doubtful)}, where part is unchecked or refused.")
    if blocked:
        costs = (f"{s.lines_to_change:,} for {_short(s.target)}" for s in blocked)
        sentences.append(f"Lines to change: {', '.join(costs)}.")
    if breaks := max(len(s.graph_breaks) for s in ranked):
        lines = formatting.plural(breaks, "line")
        sentences.append(f"Compiled with fullgraph=True, it would also stop at {lines}.")
    return " ".join(sentences)


def _sections(advice: Advice, view: View) -> list[Section]:
    own, sections = advice.own_functions, []
    if view.functions or len(own) <= _FEW_FUNCTIONS:
        limit = None if view.functions else 3
        sections.append(Section("Functions", [_of_function(function, limit) for function in own]))
    if view.details:
        sections = [_in_full(advice, suits) for suits in advice.targets] + sections
    elif not view.functions:
        others = (
            len(advice.targets) + len(_notes(advice, 1)) + sum(len(s.items) + 2 for s in sections)
        )
        sections.insert(0, _main_warnings(advice, _HEIGHT - 10 - others))
    return [section for section in sections if section.items]


def _legend(advice: Advice, view: View) -> str:
    hint = (
        "" if view.functions or len(advice.own_functions) <= _FEW_FUNCTIONS else " See --functions."
    )
    return f"Lines: certain to raise, certain to be wrong, failing for some data.{hint}"


def for_terminal(advice: Advice, view: View) -> list[str]:
    is_brief = view == View()
    lines = [_opening(advice), "", *tables.table(_ranking(advice), right=_NUMBERS)]
    lines.append(_legend(advice, view))
    for section in _sections(advice, view):
        lines += ["", section.title]
        for item in section.items:
            lines += [f"  {item.headline}", *(f"      {line}" for line in item.details)]
    if notes := _notes(advice, 6 if is_brief else None):
        lines += ["", *notes]
    lines += ["", *textwrap.wrap(advice.recommendation, _WIDTH, break_on_hyphens=False)]
    return [formatting.printable(line) for line in lines]


def for_markdown(advice: Advice, view: View) -> list[str]:
    escape = formatting.markdown
    lines = ["## Which backends suit this code", "", escape(_opening(advice)), ""]
    lines += [
        *tables.markdown_table(_ranking(advice), _NUMBERS),
        "",
        escape(_legend(advice, view)),
    ]
    for section in _sections(advice, view):
        lines += ["", f"### {escape(section.title)}", ""]
        for item in section.items:
            lines += [f"- {escape(item.headline)}", *(f"  - {escape(d)}" for d in item.details)]
    closing = [*_notes(advice, None if view.details else 40), advice.recommendation]
    return lines + [line for text in closing for line in ("", escape(text))]
