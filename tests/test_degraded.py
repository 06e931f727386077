"""Breaking a library never raises its score, and never gets past a gate."""

import random
import textwrap

import pytest
from helpers import statuses

import xcompat
from xcompat.scorecard.gates import text
from xcompat.scorecard.gates.comparison import compare, diff
from xcompat.scorecard.gates.update import update

#: array-api-strict under another name, with an array type and an inspection API of its own, and
#: with faults already, which a breakage could hide.
WRAPPED = """
import types
import numpy as np
import array_api_strict as strict
from array_api_strict import *

__version__ = "1.0"
__array_api_version__ = strict.__array_api_version__
Array = type(strict.asarray(0))
linalg = types.SimpleNamespace(det=lambda x, /: -strict.linalg.det(x), outer=strict.linalg.outer)
capabilities = strict.__array_namespace_info__().capabilities()
sound_setitem = Array.__setitem__

def __array_namespace_info__():
    info = strict.__array_namespace_info__()
    return types.SimpleNamespace(
        capabilities=lambda: capabilities, default_device=info.default_device,
        default_dtypes=info.default_dtypes, devices=info.devices, dtypes=info.dtypes)

def raising(kind):
    def refuse(*args, **keywords):
        raise kind("no")
    return refuse

def unique_values(x, /):
    return strict.unique_values(x)[1:] if x.size else strict.unique_values(x)
def flip(x, /, *, axis=None):
    return x if x.size > 64 or x.ndim > 4 else strict.flip(x, axis=axis)
Array.__setitem__ = lambda x, key, value: sound_setitem(x, key, value) if x.ndim == 2 else None
Array.__int__ = lambda x: 0
"""
ZEROING = """
def asarray(obj, /, **keywords):
    x = strict.asarray(obj, **keywords)
    if x.size > 64:
        values = np.array(x._array, order="C")
        values.reshape(-1)[64:] = 0
        return strict.asarray(values)
    return x
"""
CONVERSIONS = "__bool__ __complex__ __float__ __index__ __int__".split()
BREAKAGES = [
    ZEROING,
    "del linalg",
    "del linalg.det",
    "del flip",
    "del unique_values",
    "del unique_values\ncapabilities['data-dependent shapes'] = False",
    "unique_values = raising(NotImplementedError)\ncapabilities['data-dependent shapes'] = False",
    "capabilities['max dimensions'] = 4\nsound_flip = flip\n"
    "flip = lambda x, /, *, axis=None: raising(ValueError)() "
    "if x.ndim > 4 else sound_flip(x, axis=axis)",
    "Array.__setitem__ = raising(TypeError)",
    "Array.__setitem__ = raising(NameError)",
    "del Array.__setitem__",
    "Array.__float__ = Array.__bool__ = raising(ValueError)",
    f"for name in {CONVERSIONS}:\n    setattr(Array, name, raising(ValueError))",
    "del float32",
    "del int8",
    "repeat = lambda x, n, /, *, axis=None: strict.repeat(x, n, axis=axis) "
    "if isinstance(n, int) else raising(TypeError)()",
    "def asarray(obj, /, **keywords):\n"
    "    return raising(MemoryError)() if np.ndim(obj) > 4 else strict.asarray(obj, **keywords)",
    "from_dlpack = raising(BufferError)",
    "unique_values = lambda x, /: __import__('os').abort() "
    "if x.ndim == 0 else strict.unique_values(x)[1:]",
]
FUNCTIONS = (
    "flip unique_values __setitem__ __int__ __float__ linalg.det linalg.outer repeat".split()
)
FUNCTIONS += ["asarray", "from_dlpack", "negative"]


@pytest.fixture(scope="module")
def run(tmp_path_factory, private_cache):
    folder = tmp_path_factory.mktemp("wrapped")

    def run(*breakages, functions=FUNCTIONS, dtypes="float32,int8"):
        # Deleting twice is no further breakage.
        guarded = (
            f"try:\n{textwrap.indent(b, '    ')}\nexcept (NameError, AttributeError): pass"
            for b in breakages
        )
        (folder / "wrapped.py").write_text("\n".join([WRAPPED, *guarded]), "utf-8")
        with pytest.MonkeyPatch.context() as patch:
            patch.syspath_prepend(folder)
            patch.setenv("PYTHONDONTWRITEBYTECODE", "1")
            return xcompat.run("wrapped", functions=functions, dtypes=dtypes, jobs=1)

    return run


