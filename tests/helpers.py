"""Small scorecards, and ways to look into one."""

import re
from typing import get_args

from xcompat.scorecard.assemble import assemble
from xcompat.scorecard.model import REVISION, Example, Failure, Result, Run, Skip, Suite, Target
from xcompat.standard.dtypes import ALL

SUITE = Suite(
    xcompat="0.1.0",
    digest="digest",
    api_version="2025.12",
    seed=0,
    deep=False,
    built_in=True,
    revision=REVISION,
)


def statuses(card, **wanted):
    """The status of each result whose fields have the wanted values, by id."""
    return {
        r.id: r.status
        for r in card.results
        if all(getattr(r, field) == value for field, value in wanted.items())
    }


def _status(signature):
    return re.split("[-@]", signature)[0]


def result(name, outcome="pass", level="must", **fields):
    """``outcome`` is "pass", a kind of skip, or signatures with commas, the most severe first."""
    target, function, dtypes, _ = name.split("/")
    status = _status(outcome.split(",")[0])
    if outcome == "skipped" or outcome in get_args(Skip):
        kind = "inapplicable" if outcome == "skipped" else outcome
        status, fields = "skipped", {"skip": kind, "reason": "it cannot"} | fields
    elif outcome != "pass":
        fields = {
            "cause": "no kernel",
            "reason": "it fails",
            "example": Example("xp.pi", [], "runs"),
            "failures": [Failure(text, _status(text)) for text in outcome.split(",")],
        } | fields
    dtypes = () if dtypes == "any" else tuple(dtypes.split("+"))
    return Result(name, target, function, dtypes, level, status, **fields)


def card(*results, suite=SUITE, version="1.0", problems=(), about=None, **run):
    """``about`` has fields for each target, and ``run`` for its run."""
    fields = {"versions": {"lib": version}, "module": "numpy", "supported_dtypes": list(ALL)}
    targets = [
        Target(name, runs=[Run("xcompat run", "2027-01-01", {}, **run)], **fields | (about or {}))
        for name in dict.fromkeys(r.target for r in results)
    ]
    return assemble(suite, targets, list(results), list(problems))


HOSTILE = (
    '=1+1 </script><img src=x onerror="window.hacked=1"> [a](http://b) ``` \x1b[2J\x00\nimport os'
)


def hostile_card():
    """Every field that holds free text holds an attack."""
    failure = result("numpy:cpu:eager/sin/float32/t", "wrong", cause=HOSTILE, reason=HOSTILE)
    failure.function = failure.section = HOSTILE
    return card(failure, version=HOSTILE)
