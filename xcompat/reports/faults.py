"""The faults of a search, for a terminal and in Markdown."""

from xcompat.reports import formatting
from xcompat.scorecard.model import Fault, Scorecard, Target

#: So many faults are shown in a terminal, and so many of the functions of each are named.
_SHOWN, _NAMED = 20, 4


def headline(fault: Fault) -> str:
    text = f"{fault.target}: {fault.title}"
    if fault.trigger:
        text += f" ({fault.trigger})"
    if fault.steps == 1 and len(fault.functions) > 1:
        text += f", in {formatting.some(fault.functions, _NAMED)}"
    return text


def _summary(card: Scorecard, target: Target) -> str:
    if target.unavailable:
        return f"{target.name} did not run."
    own = [fault for fault in card.faults if fault.target == target.name]
    programs = formatting.plural(sum(run.programs for run in target.runs), "program")
    text = f"{target.name} ({formatting.library(target)}): {programs}, "
    if not own:
        return f"{text}no fault."
    silent = sum(fault.silent for fault in own)
    return f"{text}{formatting.plural(len(own), 'fault')}, of which {silent} silent."


def _reasons(card: Scorecard) -> dict[str, str]:
    reasons = {result.id: result.reason for result in card.results}
    return {fault.id: reasons.get(fault.results[0], "") for fault in card.faults}


def terminal(card: Scorecard) -> list[str]:
    lines, reasons = [_summary(card, target) for target in card.targets], _reasons(card)
    for fault in card.faults[:_SHOWN]:
        lines += ["", f"{fault.level:6}  {headline(fault)}"]
        lines += [f"        {reasons[fault.id]}", f"        {fault.id}"]
    if len(card.faults) > _SHOWN:
        lines += ["", f"And {len(card.faults) - _SHOWN} more, in scorecard.md."]
    if card.faults:
        lines += ["", "`xcompat repro SCORECARD ID` prints a script for a fault."]
    return list(map(formatting.printable, lines))


def markdown(card: Scorecard) -> list[str]:
    lines = [f"- {formatting.markdown(_summary(card, target))}" for target in card.targets]
    reasons = _reasons(card)
    if card.faults:
        lines += ["", "| Level | Fault | Example | Id |", "| --- | --- | --- | --- |"]
    for fault in card.faults:
        cells = (fault.level, headline(fault), reasons[fault.id], fault.id)
        lines.append(f"| {' | '.join(map(formatting.markdown, cells))} |")
    return lines
