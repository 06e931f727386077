"""Several versions of a target: `report`'s history, and `diff`."""

import json

import pytest
from helpers import SUITE, card, result
from msgspec.structs import replace

import xcompat
from xcompat.reports import formats, origins, terminal
from xcompat.reports.analysis import Analysis
from xcompat.reports.repro import lookup
from xcompat.scorecard import files
from xcompat.scorecard.history import combine, fault_histories, releases
from xcompat.scorecard.progress import progress

T = "torch:cpu:eager"
CAUSES = {"wrong": "wrong value", "error": "raises ValueError: no", "missing": "missing"}


def version(number, target=T, run=None, **outcomes):
    """A scorecard in which each named function has one result."""
    results = [
        result(f"{target}/{name}/float32/t", outcome, cause=CAUSES.get(outcome, ""))
        for name, outcome in outcomes.items()
    ]
    return card(*results, version=number, **run or {})


def lives(made):
    return [(*h.fault.functions, h.brought, h.fixed, h.present) for h in fault_histories(made, T)]


def kinds(old, new):
    return [(c.kind, *c.fault.functions) for target in progress(old, new) for c in target.faults]


@pytest.mark.parametrize("order", [1, -1])
def test_the_newest_version_is_the_target(order):
    numbers = ["2.9.1+cpu", "2.10.0.dev20260101", "2.10.0rc1", "2.10.0"]
    made = combine([version(number, sort="pass") for number in numbers][::order])
    assert made.targets[0].versions == {"lib": "2.10.0"}
    assert list(releases(made, T)) == ["2.9.1", *numbers[1:]]


def test_shards_of_each_version_merge_and_history_is_kept():
    old = [
        version("1.0", sort="wrong", run={"shard": (1, 2)}),
        version("1.0", take="pass", run={"shard": (2, 2)}),
    ]
    two = combine([old[0], version("2.0", sort="pass", take="pass"), old[1]])
    assert [release.target.partial for release in two.history] == [""]
    reread = files.decode(files.encode(two), "two")
    assert combine([reread, *old]) == combine([reread]) == two
    three = combine([version("3.0", sort="pass", take="error"), reread])
    assert lives(three) == [("take", "3.0", "", True), ("sort", "", "2.0", False)]


def test_a_fault_that_comes_back_is_listed_twice():
    made = combine([version(f"{i}.0", sort=s) for i, s in enumerate(["wrong", "pass", "wrong"])])
    assert lives(made) == [("sort", "2.0", "", True), ("sort", "", "1.0", False)]


@pytest.mark.parametrize("outcome", [None, "unsupported", "unjudged", "missing", "error"])
def test_a_fault_comes_or_goes_only_where_the_other_run_could_show_it(outcome):
    other = {"take": "pass"} | ({"sort": outcome} if outcome else {})
    for numbers in (("1.0", "2.0"), ("2.0", "1.0")):
        cards = [version(numbers[0], sort="wrong", take="pass"), version(numbers[1], **other)]
        assert not any(brought or fixed for _, brought, fixed, _ in lives(combine(cards)))
        assert not {kind for kind, _ in kinds(*cards)} & {"fixed", "new"}


def test_each_target_has_its_own_newest_version():
    compiled = version("1.0", "torch:cpu:inductor", sort="wrong")
    made = combine([version("1.0", sort="pass"), compiled, version("2.0", sort="pass")])
    assert [target.release[0] for target in made.targets] == ["1.0", "2.0"]
    assert [release.target.name for release in made.history] == [T]
    assert made.findings == []


def test_the_cpu_targets_of_a_gpu_run_are_no_history():
    gpu = card(result(f"{T}/f/int8/t"), result("torch:cuda:eager/f/int8/t"), version="3.0")
    made = combine([gpu, version("1.0", sort="pass"), version("2.0", sort="pass")])
    assert list(releases(made, T)) == ["1.0", "2.0"]


def test_versions_need_the_same_cases():
    other = version("2.0", sort="pass", run={"suite": replace(SUITE, digest="other")})
    with pytest.raises(xcompat.XcompatError, match="different cases"):
        combine([version("1.0", sort="pass"), other])


