"""Scores, findings, causes, merging, diffs and baselines."""

import pytest
from helpers import SUITE, card, result
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

import xcompat
from xcompat.reports import formatting
from xcompat.scorecard import baseline
from xcompat.scorecard.assemble import merge
from xcompat.scorecard.causes import causes
from xcompat.scorecard.diff import diff

T = "torch:cpu:eager"


def test_each_function_weighs_the_same_and_skips_not_at_all():
    scores = (
        card(
            *(result(f"{T}/add/int8/t{i}") for i in range(9)),
            result(f"{T}/add/int16/t", "error"),
            result(f"{T}/take/int8/t", "missing"),
            result(f"{T}/nonzero/int8/t", "skipped"),
            result(f"{T}/add/float16/t", "wrong", "extra"),
        )
        .targets[0]
        .scores
    )
    assert [scores[level].percent for level in ("must", "should", "extra")] == [45, None, 0]


def test_a_score_is_never_rounded_up_to_100():
    assert [formatting.figure(score) for score in (99.99, 100, 57.3, None)] == [
        "99.9%",
        "100%",
        "57.3%",
        "-",
    ]


def test_mismatches_need_one_side_that_works():
    made = card(
        *(
            result(f"torch:cpu:{mode}/take/uint16/t", "error")
            for mode in ("aot_eager", "eager", "dynamo")
        ),
        result("torch:cpu:inductor/take/uint16/t"),
        result("torch:cuda:eager/take/uint16/t"),
        result("torch:cpu:eager/add/int8/t", "error"),
        result("torch:cpu:inductor/add/int8/t", "wrong"),
        result("torch:cpu:dynamo/add/int8/t", "skipped"),
        result("jax:cpu:eager/add/int8/t"),
    )
    assert [(f.kind, f.summary) for f in made.findings] == [
        ("mode-mismatch", "take, uint16: raises in eager, dynamo and aot_eager; works in inductor"),
        ("device-mismatch", "take, uint16: raises on cpu; works on cuda"),
    ]


def test_a_dtype_gap_records_the_float32_fix(library):
    name = library("""
        def refusing(function):
            def call(x, /):
                if x.dtype == np.float16:
                    raise TypeError("no float16")
                return function(x)
            return call
        sin, cos = refusing(np.sin), refusing(lambda x: np.cos(x) if x.size < 2**16 else np.sin(x))
    """)
    made = xcompat.run(name, functions=["sin", "cos"])
    assert [(f.kind, f.function, f.dtypes, f.float32_fix) for f in made.findings] == [
        ("dtype-gap", "cos", ("float16",), False),
        ("dtype-gap", "sin", ("float16",), True),
    ]
    assert {r.status for r in made.results if r.dtypes == ("float16",)} == {"error"}


def test_many_failures_read_as_one_cause():
    failures = [result(f"{T}/f{i}/uint{n}/t", "error") for i in range(40) for n in (64, 16, 32)]
    assert [c.headline for c in causes(failures)] == [
        "uint16, uint32, uint64: no kernel in 40 functions"
    ]


@pytest.mark.parametrize(
    ("other", "words"),
    [
        ({"suite": replace(SUITE, digest="other")}, "different cases"),
        ({"suite": replace(SUITE, api_version="2024.12")}, "different standard version"),
        ({"version": "2.0"}, "lib 1.0 -> 2.0"),
        ({}, "is pass in one scorecard and wrong in another"),
    ],
)
def test_merge_refuses_to_blend(other, words):
    with pytest.raises(xcompat.XcompatError, match=words):
        merge([card(result(f"{T}/add/int8/t")), card(result(f"{T}/add/int8/t", "wrong"), **other)])


def test_merging_machines_finds_what_neither_shows():
    cpu, gpu = (
        card(result("jax:cpu:eager/f/float16/t")),
        card(result("jax:cuda:eager/f/float16/t", "error")),
    )
    assert [finding.kind for finding in merge([cpu, gpu]).findings] == ["device-mismatch"]


