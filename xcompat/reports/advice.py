"""Advice for a downstream package, for a terminal and in Markdown."""

from itertools import groupby

from xcompat.reports import formats, formatting, terminal
from xcompat.scorecard.causes import SILENT
from xcompat.usage.advice import Advice, Hazard, Suitability

_FUNCTION_FORM = "Operators, methods and indexing are not seen, nor are the dtypes at each call."


def _some(items: list[str], limit: int | None) -> str:
    rest = len(items) - len(items[:limit])
    listed = ", ".join(items[:limit])
    return f"{listed} and {rest} more" if rest else listed


def _ranking(advice: Advice) -> list[list[str]]:
    rows = [["target", "library", "score", "silent", "raising", "unchecked"]]
    for s in advice.targets:
        silent = sum(hazard.status in SILENT for hazard in s.failures)
        counts = (silent, len(s.failures) - silent, len(s.unchecked))
        library = " ".join(next(iter(s.versions.items()), ()))
        library += " with array-api-compat" if s.with_array_api_compat else " alone"
        rows.append([s.target, library, formatting.figure(s.score), *map(str, counts)])
    return rows


def _by_file(places: list[str]) -> list[str]:
    """Such as ``stats.py:12, 40``."""
    parts = (place.rpartition(":") for place in places)
    groups = groupby(parts, lambda part: part[0])
    return [f"{file}:{', '.join(part[2] for part in group)}" for file, group in groups]


def _hazard(hazard: Hazard, limit: int | None) -> list[str]:
    dtypes = f" ({_some(hazard.dtypes, 5 if limit else None)})" if hazard.dtypes else ""
    lines = [f"{hazard.function}{dtypes}: {hazard.status}, {hazard.level}: {hazard.reason}"]
    places = [_some(hazard.places, 3)] if limit else _by_file(hazard.places)
    lines += [f"at {place}" for place in places]
    if hazard.workaround:
        lines.append(f"workaround: {hazard.workaround}")
    return lines


def _opening(advice: Advice) -> str:
    how = "The recorded tests use" if advice.recorded else "The code uses"
    dtypes = f", in {', '.join(advice.dtypes)}" if advice.dtypes else ""
    count = formatting.plural(len(advice.functions), "name")
    scores = f"Scores are for those{dtypes} (Array API {advice.api_version})."
    return f"{how} {count} of the standard. {scores}"


def _notes(advice: Advice, limit: int | None) -> list[str]:
    notes = [f"Passed over, as it does not parse: {problem}" for problem in advice.unparsed]
    if advice.outside:
        notes.append(
            f"Outside the standard: {_some(sorted(advice.outside), 40 if limit else None)}"
        )
    if advice.unseen:
        notes.append(
            f"Computed names, which a scan cannot see: {_some(advice.unseen, 5 if limit else None)}"
        )
    if not advice.recorded:
        notes.append(
            f"{_FUNCTION_FORM} To get them, run the tests with pytest --xcompat-record FILE."
        )
    return notes


def _rest(s: Suitability, limit: int | None) -> list[str]:
    lines = []
    if more := len(s.failures) - len(s.failures[:limit]):
        lines.append(f"and {more} more; --target {s.target} lists them all")
    if s.unchecked:
        lines.append(f"No result, or only some, for: {_some(s.unchecked, 10 if limit else None)}")
    if s.unchecked_dtypes:
        lines.append(f"No result in: {', '.join(s.unchecked_dtypes)}")
    return lines


def _troubled(advice: Advice) -> list[Suitability]:
    return [s for s in advice.targets if s.failures or s.unchecked or s.unchecked_dtypes]


def for_terminal(advice: Advice, limit: int | None) -> list[str]:
    lines = [_opening(advice), "", *terminal.table(_ranking(advice), right=range(2, 6))]
    for s in _troubled(advice):
        lines += ["", s.target]
        for hazard in s.failures[:limit]:
            first, *others = _hazard(hazard, limit)
            lines += [f"  {first}", *(f"      {line}" for line in others)]
        lines += [f"  {line}" for line in _rest(s, limit)]
    return [*map(formatting.printable, [*lines, "", *_notes(advice, limit)])]


def for_markdown(advice: Advice, limit: int | None) -> list[str]:
    escape = formatting.markdown
    lines = ["## Which backends suit this code", "", escape(_opening(advice)), ""]
    lines += formats.markdown_table(_ranking(advice), range(2, 6))
    for s in _troubled(advice):
        lines += ["", f"### {escape(s.target)}", ""]
        for hazard in s.failures[:limit]:
            first, *others = map(escape, _hazard(hazard, limit))
            lines += [f"- {first}", *(f"  - {line}" for line in others)]
        lines += [f"- {escape(line)}" for line in _rest(s, limit)]
    return lines + [line for note in _notes(advice, limit) for line in ("", escape(note))]
