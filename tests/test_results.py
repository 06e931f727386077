"""A result keeps all of its failures, with signatures that a baseline can hold."""

import shutil

import pytest
from helpers import statuses
from measure.reproducers import discrepancy

import xcompat
from xcompat.paths import shipped

RAISES_FOR_LAST = """
def flip(x, /, *, axis=None):
    if axis == -1:
        raise ValueError("no")
    return np.flip(x, axis)
"""
ALSO_WRONG_FOR_FIRST = RAISES_FOR_LAST.replace(
    "np.flip(x, axis)", "x if axis == 0 else np.flip(x, axis)"
)
WRONG_FOR = "def flip(x, /, *, axis=None):\n    return x if axis in {} else np.flip(x, axis)"
FLIP = ["run", "mylib", "-k", "flip", "--dtype", "float32"]


def result(card, key):
    return next(r for r in card.results if r.key == key)


def test_one_fault_does_not_hide_another(library):
    card = xcompat.run(library(ALSO_WRONG_FOR_FIRST), functions="flip", dtypes="float32")
    axes = result(card, "flip/float32/axes")
    assert axes.status == "wrong"
    assert [f.signature.partition("@")[0] for f in axes.failures] == ["wrong-value", "error"]
    assert "axis=0" in axes.example.source
    assert "axis=-1" in axes.failures[1].example.source


def test_signatures_survive_a_new_seed(library):
    name = library(ALSO_WRONG_FOR_FIRST + "\nsin = lambda x, /: np.where(x == x, np.sin(x), 0)")

    def signatures(seed):
        card = xcompat.run(name, functions="flip,sin", dtypes="float32,int8", seed=seed)
        failed = (r for r in card.results if r.failed and r.level == "must")
        return {(r.id, f.signature) for r in failed for f in r.failures}

    assert signatures(0) == signatures(1)
    assert len(signatures(0)) > 10


@pytest.mark.parametrize(
    ("first", "second", "heading"),
    [
        (WRONG_FOR.format([-1]), WRONG_FOR.format([-1, 1]), "a failure that is not known"),
        (RAISES_FOR_LAST, WRONG_FOR.format([-1]), "got worse"),
        (
            WRONG_FOR.format([-1]),
            RAISES_FOR_LAST.replace('raise ValueError("no")', "os.abort()"),
            "got worse",
        ),
    ],
)
def test_a_second_or_a_worse_fault_is_a_regression(cli, library, first, second, heading):
    library(first)
    cli(*FLIP, "--out", "old", "--baseline", "known.txt", "--update-baseline")
    cli(*FLIP, "--seed", 7, "--baseline", "known.txt")
    library(second)
    shown = cli(*FLIP, "--out", "new", "--baseline", "known.txt", status=1).stdout
    assert " axes" in shown.partition(heading)[2].partition("\n\n")[0]
    assert heading in cli("diff", "old", "new", status=1).stdout


def test_adding_a_variant_changes_no_other_result(library, tmp_path):
    """The library logs its calls, so that they are compared and not only their verdicts."""
    name = library(f"""
        def roll(x, /, shift, *, axis=None):
            if shift != 11:
                with open({str(tmp_path / "calls.log")!r}, "a") as log:
                    print(x.dtype, x.shape, x.strides, x.tobytes()[:32], shift, axis, file=log)
            return np.roll(x, shift, axis)
    """)
    cases = shutil.copytree(shipped("cases"), tmp_path / "cases")

    def run():
        card = xcompat.run(name, functions="roll", cases=cases, jobs=1)
        calls = (tmp_path / "calls.log").read_text().splitlines()
        (tmp_path / "calls.log").unlink()
        return statuses(card), calls

    before, calls = run()
    file, first = cases / "manipulation_functions.py", '        on("axes", BOX, 1, axis=-1),\n'
    assert first in file.read_text()
    file.write_text(
        file.read_text().replace(first, f'        on("new", BOX, 11, axis=0),\n{first}')
    )
    after, calls_after = run()
    assert calls_after == calls
    assert before.items() < after.items()
    assert {name.rpartition("/")[2] for name in after.keys() - before.keys()} <= {
        "new",
        "zero-sign",
    }


