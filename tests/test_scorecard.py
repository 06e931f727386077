"""Findings and merging."""

import gzip

import pytest
from helpers import SUITE, card, result
from msgspec.structs import replace

import xcompat
from xcompat.scorecard import files
from xcompat.scorecard.assemble import merge, side_by_side

T = "torch:cpu:eager"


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


def test_a_finding_never_contradicts_its_results():
    outcomes = {"a": ("wrong", "pass"), "b": ("pass", "error"), "c": ("pass", "error")}
    made = card(
        *(
            result(f"torch:cpu:{mode}/f/int8/{topic}", outcome)
            for topic, pair in outcomes.items()
            for mode, outcome in zip(("eager", "inductor"), pair, strict=True)
        )
    )
    assert [(f.summary, len(f.results)) for f in made.findings] == [
        ("f, int8 (a): is wrong in eager; works in inductor", 1),
        ("f, int8 (b, c): raises in inductor; works in eager", 2),
    ]


def test_a_dtype_that_fails_too_is_not_said_to_work():
    failing = {"int8/a", "int8/b", "int16/b"}
    names = (f"{dtype}/{topic}" for dtype in ("int8", "int16", "int32") for topic in "ab")
    made = card(*(result(f"{T}/f/{n}", "error" if n in failing else "pass") for n in names))
    assert made.findings[0].summary == "f, int8: raises; works for int32"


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


def gpu_run(version):
    return card(
        result(f"{T}/f/int8/t"), result("torch:cuda:eager/f/int8/t", "error"), version=version
    )


@pytest.mark.parametrize("combine", [merge, side_by_side])
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("version", "kinds"), [("2.13.0+cu130", ["device-mismatch"]), ("2.10.0", [])]
)
def test_a_gpu_run_may_repeat_the_cpu_targets(combine, order, version, kinds):
    cpu = card(result(f"{T}/f/int8/t"), version="2.13.0+cpu")
    both = combine([cpu, gpu_run(version)][::order])
    versions = {target.name: target.versions["lib"] for target in both.targets}
    assert versions == {T: "2.13.0+cpu", "torch:cuda:eager": version}
    assert len(both.results) == 2
    assert [finding.kind for finding in both.findings] == kinds


def test_the_published_set_takes_a_gpu_run_of_other_cases(tmp_path, monkeypatch):
    cpu = card(result(f"{T}/f/int8/t", "wrong"), suite=replace(SUITE, digest="other"))
    for name, made in {"cpu": cpu, "cuda": gpu_run("1.0")}.items():
        (tmp_path / f"{name}.json.gz").write_bytes(gzip.compress(files.encode(made)))
    monkeypatch.setattr(files, "shipped", lambda _: tmp_path)
    assert [r.status for r in xcompat.load().results] == ["wrong", "error"]


def test_modes_of_two_releases_are_not_compared():
    eager = card(result(f"{T}/f/int8/t"))
    compiled = card(result("torch:cpu:inductor/f/int8/t", "error"), version="2.0")
    assert merge([eager, compiled]).findings == []


def test_works_answers_from_the_published_scorecards():
    published = xcompat.load()
    assert xcompat.works(published, "take", "u16", "numpy")
    assert xcompat.works(published, "triangular_solve", "float16", "jax")
    assert not xcompat.works(published, "sin", "bfloat16", "numpy")
    with pytest.raises(xcompat.XcompatError, match="nearest: take"):
        xcompat.works(published, "taek", None, "numpy")
