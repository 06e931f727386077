"""A scorecard with planted limits and faults, and a fixture that asks for advice from it."""

import json
import textwrap

import pytest
from helpers import card, result

from xcompat.commands.advise import Wanted, advise
from xcompat.scorecard import files
from xcompat.scorecard.faults.building import faults_of
from xcompat.scorecard.model import Example, Input, Trigger
from xcompat.standard.names import SECTION

NUMPY, TORCH, COMPILED = "numpy:cpu:eager", "torch:cpu:eager", "torch:cpu:inductor"
JAX, JIT, LAZY, NARROW = "jax:cpu:eager", "jax:cpu:jit", "lazy:cpu:eager", "jax-native:cpu:eager"
DECLINED = {
    JAX: ["__setitem__/values"],
    NARROW: ["__setitem__/values"],
    JIT: ["__setitem__/values", "__getitem__/mask", "nonzero/values", "unique_values/values"],
    LAZY: ["__bool__/values", "__float__/values"],
}
#: A function, a status, whether it is certain, and conditions. All are faults of torch.
PLANTED = [
    ("__getitem__", "error", True, ["key=:negative step"]),
    ("__setitem__", "error", True, ["sharing:overlap"]),
    ("var", "wrong", True, ["axis=:empty sequence"]),
    ("pow", "wrong", True, ["scalar:=0.5"]),
    ("__pow__", "wrong", False, ["broadcast:any", "values:infinite"]),
    ("max", "wrong", True, ["values:NaN", "size:64"]),
    ("cos", "wrong", True, ["layout:transposed"]),
    ("tan", "wrong", True, ["dtype:float32"]),
    ("sin", "error", True, ["dtype:uint16|complex64"]),
    ("size", "wrong", True, []),
    ("searchsorted", "wrong", True, []),
    ("std", "wrong", False, ["correction=:given"]),
    ("asarray", "wrong", False, []),
    ("sqrt", "wrong", False, []),
]
INPUTS = [Input("x", "float32", [], 1, [text]) for text in ("-inf", "0.5")]
EXAMPLES = {
    "__pow__": Example("x1 ** x2", INPUTS, "value"),
    "size": Example("x.size", INPUTS, "equals"),
    "searchsorted": Example("xp.searchsorted(x1, x2)", INPUTS, "dtype", ["int64"], "int32"),
    "std": Example("xp.std(x, correction=3)", INPUTS, "value"),
    "asarray": Example("xp.asarray(buffer)", [], "dtype"),
    "sqrt": Example("xp.sqrt(x)", INPUTS, "value", ["0.47434163"], "0.47434166"),
}
HEAD = """\
import math
import numpy as np
import array_api_extra as xpx
from array_api_compat import *
"""


@pytest.fixture(scope="module")
def scorecard(tmp_path_factory):
    results, triggers = [], []
    for target in (NUMPY, TORCH, COMPILED, JAX, JIT, LAZY, NARROW):
        for check in [*(f"{name}/values" for name in SECTION), "__getitem__/mask"]:
            outcome = "unsupported" if check in DECLINED.get(target, ()) else "pass"
            results.append(result(f"{target}/{check.replace('/', '/float32/')}", outcome))
    for function, status, certain, conditions in PLANTED:
        results.append(result(f"{TORCH}/{function}/float32/planted", status))
        about = function, function, "torch", "must", status, [results[-1].id], conditions
        triggers.append(Trigger(*about, certain=certain, reason="ValueError: planted"))
        triggers[-1].unless = ["shape:empty"]
        triggers[-1].example = EXAMPLES.get(function)
    made = card(*results)
    made.faults = faults_of(made, triggers)
    made.targets[-1].supported_dtypes = ["bool", "int32", "float32"]
    path = tmp_path_factory.mktemp("card") / "card.json"
    path.write_bytes(files.encode(made))
    return path


@pytest.fixture
def ask(scorecard, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(source, name="code.py", status=0, form="json", **options):
        if source:
            (tmp_path / name).write_text(textwrap.dedent(source))
        capsys.readouterr()
        wanted = Wanted([], [], [], [])._replace(**options)
        assert advise(name, [scorecard], wanted, form) == status
        output = capsys.readouterr()
        run.errors = output.err
        return json.loads(output.out) if form == "json" else output.out

    return run


def function(body):
    return f"{HEAD}def f(y, other):\n xp = array_namespace(y)\n{textwrap.indent(body, ' ')}\n"


def warned(advice, certain=True):
    """The targets that have a warning, with the lines of each."""
    found = {}
    for suits in advice["targets"]:
        for hazard in suits["failures"]:
            if hazard["certain"] == certain and not hazard["unusual"]:
                found.setdefault(suits["target"], []).extend(hazard["places"])
    return found


IMMUTABLE, NO_VALUES = {JAX, JIT, NARROW}, {JIT, LAZY}
