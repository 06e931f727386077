"""The cases catch faults planted in NumPy, blame no other function, and accept what is lawful."""

import functools

import pytest
from planted import FAULTS, ROUNDS, VARIABLE, VARIATIONS

import xcompat


@functools.cache
def scorecard(round_name):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(VARIABLE, round_name)
        return xcompat.run("planted.xp")


def results(round_name):
    card = scorecard(round_name)
    assert not card.problems
    return {result.id: result for result in card.results}


def new_failures(change):
    """The `must` and `should` results of its functions that pass without the change."""
    before = results("baseline")
    after = results(next(name for name, changes in ROUNDS.items() if change in changes))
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


@pytest.mark.parametrize("variation", VARIATIONS, ids=lambda change: change.name)
def test_lawful_variation_is_accepted(variation):
    assert [result.id for result in new_failures(variation)] == []


@pytest.mark.parametrize("round_name", [name for name in ROUNDS if name != "baseline"])
def test_no_other_function_is_blamed(round_name):
    changed = {function for change in ROUNDS[round_name] for function in change.functions}
    before, after = (
        {r.id: r.status for r in results(name).values() if r.function not in changed}
        for name in ("baseline", round_name)
    )
    assert after == before


def test_wrapper_has_no_faults_of_its_own():
    plain = xcompat.run("array_api_compat.numpy").results
    wrapped = results("baseline").values()
    # The wrapper turns NumPy's scalars into arrays, so more of its results can be written to.
    assert {r.key: r.failed for r in wrapped} == {r.key: r.failed for r in plain}
