"""Holds a call against a trigger."""

from typing import NamedTuple

from xcompat.scorecard.faults.properties import Properties
from xcompat.scorecard.model import Trigger


class Match(NamedTuple):
    """A call that a trigger does not rule out.

    ``undecided`` are the conditions that the call may or may not meet, and ``unless`` the
    exceptions that it may or may not fall under.
    """

    trigger: Trigger
    undecided: list[str]
    unless: list[str]

    @property
    def certain(self) -> bool:
        return self.trigger.certain and not self.undecided and not self.unless


def class_of(condition: str) -> str:
    return condition.partition(":")[0]


def options(condition: str) -> list[str]:
    """The properties that meet a condition: ``dtype:int8|int16`` has two."""
    kind, _, values = condition.partition(":")
    return [f"{kind}:{value}" for value in values.split("|")]


def meets(call: Properties, condition: str) -> bool:
    return any(map(call.has, options(condition))) if "|" in condition else call.has(condition)


def match(trigger: Trigger, call: Properties) -> Match | None:
    """None if what is known of a call of the trigger's function rules the trigger out."""
    unmet = [condition for condition in trigger.conditions if not meets(call, condition)]
    if any(class_of(condition) not in call.undecided for condition in unmet):
        return None
    if any(meets(call, exception) for exception in trigger.unless):
        return None
    return Match(trigger, unmet, [e for e in trigger.unless if class_of(e) in call.undecided])