def test_a_vanished_or_skipped_failure_is_no_fix(tmp_path):
    old = card(*(result(f"{T}/{name}/int8/t", "error") for name in ("fixed", "skipped", "gone")))
    new = card(
        result(f"{T}/fixed/int8/t"),
        result(f"{T}/skipped/int8/t", "skipped"),
        suite=replace(SUITE, digest="new"),
    )
    found = diff(old, new)
    assert [r.function for r in found.fixed] == ["fixed"]
    assert {r.function for r in found.unjudged} == {"skipped", "gone"}
    assert "different cases" in found.notes[0]
    path = tmp_path / "known.txt"
    baseline.Baseline().update(baseline.Baseline().compare(old), path)
    known = baseline.read(path)
    known.update(known.compare(new), path)
    assert baseline.read(path).known == {f"{T}/skipped/int8/t", f"{T}/gone/int8/t"}


KNOWN = f"""\
# Ours.

# See the tracker.
{T} take uint16,uint32 rank-1  # no kernel
# Harmless.
{T} add int8+int16 promotion # rare
# The end.
"""


def test_an_update_keeps_every_comment(tmp_path):
    path = tmp_path / "known.txt"
    path.write_text(KNOWN)
    known = baseline.read(path)
    now = card(
        result(f"{T}/take/uint16/rank-1"),
        result(f"{T}/take/uint32/rank-1", "error"),
        result(f"{T}/add/int8+int16/promotion"),
        result(f"{T}/max/any/t", "wrong"),
    )
    known.update(known.compare(now), path)
    assert path.read_text().splitlines() == [
        "# Ours.",
        "",
        "# Harmless.",
        f"# fixed: {T} add  # rare",
        f"{T} max any t",
        "# See the tracker.",
        f"{T} take uint32 rank-1  # no kernel",
        "# The end.",
    ]


@pytest.mark.parametrize(
    "saved",
    [
        KNOWN.replace("\n", "\r\n").encode("utf-8-sig"),
        KNOWN.replace("\n", "  \n\n").rstrip().encode(),
        KNOWN.replace(" take ", "\ttake\t").replace(",", ", ").encode(),
        KNOWN.replace(T, "PyTorch").replace("uint16", "U16").encode(),
        KNOWN.replace(" add int8+int16 ", "/add/int8+int16/").encode(),
    ],
)
def test_a_baseline_as_editors_save_it(tmp_path, saved):
    (tmp_path / "known.txt").write_bytes(saved)
    keys = ("take/uint16/rank-1", "take/uint32/rank-1", "add/int8+int16/promotion")
    assert baseline.read(tmp_path / "known.txt").known == {f"{T}/{key}" for key in keys}


@pytest.mark.parametrize(
    ("saved", "words"),
    [
        (KNOWN.encode("utf-16"), "not UTF-8"),
        (b"\n\ntorch take", "line 3"),
        (b"torch take unit8 t", "nearest: uint8"),
    ],
)
def test_a_baseline_that_cannot_be_read_says_why(tmp_path, saved, words):
    (tmp_path / "known.txt").write_bytes(saved)
    with pytest.raises(xcompat.XcompatError, match=words):
        baseline.read(tmp_path / "known.txt")


@given(
    st.sets(
        st.tuples(
            *map(st.sampled_from, (["f", "g"], ["any", "int8", "bool", "int8+int16"], "abc"))
        ),
        min_size=1,
    )
)
def test_the_compact_text_stands_for_exactly_the_failures(tmp_path_factory, keys):
    path = tmp_path_factory.getbasetemp() / "round-trip.txt"
    ids = {"/".join((T, *key)) for key in keys}
    baseline.Baseline().update(
        baseline.Baseline().compare(card(*(result(i, "error") for i in ids))), path
    )
    assert baseline.read(path).known == ids


def test_works_answers_from_the_published_scorecards():
    published = xcompat.load()
    assert xcompat.works(published, "take", "u16", "numpy")
    assert xcompat.works(published, "triangular_solve", "float16", "jax")
    assert not xcompat.works(published, "sin", "bfloat16", "numpy")
    with pytest.raises(xcompat.XcompatError, match="nearest: take"):
        xcompat.works(published, "taek", None, "numpy")
