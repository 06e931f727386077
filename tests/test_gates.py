"""What a gate lets through. Each rule holds for a text baseline, a scorecard and a diff alike."""

import pytest
from helpers import SUITE, card, result
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from xcompat.reports.comparison import verdict
from xcompat.scorecard.assemble import assemble
from xcompat.scorecard.gates import text
from xcompat.scorecard.gates.changes import Change
from xcompat.scorecard.gates.comparison import compare, diff
from xcompat.scorecard.gates.known import ScorecardBaseline
from xcompat.scorecard.gates.update import update
from xcompat.scorecard.model import REVISION, Target

T = "torch:cpu:eager"
F = f"{T}/f/int8/t"
OTHER = result(f"{T}/g/int8/t")
FIRST, NEXT = replace(SUITE, revision=1), replace(SUITE, revision=REVISION + 1)


@pytest.fixture(scope="module", params=["text", "scorecard", "diff"])
def gate(request, tmp_path_factory):
    def hold(old, new):
        if request.param == "diff":
            return diff(old, new)
        if request.param == "scorecard":
            return compare(ScorecardBaseline(old), new)
        path = tmp_path_factory.mktemp("gate") / "known.txt"
        update(path, old)
        return compare(text.read(path), new)

    return hold


def changes(found):
    return [change for change, results in found.results.items() for _ in results]


@pytest.mark.parametrize(
    ("before", "after", "change", "status"),
    [
        ("pass", "error", Change.NEW_FAILURE, 1),
        ("pass", "unsupported", Change.LOST_PASS, 1),
        ("pass", "unobservable", Change.LOST_PASS, 1),
        ("pass", "unjudged", Change.LOST_PASS, 1),
        ("error", "unjudged", Change.NO_LONGER_CHECKED, 1),
        ("error", "inapplicable", Change.NO_LONGER_CHECKED, 1),
        ("error", "wrong", Change.WORSE, 1),
        ("wrong", "crash", Change.WORSE, 1),
        ("inaccurate@a", "timeout@a", Change.WORSE, 1),
        ("wrong@a", "wrong@a,error@b", Change.OTHER_FAILURE, 1),
        ("wrong@a", "wrong", Change.OTHER_FAILURE, 1),
        ("wrong-dtype", "wrong-shape", Change.OTHER_FAILURE, 1),
        ("error", "missing", Change.OTHER_FAILURE, 1),
        ("unsupported", "error", Change.NEW_FAILURE, 1),
        ("inapplicable", "unsupported", Change.LOST_PASS, 1),
        ("error", "error@a", Change.MILDER, 0),
        ("crash@a", "wrong-dtype@a", Change.MILDER, 0),
        ("error", "pass", Change.FIXED, 0),
        ("unsupported", "pass", Change.GAINED, 0),
        ("wrong@a,error@b", "wrong@a,error@b", None, 0),
        ("unsupported", "unsupported", None, 0),
        ("inapplicable", "inapplicable", None, 0),
    ],
)
def test_one_result(gate, before, after, change, status):
    found = gate(card(result(F, before)), card(result(F, after)))
    assert (changes(found), found.status) == ([change] if change else [], status)


def unavailable():
    broken = Target(T, {}, unavailable="ImportError")
    sound = card(result("jax:cpu:eager/f/int8/t"))
    return assemble(SUITE, [broken, *sound.targets], sound.results, [])


@pytest.mark.parametrize(
    "new",
    [
        card(OTHER, shard=(1, 2)),
        card(OTHER, functions=["g"]),
        card(OTHER, incomplete="stopped after 1 minutes"),
        card(OTHER, result(F, "unjudged"), problems=["error in a case"]),
        card(result("jax:cpu:eager/f/int8/t")),
        card(OTHER, suite=replace(SUITE, api_version="2023.12")),
        card(OTHER, suite=FIRST),
    ],
)
def test_what_was_not_checked_does_not_pass(gate, new):
    assert gate(card(result(F, "error"), OTHER), new).status == 2


def test_a_regression_outranks_a_gap(gate):
    assert gate(card(result(F), OTHER), card(result(F, "wrong"), shard=(1, 2))).status == 1


def test_a_target_that_no_longer_imports():
    assert changes(diff(card(result(F)), unavailable())) == [Change.LOST_PASS]
    assert compare(text.parse(f"{T} revision=2", ""), unavailable()).status == 2


