"""Writes a worker's answer down as a result, and its cause as a fault."""

import functools
import re
import zlib

from xcompat.runner.checking.messages import Answer, Cause, Trial, WrongCall
from xcompat.scorecard import files
from xcompat.scorecard.faults import symptoms
from xcompat.scorecard.faults.check import blame
from xcompat.scorecard.faults.matching import Match, match
from xcompat.scorecard.faults.properties import Properties
from xcompat.scorecard.model import Failure, Fault, Result, Trigger
from xcompat.standard.dtypes import HALF

_published = functools.cache(files.published_faults)


def _match(trigger: Trigger, call: WrongCall) -> Match | None:
    """The call has to meet the trigger's conditions, and to go wrong in the same way."""
    seen = symptoms.family(symptoms.symptom(call.status, call.cause))
    alike = trigger.status == call.status and symptoms.family(trigger.symptom).startswith(seen)
    if trigger.function != call.function or not alike:
        return None
    found = match(trigger, call.properties or Properties(frozenset()))
    return found if found and not found.undecided else None


def known_fault(target: str, call: WrongCall, faults: list[Fault]) -> tuple[Fault | None, bool]:
    """The fault that fits a call most narrowly, and whether the call is certain to show it."""
    matches = [
        (fault, found)
        for fault in faults
        if fault.target == target
        for trigger in fault.triggers
        if (found := _match(trigger, call))
    ]
    if not matches:
        return None, False
    fault, found = max(matches, key=lambda pair: (pair[1].certain, len(pair[1].trigger.conditions)))
    return fault, found.certain


def _where(cause: Cause) -> str:
    line = cause.line
    return f"{line}, called from {line.caller}" if line.caller else str(line)


def _fault(result: Result, answer: Answer, cause: Cause) -> Fault:
    call, line = cause.call, cause.line
    known, certain = known_fault(result.target, call, _published()) if call else (None, False)
    slug = "-".join(re.findall(r"[a-z0-9]+", cause.title.lower())[:4])
    # Without its number, a line keeps its id while the code above it changes.
    checksum = zlib.crc32(f"{cause.title}{line.file}{line.source}".encode()) >> 12
    return Fault(
        id=f"{result.target}/fault/{slug}-{checksum:05x}",
        target=result.target,
        title=known.title if known and certain else cause.title,
        trigger=f"{line}: {line.source}",
        owner=known.owner if known and certain else cause.owner,
        level=call.level if call else result.level,
        status=result.status,
        points=0.0,
        functions=[result.function],
        results=[result.id],
        rule=known.rule if known else "",
        link=known.link if known else "",
        reason="; ".join(filter(None, [answer.reason, cause.detail])),
        example=result.example,
        remedy=cause.remedy,
        callers=[str(line.caller)] if line.caller else [],
        known_as=known.id if known else "",
    )


def recorded(target: str, trial: Trial, answer: Answer) -> tuple[Result, Fault | None]:
    result = Result(
        id=f"{target}/{trial.function}/{trial.dtype or 'any'}/{trial.topic}",
        target=target,
        function=trial.function,
        dtypes=(trial.dtype,) if trial.dtype else (),
        level="extra" if trial.dtype in HALF else "must",
        status=answer.status,
        reason=answer.reason,
        skip=answer.skip,
    )
    if (cause := answer.cause) is None:
        return result, None
    result.failures = [Failure(answer.signature, answer.status)]
    result.example = cause.call.example if cause.call else None
    fault = _fault(result, answer, cause)
    result.cause = blame(fault)
    result.reason = f"{_where(cause)}: {result.cause} ({fault.reason}). {fault.remedy}".strip()
    return result, fault
