"""What is left out is never called, and all the rest is still gated."""

import pytest

import xcompat
from xcompat.scorecard.gates import text
from xcompat.scorecard.gates.comparison import compare
from xcompat.scorecard.gates.update import update

#: Arrays of a class of their own. Any use of int16, or of `argmax`, leaves a mark.
WATCHED = """
import builtins, pathlib
import array_api_strict as strict
from array_api_strict import *

def mark():
    pathlib.Path(__file__).with_name("touched").touch()

def watched(function):
    def call(*args, **keywords):
        result = function(*args, **keywords)
        if builtins.any(x.dtype == strict.int16 for x in (*arrays(args), result)):
            mark()
        return result
    return call

def arrays(args):
    return [x for x in args if isinstance(x, type(strict.asarray(0)))]

asarray, add, astype = map(watched, (strict.asarray, strict.add, strict.astype))
def argmax(x, /, **keywords):
    mark()
"""
HANGING = "floor = lambda x, /: time.sleep(99) if x.size > 4096 else np.floor(x)"


def gate(baseline, card):
    return compare(baseline, card, all_results=False).status


def test_a_dtype_and_a_function_are_never_used(library, tmp_path):
    options = {"functions": "add,astype,argmax", "dtypes": "int8,uint8", "jobs": 1}
    options["skip"] = ["i16", "argmax"]
    card = xcompat.run(library(WATCHED), **options)
    assert "without int16, argmax" in card.targets[0].partial
    assert {r.function for r in card.results} == {"add", "astype"}
    assert {r.skip for r in card.results if r.key.startswith("add/int8+uint8/")} == {"excluded"}
    assert not [r.id for r in card.results if r.failed or "int16" in r.dtypes]
    assert card.targets[0].scores["must"].percent == 100
    assert xcompat.search("mylib", programs=100, **options).targets[0].runs[0].programs > 50
    assert not (tmp_path / "touched").exists()
    xcompat.run("mylib", functions="add", dtypes="int8", jobs=1)
    assert (tmp_path / "touched").exists()


def test_a_file_leaves_out_calls_that_hang(cli, library, tmp_path):
    options = [library(HANGING), "-k", "floor", "--dtype", "float32", "-j", "1"]
    cli("run", *options, "--timeout", "0.3")
    hanging = [r.id for r in xcompat.load(tmp_path / "xcompat-out").results if r.failed]
    lines = ["# These hang.", *hanging, "floor/float32/no-such-topic  # A typo"]
    (tmp_path / "skips.txt").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    said = cli("run", *options, "--skips-file", "skips.txt").stdout
    card = xcompat.load(tmp_path / "xcompat-out")
    assert hanging
    assert not [r.id for r in card.results if r.failed]
    assert any(r.status == "pass" for r in card.results)
    assert said.count("matches no result") == 1
    assert "no-such-topic matches no result" in said


def test_a_run_with_skips_gates_what_it_runs(library, tmp_path):
    broken = "subtract = lambda a, b, /: np.add(a, b) if np.ndim(b) else np.subtract(a, b)\n"
    options = {"functions": "subtract,linalg.outer", "dtypes": "int8", "jobs": 1}
    path, whole = tmp_path / "known.txt", xcompat.run(library(broken), **options)
    update(path, whole)
    options["skip"] = ["linalg", "int16"]
    narrow = xcompat.run("mylib", **options)
    assert gate(text.read(path), narrow) == gate(text.ScorecardBaseline(whole), narrow) == 0
    update(path, narrow)
    assert gate(text.read(path), whole) == 0
    worse = xcompat.run(library("del subtract\nsubtract = lambda a, b, /: a[99999999]"), **options)
    assert gate(text.read(path), worse) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"skip": "complex182"}, "nearest: complex128"),
        ({"skip": "sinn/float32"}, "nearest: sin"),
        ({"skip": "numpy:cpu:eager/fault/x-1"}, "FUNCTION/DTYPES"),
        ({"skip": "sin", "functions": "sin"}, "left out"),
        ({"skip": "uint*", "dtypes": "uint8"}, "left out"),
        ({"skips_file": "absent.txt"}, "cannot read absent.txt"),
    ],
)
def test_a_wrong_skip_is_refused(options, message):
    with pytest.raises(xcompat.XcompatError, match=message):
        xcompat.run("numpy", jobs=1, **options)


def test_a_library_without_views_may_need_a_copy_to_reshape(library):
    name = library("""
        from array_api_strict import *
        sound = reshape

        def reshape(x, /, shape, *, copy=None):
            if copy is False:
                raise ValueError("a copy is needed")
            return sound(x, shape, copy=copy)
    """)
    card = xcompat.run(name, functions="reshape", dtypes="float32", jobs=1)
    assert [r.id for r in card.results if r.failed] == []
    assert any(r.status == "pass" for r in card.results)