@pytest.mark.parametrize("run", [{"functions": ["G*"]}, {"shard": (1, 2)}, {"dtypes": ["int8"]}])
def test_a_filtered_run_gates_what_it_ran(run):
    old = ScorecardBaseline(card(OTHER, result(f"{T}/f/int16/t"), result("jax:cpu:eager/f/any/t")))
    asked = {"all_targets": False, "all_results": False, "all_shards": False}
    assert compare(old, card(OTHER, **run), **asked).status == 0
    assert compare(old, card(result(OTHER.id, "error"), **run), **asked).status == 1


def test_a_diff_of_like_or_wider_runs_passes():
    shard = card(OTHER, shard=(1, 2))
    assert diff(shard, shard).status == 0
    wider = diff(shard, card(OTHER, result(F, "error"), result("jax:cpu:eager/f/any/t", "error")))
    assert wider.status == 0
    assert "not compared" in wider.notes[-1]


@pytest.mark.parametrize("outcome", ["pass", "error"])
def test_a_vanished_result_is_withdrawn_only_by_an_upgrade(outcome):
    old = card(result(F, outcome), OTHER)
    assert diff(old, card(OTHER)).status == 1
    upgraded = diff(old, card(OTHER, suite=NEXT))
    assert (changes(upgraded), upgraded.status) == ([Change.WITHDRAWN], 0)


@pytest.mark.parametrize("outcome", ["wrong", "unsupported"])
def test_a_newer_check_is_no_regression(gate, outcome):
    new = card(result(F, outcome, revision=NEXT.revision), OTHER, suite=NEXT)
    found = gate(card(result(F), OTHER), new)
    assert (changes(found), found.status) == ([Change.NEWLY_CHECKED], 0)
    assert "update the baseline" in "\n".join(verdict(found))
    assert gate(card(result(F), OTHER), card(result(F, outcome), OTHER, suite=NEXT)).status == 1


def test_a_newer_check_that_was_not_judged_does_not_pass(gate):
    new = card(result(F, "unjudged", revision=NEXT.revision), OTHER, suite=NEXT)
    assert gate(card(OTHER), new).status == 2


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        ("error@a,error@b", []),
        ("wrong@b,error@a", [Change.NEWLY_CHECKED]),
        ("wrong", [Change.WORSE]),
    ],
)
def test_revision_1_kept_only_the_first_failure(gate, after, expected):
    old = card(result(F, "error", failures=[]), suite=FIRST)
    assert changes(gate(old, card(result(F, after)))) == expected


def test_a_result_that_an_older_scorecard_lacks():
    new = card(result(F, "error"), OTHER)
    assert changes(diff(card(OTHER, suite=FIRST), new)) == [Change.NEWLY_CHECKED]
    assert changes(diff(card(OTHER), new)) == [Change.NEW_FAILURE]
    filtered = ScorecardBaseline(card(OTHER, suite=FIRST, functions=["g"]))
    assert changes(compare(filtered, new)) == [Change.NEW_FAILURE]


@pytest.mark.parametrize(("head", "status"), [(text.FIRST_HEADER, 0), ("# Ours", 1)])
def test_only_the_first_header_means_revision_1(head, status):
    known = text.parse(f"{head}\n{T} g int8 t", "")
    assert compare(known, card(result(F, "wrong", revision=2), OTHER)).status == status


@pytest.mark.parametrize(
    ("skip", "level", "status"),
    [
        ("unobservable", "must", 0),
        ("unsupported", "extra", 0),
        ("unsupported", "must", 1),
        ("unjudged", "extra", 1),
    ],
)
def test_skips_against_a_file_that_cannot_list_them(skip, level, status):
    found = compare(text.parse(text.FIRST_HEADER, ""), card(result(F, skip, level)))
    assert found.status == status
    assert ("--update-baseline accepts them" in verdict(found)[0]) == bool(status)


#: Each outcome is a degradation of those before it.
LADDER = ["pass", "error@a", "error@a,error@b", "error", "wrong", "crash", "unjudged"]
NAMES = [f"{T}/{f}/{d}/{t}" for f in "fg" for d in ("int8", "int8+int16", "any") for t in "ab"]


@given(st.fixed_dictionaries(dict.fromkeys(NAMES, st.integers(0, len(LADDER) - 2))), st.data())
def test_no_degradation_gets_past(gate, rungs, data):
    def made(rungs):
        return card(*(result(name, LADDER[rung]) for name, rung in rungs.items()))

    name = data.draw(st.sampled_from(NAMES))
    worse = data.draw(st.integers(rungs[name] + 1, len(LADDER) - 1))
    assert changes(gate(made(rungs), made(rungs))) == []
    assert gate(made(rungs), made(rungs | {name: worse})).status == 1