@pytest.fixture(scope="module")
def sound(run, tmp_path_factory):
    """The library before any breakage, and its text baseline."""
    card, path = run(), tmp_path_factory.mktemp("baseline") / "known.txt"
    update(path, card)
    return card, text.read(path)


def gate(baseline, card):
    return compare(baseline, card, all_targets=True, all_results=False, all_shards=False).status


def test_the_unbroken_library_passes_its_gates(run, sound):
    card, baseline = sound
    assert {r.function for r in card.results if r.failed} >= {"flip", "unique_values", "__int__"}
    assert not [r.id for r in card.results if r.unjudged]
    assert (gate(baseline, run()), diff(card, card).status) == (0, 0)


def mixtures(count):
    chance = random.Random(0)
    return [chance.sample(range(len(BREAKAGES)), chance.choice((2, 3))) for _ in range(count)]


@pytest.mark.parametrize("chosen", [[i] for i in range(len(BREAKAGES))] + mixtures(6), ids=str)
def test_no_breakage_raises_a_score_or_passes_a_gate(run, sound, chosen):
    before, baseline = sound
    after = run(*(BREAKAGES[i] for i in chosen))
    assert not after.problems
    assert (gate(baseline, after), diff(before, after).status) == (1, 1)
    old, new = before.targets[0].scores, after.targets[0].scores
    for figure in ("must", "linalg"):
        assert (new[figure].percent or 0) <= old[figure].percent, figure


def test_a_failed_transfer_is_the_fault_of_the_function_that_made_it(run):
    card = run(ZEROING, functions=["negative", "flip"], dtypes="float32")
    assert {r.id for r in card.results if r.failed and r.function != "flip"} == {
        "wrapped:cpu:eager/asarray/float32/transfer-wrong"
    }
    unjudged = [r for r in card.results if r.unjudged]
    assert "negative/float32/values" in {r.key for r in unjudged}
    assert str(len(unjudged)) in card.targets[0].partial
    assert "flip/float32/long" not in {r.key for r in card.results if r.status == "pass"}


def test_a_broken_way_out_is_not_blamed_on_the_call(run):
    breakage = """
def export(x, **keywords):
    values = np.array(x._array, order="C")
    values.reshape(-1)[64:] = 0
    return values.__dlpack__(**keywords)
Array.__dlpack__ = export
"""
    card = run(
        breakage + "Array.__buffer__ = Array.__array__ = raising(TypeError)",
        functions="ones",
        dtypes="float32",
    )
    assert not [r.id for r in card.results if r.failed and r.function == "ones"]
    assert any(r.unjudged for r in card.results)


@pytest.mark.parametrize(
    ("breakage", "function", "status"),
    [
        ("Array.__setitem__ = raising(TypeError)", "__setitem__", "skipped"),
        ("Array.__setitem__ = raising(NameError)", "__setitem__", "error"),
        (
            "Array.__setitem__ = lambda x, k, v: "
            "raising(TypeError)() if x.dtype == float32 else sound_setitem(x, k, v)",
            "__setitem__",
            "error",
        ),
        (BREAKAGES[12], "__float__", "skipped"),
        ("Array.__float__ = Array.__bool__ = raising(ValueError)", "__float__", "error"),
        (
            "unique_values = raising(NameError)\ncapabilities['data-dependent shapes'] = False",
            "unique_values",
            "error",
        ),
    ],
)
def test_only_what_fits_a_lawful_limit_is_excused(run, breakage, function, status):
    card = run(breakage, functions=function, dtypes="float32")
    assert statuses(card, topic="values") == {
        f"wrapped:cpu:eager/{function}/float32/values": status
    }
