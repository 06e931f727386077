"""Small scorecards, and ways to look into one."""

from xcompat.scorecard.assemble import assemble
from xcompat.scorecard.model import Example, Result, Run, Suite, Target

SUITE = Suite("0.1.0", "digest", "2025.12", 0, False, True)


def statuses(card, **wanted):
    """The status of each result whose fields have the wanted values, by id."""
    return {
        r.id: r.status
        for r in card.results
        if all(getattr(r, field) == value for field, value in wanted.items())
    }


def result(name, status="pass", level="must", **fields):
    target, function, dtypes, _ = name.split("/")
    if status not in ("pass", "skipped"):
        fields = {
            "cause": "no kernel",
            "reason": "it fails",
            "example": Example("xp.pi", [], "runs"),
        } | fields
    dtypes = () if dtypes == "any" else tuple(dtypes.split("+"))
    return Result(name, target, function, dtypes, level, status, **fields)


def card(*results, suite=SUITE, version="1.0", **run):
    targets = [
        Target(name, {"lib": version}, "numpy", runs=[Run("xcompat run", "2027-01-01", {}, **run)])
        for name in dict.fromkeys(r.target for r in results)
    ]
    return assemble(suite, targets, list(results), [])


HOSTILE = (
    '=1+1 </script><img src=x onerror="window.hacked=1"> [a](http://b) ``` \x1b[2J\x00\nimport os'
)


def hostile_card():
    """Every field that holds free text holds an attack."""
    failure = result("numpy:cpu:eager/sin/float32/t", "wrong", cause=HOSTILE, reason=HOSTILE)
    failure.function = failure.section = HOSTILE
    return card(failure, version=HOSTILE)