def test_a_call_that_is_not_pointwise_is_shrunk(library):
    name = library("max = lambda x, /, **kw: np.max(x, **kw) + (x.dtype == np.int16)")
    card = xcompat.run(name, functions="max", dtypes="int16")
    [x] = result(card, "max/int16/long").example.inputs
    assert x.size <= 4


def test_a_failure_of_values_cites_the_rule_for_values(library):
    name = library("""
        def divide(x1, x2, /):
            return x1 * (1 / np.asarray(x2, np.result_type(x1, x2)))
        def add(x1, x2, /):
            return np.add(x1, x2).astype(getattr(x1, "dtype", None) or x2.dtype)
    """)
    card = xcompat.run(name, functions="divide,add", dtypes="float32")
    sections = {r.key: r.section for r in card.results if r.failed}
    assert sections["divide/float32/broadcasting"] == "accuracy"
    assert sections["add/float32+float64/promotion"] == "type_promotion"
    by_value = {r.section for r in card.results if r.failed and r.example.check == "value"}
    assert not by_value & {"type_promotion", "broadcasting"}


def test_a_failure_that_only_a_newer_standard_brings_is_marked(library):
    name = library("""
        __array_api_version__ = "2024.12"
        del isin
        meshgrid = lambda *arrays, **kw: list(np.meshgrid(*arrays, **kw))
        def permute_dims(x, /, axes):
            if [a for a in axes if a < 0]:
                raise ValueError("negative")
            return np.transpose(x, axes) if x.ndim != 6 else x
    """)
    card = xcompat.run(name, functions="isin,meshgrid,permute_dims", dtypes="float32,int8")
    marked = {r.key: r.newer_standard for r in card.results if r.failed}
    assert marked["isin/int8/values"]
    assert marked["meshgrid/float32/values"]
    assert marked["permute_dims/float32/negative-axes"]
    assert not marked["permute_dims/float32/high-rank"]


@pytest.mark.parametrize(
    ("source", "function", "dtype"),
    [
        ("negative = lambda x, /: 0 - x", "negative", "complex64"),
        ("where = lambda c, a, b, /: np.where(c, a, b) + 0", "where", "float32"),
        ("asin = lambda x, /: np.arcsin(x) + 0", "asin", "complex64"),
        (
            "std = lambda x, /, *, axis=None, **kw: "
            "xp_std(x, axis=None if axis == () else axis, **kw)",
            "std",
            "float64",
        ),
        (
            "count_nonzero = lambda x, /, *, axis=None, **kw: "
            "np.asarray(np.count_nonzero(x, None if axis == () else axis, **kw))",
            "count_nonzero",
            "bool",
        ),
    ],
)
def test_what_the_standard_does_not_spell_out_is_not_required(
    library, numpy_card, source, function, dtype
):
    name = library(f"xp_std = std\n{source}")
    card = xcompat.run(name, functions=function, dtypes=dtype)
    numpys = {r.key for r in numpy_card.results if r.failed}
    own = [r for r in card.results if r.failed and r.key not in numpys and r.dtypes == (dtype,)]
    levels = {"should", "extra"} if function == "asin" else {"should"}  # Some signs are C99's.
    assert {r.level for r in own} == levels, [(r.level, r.reason) for r in own]


def test_a_library_may_omit_array_repeats_but_not_break_them(library):
    refusing = """
        def repeat(x, repeats, /, *, axis=None):
            if not isinstance(repeats, int) and {}:
                raise NotImplementedError
            return np.repeat(x, repeats, axis)
    """
    for condition, status in (("True", "skipped"), ("axis is None", "error")):
        card = xcompat.run(library(refusing.format(condition)), functions="repeat", dtypes="f32")
        assert result(card, "repeat/float32/array-repeats").status == status


