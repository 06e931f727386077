"""What the page needs at once: the targets, the functions and the faults."""

from xcompat.reports import formatting
from xcompat.reports.page.results import Grid
from xcompat.reports.repro.transfers import spelling_of
from xcompat.scorecard.history import FaultHistory, fault_histories, releases
from xcompat.scorecard.model import FIGURES, Fault, Release, Scorecard, Target
from xcompat.standard import dtypes, names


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


def _function(name: str, version: str) -> dict[str, object]:
    parameters = names.parameters(name, version) if name in names.SECTION else None
    return {
        "name": name,
        "section": names.section_of(name),
        "link": names.link(name, "", version),
        "parameters": parameters,
    }


def _fields(fault: Fault, fields: str) -> dict[str, object]:
    return {name: getattr(fault, name) for name in fields.split()}


def _fault(fault: Fault, grid: Grid) -> dict[str, object]:
    column = grid.columns.get(fault.target, {})
    reasons = (column[row].reason for row in grid.rows_of(fault.results[:1]) if row in column)
    return {
        **_fields(fault, "id target title trigger owner level status silent"),
        **_fields(fault, "points gains functions rule link"),
        "reason": fault.reason or next(reasons, ""),
        "count": len(fault.results),
    }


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
    }


def _history(card: Scorecard, name: str) -> dict[str, object]:
    return {
        "target": name,
        "versions": [_version(*item) for item in releases(card, name).items()],
        "lives": [_life(life) for life in fault_histories(card, name)],
    }


def summary(card: Scorecard, grid: Grid) -> dict[str, object]:
    functions = {check.function for check in grid.checks}
    functions.update(name for fault in card.faults for name in fault.functions)
    with_history = {release.target.name for release in card.history}
    return {
        "kind": "search" if card.suite.search else "run",
        "suite": formatting.suite(card),
        "standard": card.suite.api_version,
        "problems": card.problems,
        "targets": [_target(card, target) for target in card.targets],
        "functions": [_function(name, card.suite.api_version) for name in sorted(functions)],
        "faults": [_fault(fault, grid) for fault in card.faults],
        "hasFindings": bool(card.findings),
        "hasAccuracy": any(result.accuracy for result in card.results),
        "history": [_history(card, name) for name in grid.columns if name in with_history],
        "dtypes": dtypes.ALL,
        "dtypeForms": dtypes.SHORT_FORMS,
        "symbols": names.SYMBOL_OF,
        "operators": {name: method for name, (method, _) in names.OPERATORS.items()},
    }
