"""What the page needs at once: the targets, the functions and the faults."""

from collections import defaultdict

from xcompat.reports import formatting, origins, ranking
from xcompat.reports.analysis import Analysis
from xcompat.reports.page.results import Grid
from xcompat.reports.repro.transfers import spelling_of
from xcompat.scorecard.faults.check import blame
from xcompat.scorecard.history import FaultHistory
from xcompat.scorecard.model import FIGURES, Fault, Release, Scorecard, Target
from xcompat.standard import dtypes, names

#: The overview shows so many silent faults, and so many to do.
_LEADING = 6


def _kind(card: Scorecard) -> str:
    if card.suite.search:
        return "search"
    return "check" if card.suite.check else "run"


def _description(target: Target) -> str:
    """As in "torch 2.13.0 with array-api-compat, on the CPU, compiled by torch.compile"."""
    name = target.parts
    words = [formatting.tested(target)]
    if name.native:
        words.append("as a plain import gives it")
    words.append("on the CPU" if name.device == "cpu" else f"on {name.device}")
    if name.mode != "eager":
        call = spelling_of(target).compiled.get(name.mode, target.compiler or name.mode)
        words.append(f"compiled by {call.partition('(')[0]}")
    return ", ".join(filter(None, words))


def _target(card: Scorecard, target: Target) -> dict[str, object]:
    return {
        "name": target.name,
        "family": target.parts.family,
        "native": target.parts.native,
        "library": formatting.library(target),
        "description": _description(target),
        "claims": target.claimed_api_version,
        "figures": dict(zip(FIGURES, formatting.figures(target), strict=True)),
        "scores": target.scores,
        "notes": formatting.notes(target),
        "partial": bool(target.partial),
        "unavailable": target.unavailable,
        "dates": sorted({run.date for run in target.runs}),
        "programs": sum(run.programs for run in target.runs),
        "versions": formatting.versions(target),
        "hardware": formatting.hardware(target),
        "settings": target.settings,
        "dtypes": target.supported_dtypes,
        "command": formatting.command(target),
        "citation": formatting.citation(card, target) if target.scores else "",
    }


def _function(card: Scorecard, name: str) -> dict[str, object]:
    # A user's function may share its name with one of the standard's.
    if card.suite.check or name not in names.SECTION:
        return {"name": name, "section": names.OUTSIDE}
    return {
        "name": name,
        "section": names.SECTION[name],
        "link": names.link(name, "", card.suite.api_version),
        "parameters": names.parameters(name, card.suite.api_version),
    }


def _fields(fault: Fault, fields: str) -> dict[str, object]:
    return {name: getattr(fault, name) for name in fields.split()}


def _fault(fault: Fault, grid: Grid) -> dict[str, object]:
    reasons = (result.reason for result in grid.results_of(fault))
    return {
        **_fields(fault, "id target title trigger owner level status silent"),
        **_fields(fault, "points gains functions rule link remedy known_as callers"),
        "reason": fault.reason or next(reasons, ""),
        "newerStandard": all(result.newer_standard for result in grid.results_of(fault)),
        "gain": ranking.gain(fault),
        "count": len(fault.results),
    }


def _by_line(card: Scorecard) -> list[ranking.Entry]:
    """The faults of a check, together where one line fails alike on several targets."""
    groups: dict[tuple[str, ...], list[Fault]] = defaultdict(list)
    for fault in card.faults:
        groups[blame(fault), fault.trigger, fault.status].append(fault)
    return [ranking.Entry(own[0], [f.target for f in own], "", own) for own in groups.values()]


def _rankings(analysis: Analysis) -> dict[str, object]:
    """Lists of faults, each by its position in the scorecard."""
    card = analysis.card
    position = {fault.id: at for at, fault in enumerate(card.faults)}
    shared = _by_line(card) if card.suite.check else analysis.entries
    single = [ranking.Entry(fault, [fault.target], fault.target, [fault]) for fault in card.faults]

    def positions(entries: list[ranking.Entry]) -> list[int]:
        return [position[entry.fault.id] for entry in entries]

    def to_do(entries: list[ranking.Entry], count: int | None = None) -> list[int]:
        # Without a score there are no points, and so no reason to list a silent fault again.
        listed = [entry for entry in entries if _kind(card) == "run" or not entry.fault.silent]
        return positions(ranking.to_do(listed, count))

    return {
        "groups": [[position[fault.id] for fault in entry.faults] for entry in shared],
        "silent": positions(ranking.silent(single)),
        "toDo": to_do(single),
        "leadingSilent": positions(ranking.silent(shared)[:_LEADING]),
        "leadingToDo": to_do(shared, _LEADING),
    }


def _origin(origin: origins.Origin) -> dict[str, object]:
    answers = [answer._asdict() for answer in origin.answers]
    return origin._asdict() | {"answers": answers, "workaround": origins.workaround(origin)}


def _version(label: str, release: Release) -> dict[str, object]:
    score = release.target.scores.get("must")
    return {
        "label": label,
        "percent": score.percent if score else None,
        "figure": formatting.percent(release.target, "must"),
        "partial": bool(release.target.partial),
        "faults": len(release.faults),
        "silent": sum(fault.silent for fault in release.faults),
    }


def _life(life: FaultHistory) -> dict[str, object]:
    return {
        **_fields(life.fault, "id title trigger owner level status reason"),
        "versions": life.versions,
        "brought": life.brought,
        "fixed": life.fixed,
        "present": life.present,
        "parts": [part._asdict() for part in life.parts],
    }


def _history(analysis: Analysis, name: str) -> dict[str, object]:
    return {
        "target": name,
        "versions": [_version(*item) for item in analysis.versions[name].releases.items()],
        "lives": [_life(life) for life in analysis.histories[name]],
    }


def summary(analysis: Analysis, grid: Grid) -> dict[str, object]:
    card = analysis.card
    functions = {check.function for check in grid.checks}
    functions.update(name for fault in card.faults for name in fault.functions)
    return {
        "kind": _kind(card),
        "suite": formatting.suite(card),
        "standard": card.suite.api_version,
        "problems": card.problems,
        "targets": [_target(card, target) for target in card.targets],
        "functions": [_function(card, name) for name in sorted(functions)],
        "faults": [_fault(fault, grid) for fault in card.faults],
        "rankings": _rankings(analysis),
        "origins": [_origin(origin) for origin in origins.origins(card)],
        "hasFindings": bool(card.findings),
        "hasAccuracy": any(result.accuracy for result in card.results),
        "history": [_history(analysis, name) for name in analysis.versions],
        "dtypes": dtypes.ALL,
        "dtypeForms": dtypes.SHORT_FORMS,
        "symbols": names.SYMBOL_OF,
        "operators": {name: method for name, (method, _) in names.OPERATORS.items()},
    }