def test_an_excused_error_is_not_published_as_accuracy(library):
    name = library("""
        def asin(x, /):
            if x.dtype.kind == "c":  # The other side of the cut.
                return np.where(x.imag == 0, np.arcsin(x).conj(), np.arcsin(x))
            return np.where(np.abs(x) < 2 * np.finfo(x.dtype).tiny, 0 * x, np.arcsin(x))
    """)
    card = xcompat.run(name, functions="asin", dtypes="float32,complex64")
    measured = [r for r in card.results if r.accuracy and r.topic.startswith("accuracy")]
    assert {r.status for r in measured} == {"pass"}
    assert max(r.accuracy.max_ulp for r in measured) <= 16
    assert result(card, "asin/complex64/branch-cuts").failed


HISTORY_FAULTS = {
    "result handed out again": """
        last = {}
        def zeros(shape, *, dtype=None, device=None):
            return last.setdefault((str(shape), str(dtype)), np.zeros(shape, dtype))
    """,
    "cache keyed on the array's identity": """
        last = {}
        def sort(x, /, *, axis=-1, descending=False, stable=True, sound=sort):
            key = id(x), axis, descending
            if key not in last:
                last[key] = x, sound(x, axis=axis, descending=descending)
            return last[key][1].copy()
    """,
    "1 and 1.0 collide": """
        last = [None, None]
        def full(shape, fill_value, *, dtype=None, device=None):
            if last[0] != (shape, fill_value, dtype) or dtype is not None:
                last[:] = (shape, fill_value, dtype), np.full(shape, fill_value, dtype)
            return last[1].copy()
    """,
    "one buffer for all results": """
        buffers = {}
        def flip(x, /, *, axis=None):
            out = buffers.setdefault((x.shape, x.dtype), np.empty(x.shape, x.dtype))
            out[...] = np.flip(x, axis)
            return out
    """,
}


@pytest.mark.parametrize("name", HISTORY_FAULTS)
def test_call_history(library, name):
    function = HISTORY_FAULTS[name].split("def ")[1].partition("(")[0]
    card = xcompat.run(library(HISTORY_FAULTS[name]), functions=function)
    failures = [r for r in card.results if r.failed and r.topic == "history"]
    assert failures
    assert not discrepancy(failures[0], card.targets[0])


def test_overlapping_arguments_reach_the_library_and_its_reproducer(library):
    name = library("""
        def subtract(x1, x2, /):
            arrays = isinstance(x1, np.ndarray) and isinstance(x2, np.ndarray)
            overlap = arrays and x1 is not x2 and np.shares_memory(x1, x2)
            return np.subtract(x1, x1 if overlap else x2)
    """)
    card = xcompat.run(name, functions="subtract")
    failures = [r for r in card.results if r.failed]
    assert {r.topic.removesuffix("-should") for r in failures} == {
        "combinations",
        "more-combinations",
    }
    assert not discrepancy(failures[0], card.targets[0])


def test_deep_reaches_past_2_to_the_24(library):
    name = library("""
        negative = lambda x, /: np.concatenate([-x[:2**24], x[2**24:]]) if x.size > 2**24 else -x
        def argmax(x, /, **keywords):
            return np.asarray(np.argmax(x, **keywords)).astype("float32").astype("int64")
    """)
    options = {"functions": "negative,argmax", "dtypes": "float32"}
    assert not any(r.failed for r in xcompat.run(name, **options).results)
    deep = xcompat.run(name, deep=True, **options)
    failed = {r.key for r in deep.results if r.failed and r.level == "must"}
    assert failed == {"negative/float32/large-2-24", "argmax/float32/large-2-24"}
    assert "triples" in {r.topic for r in deep.results}