def test_reports_say_which_version_brought_or_fixed_a_fault():
    made = combine(
        [version("1.0", sort="wrong", take="pass"), version("2.0", sort="pass", take="error")]
    )
    text = "\n".join(terminal.scorecard(Analysis(made), 100))
    assert "torch 1.0 -> 2.0: must 50.0% -> 50.0%, 1 fault fixed, 1 new" in text
    assert "[new in 2.0]" in text
    assert "torch, fixed in 2.0: sort" in text
    [fixed] = made.history[0].faults
    assert f"| fixed in 2.0 | {fixed.title} | `{fixed.id}` |" in formats.markdown(Analysis(made))
    assert "lib 1.0" in lookup.find(made, fixed.id).script()


def test_the_first_reports_are_answered_from_the_results():
    def results(trace):
        yield result(f"{T}/trace/float16/t", trace)
        yield result(f"{T}/take/uint16/rank-1", "error")
        yield result(f"{T}/take/uint16/rank-2")
        yield result(f"{T}/triangular_solve/float16/t", "error", float32_fix=True)

    others = card(
        result("torch:cpu:inductor/take/uint16/rank-1"),
        result("jax:cpu:eager/triangular_solve/float16/t"),
        result("strict:cpu:eager/triangular_solve/float16/t", "unsupported"),
    )
    made = combine([card(*results("error")), card(*results("pass"), version="2.0"), others])
    assert [[(a.place, a.words) for a in origin.answers] for origin in origins.origins(made)] == [
        [("1.0", "raises"), ("2.0", "works")],
        [("eager", "raises"), ("inductor", "works")],
        [("torch", "raises"), ("jax", "works")],
    ]
    assert "float32 and cast back (right in torch)" in origins.markdown(made)[-1]
    assert origins.origins(version("1.0", sort="pass")) == []


def test_a_fault_may_be_fixed_in_some_of_its_functions():
    def made(outcome, **more):
        failing = [result(f"{T}/abs/uint16/t", "error"), result(f"{T}/sort/uint16/t", outcome)]
        return card(*failing, result(f"{T}/abs/int8/t"), result(f"{T}/sort/int8/t"), **more)

    old, new = made("error"), made("pass")
    [change] = progress(old, new)[0].faults
    assert (change.kind, change.where) == ("narrower", ["sort"])
    assert kinds(new, old) == [("wider", "abs", "sort")]
    [life] = fault_histories(combine([old, made("pass", version="2.0")]), T)
    assert (life.fixed, life.parts) == ("", [("2.0", "fixed", ["sort"])])


def test_scores_are_compared_on_the_results_that_both_runs_have():
    narrow = version("1.0", take="pass", run={"functions": ["take"]})
    [target] = progress(narrow, version("2.0", take="pass", sort="wrong"))
    assert (target.scores["must"], target.shared, target.faults) == ((100, 100), 1, [])


def test_a_new_revision_of_the_checks_fixes_no_fault():
    old = version("1.0", sort="wrong", run={"suite": replace(SUITE, revision=1)})
    assert kinds(old, version("1.0", sort="pass")) == [("vanished", "sort")]
    assert kinds(old, version("2.0", sort="pass")) == [("fixed", "sort")]


def test_diff_leads_with_the_score_and_the_faults(cli, tmp_path):
    old = version("1.0", sort="error", take="pass", tril="missing", flip="pass")
    new = version("2.0", sort="pass", take="wrong", tril="pass", flip="pass")
    for name, made in {"old": old, "new": new}.items():
        (tmp_path / name).write_bytes(files.encode(made))
    text = cli("diff", "old", "new", status=1).stdout
    assert text.splitlines()[:2] == [
        f"{T} 1.0 -> 2.0: 2 faults fixed, 1 new",
        "  must       50.00% -> 75.00% (+25.00)",
    ]
    assert text.index(new.faults[0].id) < text.index(old.faults[0].id) < text.index("New failures")
    assert f"`{new.faults[0].id}`" in cli("diff", "old", "new", "--markdown", status=1).stdout
    data = json.loads(cli("diff", "old", "new", "--json", status=1).stdout)
    assert data["targets"][0]["scores"]["must"] == {"old": 50, "new": 75, "change": 25}
    assert [fault["functions"] for fault in data["new"]] == [["take"]]
    assert data["results"]["new_failure"] == [f"{T}/take/float32/t"]
    assert "one of" in cli("diff", "old", "new", "--json", "--markdown", status=2).stderr
