"""Scorecards with planted faults, for the tests of the page."""

from helpers import SUITE, card, result
from msgspec.structs import replace

from xcompat.scorecard.assemble import assemble
from xcompat.scorecard.model import Accuracy, Example, Fault, Input, Run, Target
from xcompat.standard.names import SECTION

EAGER, DYNAMO, INDUCTOR = (f"torch:cpu:{mode}" for mode in ("eager", "dynamo", "inductor"))
CUDA, JAX, NUMPY = "torch:cuda:eager", "jax:cpu:eager", "numpy:cpu:eager"
TARGETS = (NUMPY, EAGER, DYNAMO, INDUCTOR, CUDA, JAX, "jax:cpu:jit", "strict:cpu:eager")
TAKE, ADD = f"{EAGER}/take/uint16/rank-1", f"{EAGER}/__add__/int8+int16/promotion"


def raising(source, dtype):
    example = Example(source, [Input("x", dtype, [2], 2, ["1", "0"])], "runs")
    return {"outcome": "error", "reason": f"TypeError: no code for {dtype}", "example": example}


def wrong(source, dtype="float32", outcome="wrong", **fields):
    example = Example(source, [Input("x", dtype, [1], 1, ["3"])], "value", ["1.0"], "7.0")
    reason = f"{source} gives 7.0, expected 1.0"
    return {
        "outcome": outcome,
        "cause": "wrong value",
        "reason": reason,
        "example": example,
    } | fields


def measured(largest, mean, count):
    return {"accuracy": Accuracy(largest, mean, "0.5", count, "sampled")}


#: For each check, how it ends on the targets where it does not simply pass.
PLANTED = {
    "take/uint16/rank-1": dict.fromkeys([EAGER, DYNAMO], raising("xp.take(x, x)", "uint16")),
    "take/uint16/rank-2": {},
    "take/uint32/rank-1": {EAGER: raising("xp.take(x, x)", "uint32")},
    "take/int8/rank-1": {},
    "take/float16/rank-1": {NUMPY: {"outcome": "unsupported", "lacks": "float16"}},
    "triangular_solve/float16/values": {},
    "__add__/int8+int16/promotion": {EAGER: wrong("x + x", "int8", section="type_promotion")},
    "max/float32/long": {INDUCTOR: wrong("xp.max(x)")},
    "min/float32/long": dict.fromkeys([INDUCTOR, JAX], wrong("xp.min(x)")),
    "min/float32/empty": {INDUCTOR: raising("xp.min(x)", "float32")},
    "remainder/float16/a": {INDUCTOR: wrong("x % x", "float16")},
    "remainder/float16/b": {EAGER: raising("x % x", "float16")},
    "remainder/float16/c": {EAGER: raising("x % x", "float16")},
    "sort/float32/ties": {CUDA: wrong("xp.sort(x)")},
    "__pow__/float32/accuracy": {
        DYNAMO: wrong("x ** x", outcome="inaccurate", **measured(1, 0.02, 700))
    },
    "sum/float32/accuracy": {EAGER: measured(2, 1, 300)},
    "sum/float32/accuracy-long": {EAGER: measured(14790, 101, 100)},
    "sum/float64/accuracy": {EAGER: measured(3, 0.5, 100)},
    # Many loud faults, each of which costs more points than a silent one.
    **{
        f"{name}/{dtype}/t": {EAGER: {"outcome": "missing", "cause": "missing"}}
        for name in [name for name in SECTION if name.startswith(("bitwise", "log", "fft", "is"))]
        for dtype in ("int8", "int16")
    },
    **{f"{name}/float32/ordinary": {} for name in SECTION},
}


def planted_card():
    results = [
        result(f"{target}/{key}", **outcomes.get(target, {}))
        for target in TARGETS
        for key, outcomes in PLANTED.items()
    ]
    return card(*results, about={"versions": {"lib": "2.0", "array_api_compat": "1.0"}})


def search_card():
    found = result(f"{INDUCTOR}/search/any/wrong-max-1", **wrong("xp.max(x)"))
    found.function, found.dtypes = "max", ("float32",)
    about = {"title": "max is wrong", "trigger": "a view", "owner": "torch", "points": 0}
    where = {"functions": ["max"], "results": [found.id]}
    fault = Fault(found.id, INDUCTOR, level="must", status="wrong", **about, **where)
    run = Run("xcompat search", "2027-01-01", {}, programs=1234)
    target = Target(INDUCTOR, {"torch": "2.0"}, module="torch", runs=[run])
    return assemble(replace(SUITE, search=True), [target], [found], [], [fault])


def check_card():
    """A user's function, named like one of the standard's, that assigns to an array."""
    results = [
        result(f"{target}/{name}/{dtype}/example-1", outcome, example=None)
        for target, outcome in ((NUMPY, "pass"), (JAX, "error"), ("jax:cpu:jit", "error"))
        for name, dtype in (("clip", "float32"), ("clip", "float64"))
    ]
    about = {"title": "assignment", "trigger": "mine.py:7: y[y < 0] = 0", "owner": "your code"}
    about |= {"level": "must", "status": "error", "points": 0, "remedy": "Use xp.where."}
    faults = [
        Fault(
            f"{r.target}/fault/assignment-1", r.target, functions=["clip"], results=[r.id], **about
        )
        for r in results
        if r.failed
    ]
    targets = card(*results).targets
    for target in targets:
        target.scores = {}
    return assemble(replace(SUITE, check=True), targets, results, [], faults)
