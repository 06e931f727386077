"""Which triggers, and which findings of a search, are one fault."""

import pytest

from xcompat.scorecard.faults.grouping import group
from xcompat.scorecard.faults.search import distinct
from xcompat.scorecard.faults.titles import title
from xcompat.scorecard.model import Fault, Trigger


def trigger(function, symptom, *conditions, status="wrong", reason="", certain=True):
    return Trigger(
        function=function,
        symptom=symptom,
        owner="lib",
        level="must",
        status=status,
        results=[f"lib:cpu:eager/{function}/float32/{symptom}"],
        conditions=list(conditions),
        certain=certain,
        reason=reason,
    )


def sizes(*triggers):
    return sorted(map(len, group(triggers)))


def test_four_functions_share_a_fault_only_if_they_are_of_one_kind():
    def count(names):
        own = (trigger(name, "wrong infinity or NaN", "values:NaN") for name in names.split())
        return len(group(own))

    assert count("atan atanh cos exp") == 1
    assert count("atan atanh unique_all sum") == 4


def test_a_failure_that_needs_two_things_does_not_join_the_faults_of_each():
    assert sizes(
        trigger("__truediv__", "wrong value", "form:reflected"),
        trigger("__truediv__", "wrong dtype", "promotion:0-d"),
        trigger(
            "__truediv__", "inaccurate", "form:reflected", "promotion:any", status="inaccurate"
        ),
    ) == [1, 2]


@pytest.mark.parametrize(("certain", "expected"), [(True, [1, 1]), (False, [2])])
@pytest.mark.parametrize(
    ("symptom", "conditions"),
    [("wrong value", ["rank:3", "size:1668"]), ("wrong shape", ["repetitions=:sequence"])],
)
def test_only_triggers_that_tell_the_whole_story_keep_like_failures_apart(
    symptom, conditions, certain, expected
):
    first = trigger("tile", "wrong value", "repetitions=:sequence", "size:3364", certain=certain)
    assert sizes(first, trigger("tile", symptom, *conditions, certain=certain)) == expected


def test_an_uncertain_trigger_joins_another_but_ties_no_two_together():
    sure = [trigger("sort", "wrong value", text) for text in ("descending=:=True", "size:4096")]
    unsure = trigger("sort", "wrong value", "axis=:given", certain=False)
    assert sizes(*sure, unsure) == [1, 2]
    assert sizes(sure[0], trigger("sort", "wrong dtype", "axis=:given", certain=False)) == [1, 1]


def test_one_message_of_one_function_is_one_fault_unless_it_depends_on_dtypes():
    def pair(*dtypes):
        conditions = ("n=:given", "size:131")
        return sizes(
            *(trigger("fft.rfft", "raises A", c, *dtypes, status="error") for c in conditions)
        )

    assert pair() == [2]
    assert pair("dtype:float32") == [1, 1]


def test_one_keyword_does_not_tie_a_special_case_to_wrong_values():
    def beside_fraction(*conditions):
        special = trigger("std", "wrong infinity or NaN", *conditions)
        return sizes(trigger("std", "wrong value", "correction=:fractional"), special)

    assert beside_fraction("correction=:given") == [1, 1]
    assert beside_fraction("correction=:fractional", "values:NaN") == [2]


@pytest.mark.parametrize(
    ("first", "second", "count"),
    [
        ("wrong value,values:very large,dtype:uint16", "wrong value,size:2118,dtype:uint16", 1),
        ("wrong value,values:very large,dtype:uint16", "wrong value,size:2118,dtype:int8", 2),
        ("wrong value,layout:transposed", "raises A,layout:transposed,rank:3", 1),
        ("wrong infinity or NaN,values:very large", "wrong sign of zero,values:negative zero", 2),
        ("wrong infinity or NaN,values:infinite", "wrong sign of zero,values:negative zero", 1),
        ("wrong value,promotion:any", "raises A,promotion:any", 2),
    ],
)
def test_a_rare_condition_joins_the_failures_of_a_function(first, second, count):
    triggers = [
        trigger("sum", *text.split(","), status="error" if "raises" in text else "wrong")
        for text in (first, second)
    ]
    assert len(sizes(*triggers)) == count


