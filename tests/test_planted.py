"""The cases catch faults planted in NumPy, blame no other function, and accept what is lawful."""

import functools
import os
import subprocess
import sys
from pathlib import Path

import pytest
from measure.reproducers import discrepancy
from planted import FAULTS, ROUNDS, VARIABLE, VARIATIONS

import xcompat
from xcompat.reports.repro.script import script
from xcompat.standard.names import SECTION

SAMPLE = list(SECTION)[::12]


@functools.cache
def scorecard(round_name):
    """A round that changes few functions is run on those, and on a sample of the others."""
    changed = {function for change in ROUNDS[round_name] for function in change.functions}
    functions = sorted({*changed, *SAMPLE}) if 0 < len(changed) < 100 else []
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(VARIABLE, round_name)
        return xcompat.run("planted.xp", functions=functions)


@functools.cache
def results(round_name):
    card = scorecard(round_name)
    assert not card.problems
    return {result.id: result for result in card.results}


def round_of(change):
    return next(name for name, changes in ROUNDS.items() if change in changes)


def new_failures(change):
    """The `must` and `should` results of its functions that pass without the change."""
    before = results("baseline")
    after = results(round_of(change))
    functions = change.functions
    return [
        result
        for result in after.values()
        if result.function in functions and result.level != "extra" and result.failed
        if before[result.id].status == "pass"
    ]


@pytest.mark.parametrize("fault", FAULTS, ids=lambda change: change.name)
def test_fault_is_caught(fault):
    expected = {"error"} if fault.raises else {"wrong", "inaccurate"}
    assert expected & {result.status for result in new_failures(fault)}


@pytest.mark.parametrize("fault", FAULTS, ids=lambda change: change.name)
def test_fault_is_reported_once_and_on_its_own(fault):
    failures = {result.id for result in new_failures(fault)}
    [found] = [f for f in scorecard(round_of(fault)).faults if failures.intersection(f.results)]
    planted = {function for change in ROUNDS[round_of(fault)] for function in change.functions}
    assert planted.intersection(found.functions) == fault.functions


@pytest.mark.parametrize("variation", VARIATIONS, ids=lambda change: change.name)
def test_lawful_variation_is_accepted(variation):
    assert [result.id for result in new_failures(variation)] == []


@pytest.mark.parametrize("round_name", [name for name in ROUNDS if name.startswith("lawful")])
def test_a_search_accepts_lawful_variations(round_name, monkeypatch):
    monkeypatch.setenv(VARIABLE, round_name)
    changed = sorted({function for change in ROUNDS[round_name] for function in change.functions})
    found = xcompat.search("planted.xp", functions=changed, programs=1000, jobs=1).faults
    of_numpy = {(name, f.level) for f in scorecard("baseline").faults for name in f.functions}
    assert [f.reason for f in found if (f.functions[0], f.level) not in of_numpy] == []


@pytest.mark.parametrize("round_name", [name for name in ROUNDS if name != "baseline"])
def test_no_other_function_is_blamed(round_name):
    changed = {function for change in ROUNDS[round_name] for function in change.functions}
    before, after = (
        {r.id: r.status for r in results(name).values() if r.function not in changed}
        for name in ("baseline", round_name)
    )
    assert after
    assert after.items() <= before.items()


def test_wrapper_has_no_faults_of_its_own():
    plain = xcompat.run("array_api_compat.numpy", functions=SAMPLE).results
    wrapped = [result for result in results("baseline").values() if result.function in SAMPLE]
    # The wrapper turns NumPy's scalars into arrays, so more of its results can be written to.
    assert {r.key: r.failed for r in wrapped} == {r.key: r.failed for r in plain}


def test_each_kind_of_reproducer_fails_until_the_fault_is_gone(monkeypatch, tmp_path):
    known = {r.id for r in scorecard("baseline").results if r.failed}
    first_round = next(name for name in ROUNDS if name != "baseline")
    made = scorecard(first_round)
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent), prepend=os.pathsep)
    monkeypatch.setenv(VARIABLE, first_round)
    kinds = {
        (
            r.example.check,
            r.example.subject == "result",
            r.example.part,
            r.example.signed,
            bool(r.example.inputs and r.example.inputs[0].strides),
        ): r
        for r in made.results
        if r.failed and r.id not in known
    }
    assert len(kinds) >= 12
    assert not list(filter(None, (discrepancy(r, made.targets[0]) for r in kinds.values())))
    monkeypatch.setenv(VARIABLE, "baseline")
    for failure in kinds.values():
        (tmp_path / "script.py").write_text(script(failure, made.targets[0]), "utf-8")
        done = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True)
        assert done.returncode == 0, (failure.id, done.stderr)
