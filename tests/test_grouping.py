"""Which triggers are one fault."""

from xcompat.scorecard.faults.grouping import group
from xcompat.scorecard.model import Trigger


def trigger(function, symptom, *conditions, status="wrong", reason=""):
    return Trigger(
        function=function,
        symptom=symptom,
        owner="lib",
        level="must",
        status=status,
        results=[f"lib:cpu:eager/{function}/float32/{symptom}"],
        conditions=list(conditions),
        certain=True,
        reason=reason,
    )


def sizes(*triggers):
    return sorted(map(len, group(triggers)))


def test_a_failure_that_needs_two_things_does_not_join_the_faults_of_each():
    assert sizes(
        trigger("__truediv__", "wrong value", "form:reflected"),
        trigger("__truediv__", "wrong dtype", "promotion:0-d"),
        trigger(
            "__truediv__", "inaccurate", "form:reflected", "promotion:any", status="inaccurate"
        ),
    ) == [1, 2]


def test_two_functions_are_joined_only_if_related_and_alike():
    def pair(first, second, other="values:NaN"):
        return sizes(
            trigger(first, "wrong value", "size:4096", "values:NaN"),
            trigger(second, "wrong value", "size:4096", other),
        )

    assert pair("max", "min") == [2]
    assert pair("max", "sort") == pair("max", "min", "values:infinite") == [1, 1]


def test_not_implemented_is_a_missing_kernel_only_if_it_names_a_type():
    def pair(reason):
        symptom, fields = "no kernel for signed integers", {"status": "error", "reason": reason}
        return sizes(
            trigger("take", symptom, "dtype:int8", **fields),
            trigger("roll", symptom, "dtype:int16", "axis=:given", **fields),
        )

    assert pair("NotImplementedError: not for 'Short'") == [2]
    assert pair("NotImplementedError: not with chunks") == [1, 1]