@pytest.mark.parametrize(
    ("symptom", "conditions", "count"),
    [
        ("wrong value", ["axes=:unordered", "rank:3"], 1),
        ("wrong value", ["axes=:=0"], 2),
        ("wrong dtype", ["axes=:unordered"], 2),
    ],
)
def test_an_alias_has_to_fail_just_like_its_function(symptom, conditions, count):
    own = trigger("tensordot", "wrong value", "axes=:unordered")
    assert len(sizes(own, trigger("linalg.tensordot", symptom, *conditions))) == count


def test_a_title_names_no_condition_that_the_plainest_call_fails_without():
    plain = trigger("var", "wrong value", certain=False)
    special = trigger("var", "wrong infinity or NaN", "shape:0-d")
    assert "0-d" in title([special, special])
    assert "0-d" not in title([plain, special, special])


def test_a_case_of_a_missing_function_is_no_missing_dtype():
    assert sizes(
        trigger("argsort", "missing", status="missing"),
        trigger("argsort", "missing", "case:invalid-axis", status="missing"),
        trigger("take", "missing", "case:invalid-axis", status="missing"),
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


def test_a_function_has_the_fault_of_the_arithmetic_that_it_is_built_on():
    def beside_add(function, *conditions):
        return sizes(
            trigger("add", "wrong infinity or NaN", "values:NaN|infinite"),
            trigger(function, "wrong infinity or NaN", *conditions),
        )

    assert beside_add("sum", "values:infinite") == [2]
    assert beside_add("prod", "values:infinite") == beside_add("sum", "values:zero") == [1, 1]
    assert beside_add("sum", "values:infinite", "axis=:negative") == [1, 1]


def test_an_integer_that_is_too_large_is_one_fault_whatever_the_message():
    assert sizes(
        trigger("full", "raises A", "fill_value=:past int64", status="error"),
        trigger("add", "raises B", "scalar:past int64", status="error"),
        trigger("roll", "raises C", "shift=:very large", status="error"),
    ) == [1, 2]


def finding(text):
    kind, _, rest = text.partition(": ")
    features = [word if ":" in word else f"function:{word}" for word in rest.split()]
    functions = [word for word in rest.split() if ":" not in word]
    head = text, "lib:cpu:eager", "", "", "lib", "must", "wrong", 0.0, functions, [text]
    return Fault(*head, kind=f"wrong {kind}", features=features, steps=len(functions))


@pytest.mark.parametrize(
    ("first", "second", "count"),
    [
        ("value: sort keyword:stable dtype:int8", "value: sort keyword:stable dtype:int32", 1),
        ("value: sort keyword:stable dtype:int8", "value: sort keyword:stable dtype:bool", 2),
        ("value: sort dtype:int8", "value: sort dtype:int64", 2),
        ("value: sort dtype:int8", "value: sort dtype:int8 keyword:stable", 1),
        ("value: exp values:NaN", "value: exp values:infinite", 1),
        ("dtype: where shape:0-d dtype:int8", "dtype: where shape:0-d dtype:float64", 1),
        ("value: max keyword:axis", "value: min keyword:axis", 1),
        ("value: max keyword:axis", "value: min keyword:axis values:NaN", 2),
        ("value: max keyword:axis", "value: sum keyword:axis", 2),
        ("shape: stack keyword:axis", "value: stack keyword:axis size:16", 1),
        ("shape: diff keyword:n keyword:append", "shape: diff keyword:n keyword:prepend", 1),
        ("shape: diff keyword:append", "shape: diff keyword:prepend", 2),
        ("value: exp dtype:complex64", "value: exp dtype:complex128 values:NaN", 1),
        ("shape: diff keyword:n", "value: diff keyword:n keyword:axis", 2),
        ("value: add zeros_like", "value: add full", 1),
        ("value: add zeros_like", "value: add eye", 2),
    ],
)
def test_a_search_lists_a_cause_once(first, second, count):
    assert len(distinct([finding(first), finding(second)])) == count
