"""The files in released/ were written by xcompat 0.1.0, of the library below. They keep working."""

import json
import shutil
from pathlib import Path

import pytest
from helpers import SUITE, card, result
from msgspec.structs import replace

import xcompat

RELEASED = Path(__file__).parent / "released"
SCORECARD = RELEASED / "scorecard.json.gz"
LIBRARY = """
del linalg
def square(x, /):
    if x.dtype == np.int8:
        raise TypeError("no int8")
    return np.square(x)
"""


def test_loading_keeps_the_scores_and_report_recomputes_them(cli, tmp_path):
    [stored] = xcompat.load(SCORECARD).targets
    assert list(stored.scores) == ["must", "should", "extra"]
    assert stored.scores["must"].skipped > 0
    assert "int8" in stored.supported_dtypes
    assert "bfloat16" not in stored.supported_dtypes
    cli("report", SCORECARD, "--baseline", SCORECARD)
    [target] = xcompat.load(tmp_path / "xcompat-out").targets
    assert target.partial == stored.partial
    assert target.scores["must"].percent == stored.scores["must"].percent
    assert target.scores["must"].skipped == 0
    assert target.scores["linalg"].percent is None


@pytest.mark.parametrize("known", ["scorecard.json.gz", "known.txt"])
def test_a_released_baseline_gates(cli, library, known):
    run = ["run", library(LIBRARY), "-k", "square", "-k", "flip", "--baseline", RELEASED / known]
    cli(*run)
    library(LIBRARY.replace("== np.int8", "in (np.int8, np.int16)"))
    assert " square int16 " in cli(*run, status=1).stdout


def test_an_update_accepts_the_skips_that_a_released_baseline_could_not_list(
    cli, library, tmp_path
):
    shutil.copy(RELEASED / "known.txt", tmp_path)
    run = ["run", library(LIBRARY), "-k", "square", "-k", "linalg.det", "--baseline", "known.txt"]
    assert "--update-baseline accepts them" in cli(*run, status=1).stdout
    cli(*run, "--update-baseline")
    cli(*run)
    library(LIBRARY.replace('raise TypeError("no int8")', "return x"))
    assert "got worse" in cli(*run, status=1).stdout


def test_a_released_recording_gates(cli):
    arguments = ["--scorecard", SCORECARD, "--require", "mylib", "--json"]
    advice = json.loads(cli("advise", RELEASED / "usage.json", *arguments, status=1).stdout)
    [failure] = advice["targets"][0]["failures"]
    assert (failure["function"], failure["places"]) == ("square", ["package.py:3"])


@pytest.mark.parametrize(
    ("reason", "skip", "lacks"),
    [
        ("no graph: nothing here is compiled", "inapplicable", ""),
        ("the input could not be made: strides is incompatible with shape", "inapplicable", ""),
        ("the signature cannot be inspected", "unobservable", ""),
        ("no bfloat16, which the standard does not require", "unsupported", "bfloat16"),
        ("no fft extension, which is optional", "unsupported", "fft"),
        ("needs values while tracing (ConcretizationTypeError)", "unsupported", ""),
        ("the input could not be made: out of memory", "unjudged", ""),
        ("the input does not reach the library intact", "unjudged", ""),
        ("not run: the library dies in most functions", "unjudged", ""),
    ],
)
def test_the_kind_of_an_old_skip(tmp_path, reason, skip, lacks):
    old = card(result("numpy:cpu:eager/f/int8/t", "skipped", reason=reason))
    old.suite, old.results[0].skip = replace(SUITE, revision=1), None
    xcompat.save(old, tmp_path)
    [loaded] = xcompat.load(tmp_path).results
    assert (loaded.skip, loaded.lacks) == (skip, lacks)
