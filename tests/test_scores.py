"""The figures, and what is said beside them."""

import pytest
from helpers import card, result
from hypothesis import given
from hypothesis import strategies as st

import xcompat
from xcompat.reports import formats, formatting, terminal
from xcompat.reports.analysis import Analysis
from xcompat.scorecard.model import Example

T = "torch:cpu:eager"


def figures(*results, **fields):
    scores = card(*results, **fields).targets[0].scores
    return {name: score.percent for name, score in scores.items()}


def test_each_function_weighs_the_same():
    assert figures(
        *(result(f"{T}/add/int8/t{i}") for i in range(9)),
        result(f"{T}/add/int16/t", "error"),
        result(f"{T}/take/int8/t", "missing"),
        result(f"{T}/add/float16/t", "wrong", "extra"),
        result(f"{T}/fft.fft/complex64/t"),
        result(f"{T}/linalg.det/float32/t", "unsupported", lacks="linalg"),
    ) == {"must": 45, "supported": 45, "linalg": None, "fft": 100, "should": None, "extra": 0}


@pytest.mark.parametrize(
    ("skip", "must", "supported"),
    [
        ("inapplicable", 100, 100),
        ("unobservable", 100, 100),
        ("unsupported", 50, 100),
        ("unjudged", 50, 50),
    ],
)
def test_which_skips_cost_points(skip, must, supported):
    found = figures(result(f"{T}/add/int8/t"), result(f"{T}/nonzero/int8/t", skip))
    assert (found["must"], found["supported"]) == (must, supported)


def test_supported_leaves_out_only_what_the_absent_dtypes_explain():
    found = figures(
        result(f"{T}/add/int8/t"),
        result(f"{T}/add/int8+int64/t", "error"),
        result(f"{T}/add/int8/wide", "missing", example=Example("x", [], "dtype")),
        result(f"{T}/take/int8/t", "missing"),
        about={"supported_dtypes": ["int8"]},
    )
    assert (found["must"], found["supported"]) == (16.66, 50)


NAMES = [
    f"{T}/{f}/int8/{topic}" for f in ("add", "sin", "linalg.det", "fft.fft") for topic in "abc"
]
LOSSES = st.sampled_from(["wrong", "error", "missing", "crash", "unsupported", "unjudged"])


@given(
    st.fixed_dictionaries(dict.fromkeys(NAMES, st.just("pass") | LOSSES)),
    st.dictionaries(st.sampled_from(NAMES), LOSSES),
)
def test_breaking_or_deleting_never_raises_a_figure(before, damage):
    old, new = (figures(*map(result, s, s.values())) for s in (before, before | damage))
    for name in ("must", "linalg", "fft"):
        assert (new[name] or 0) <= (old[name] or 0)


def test_a_score_is_never_rounded_up_to_100():
    shown = [formatting.figure(score) for score in (99.99, 100, 57.3, None)]
    assert shown == ["99.9%", "100%", "57.3%", "-"]


def summaries(made):
    lines = terminal.scorecard(Analysis(made), 120)
    table = formats.score_table(made.targets)
    return ["\n".join(lines), "\n".join(table), formatting.citation(made, made.targets[0])]


def test_unjudged_results_make_a_run_partial(tmp_path):
    made = card(
        result(f"{T}/add/int8/t"),
        result(f"{T}/add/int8/u", "unjudged"),
        result(f"{T}/add/float16/u", "unjudged", "extra"),
    )
    assert all("2 results unjudged" in text for text in summaries(made))
    xcompat.save(made, tmp_path)
    assert not (tmp_path / "badges").exists()


@pytest.mark.parametrize(
    ("more", "words"), [({"array_api_compat": "1.16"}, "with array-api-compat"), ({}, "alone")]
)
def test_a_score_says_what_it_is_of(more, words):
    versions = {"torch": "2.13", **more, "scipy": "1.17"}
    made = card(
        result(f"{T}/add/int8/t"),
        result(f"{T}/isin/int8/t", "missing", newer_standard=True),
        about={"versions": versions, "claimed_api_version": "2024.12"},
    )
    for text in summaries(made):
        assert words in text
        assert "2024.12" in text
        assert "1 failure only under a newer standard" in text
    assert "scipy 1.17" in summaries(made)[2]
    assert f"| torch {words}</text>" in formats.badge(made, made.targets[0])


def test_the_terminal_says_which_copy_of_a_library_was_tested():
    made = card(
        result("mylib:cpu:eager/f/any/t"),
        result(f"{T}/f/any/t"),
        about={"origin": "working folder"},
    )
    said = [line for line in terminal.scorecard(Analysis(made), 120) if "working folder" in line]
    assert said == ["mylib:cpu:eager: tested the copy in the working folder."]


@pytest.mark.parametrize("width", [100, 120])
@pytest.mark.parametrize(
    "name", ["torch-native:cpu:eager", "array_api_compat.dask.array:cpu:eager"]
)
def test_the_table_fits(width, name):
    made = card(result(f"{name}/f/int8/t"), version="2.13.0+cpu")
    lines = terminal.scorecard(Analysis(made), width)
    assert max(map(len, lines)) <= width
    assert {"tested", "must", "supported", "extra", "faults", "silent"} <= set(lines[2].split())
