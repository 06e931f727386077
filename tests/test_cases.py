"""The built-in cases: what they cover, and that they are sound."""

import re

import pytest
from helpers import statuses

import xcompat
from xcompat.authoring import registry
from xcompat.authoring.context import Traits
from xcompat.paths import shipped
from xcompat.quoting import shipped_mapping
from xcompat.reports.repro import checks, safety
from xcompat.reports.repro.transfers import hooks_of
from xcompat.runner.plans.planner import Planner
from xcompat.runner.protocol import Settings, Task
from xcompat.scorecard.model import Example, Target
from xcompat.standard import dtypes, names

OUTSIDE = {"trace", "triangular_solve"}


def test_every_name_of_the_standard_is_checked(numpy_card):
    assert len(names.SECTION) == 221
    judged = {
        r.function for r in numpy_card.results if r.level == "must" and r.topic != "signature"
    }
    assert judged == set(names.SECTION)
    assert {r.function for r in numpy_card.results} - judged == OUTSIDE
    assert not numpy_card.problems


def test_ids_are_unique_and_safe_in_a_shell(numpy_card):
    ids = [result.id for result in numpy_card.results]
    assert len(set(ids)) == len(ids)
    assert all(re.fullmatch(r"[\w:/+.-]+", name) for name in ids)


def test_levels_reasons_and_citations(numpy_card):
    for r in numpy_card.results:
        assert (r.status == "pass") != bool(r.reason), r.id
        assert r.failed == (r.example is not None), r.id
        if r.function in OUTSIDE or set(r.dtypes) & set(dtypes.HALF):
            assert r.level == "extra", r.id
        if r.level == "must":
            assert r.status != "inaccurate", r.id
            assert names.link(r.function, r.section, names.LATEST), r.id


def test_accuracy_is_exhaustive_for_unary_float16_only(numpy_card):
    report = {r.key: r.accuracy for r in numpy_card.results if r.accuracy}
    sweep = report["exp/float16/accuracy"]
    assert (sweep.coverage, sweep.count) == ("exhaustive", 65536)
    for key in ("exp/float32/accuracy", "atan2/float16/accuracy", "matmul/float64/accuracy"):
        assert report[key].coverage == "sampled"
    assert report["sqrt/float64/values"].max_ulp == 0


@pytest.mark.parametrize("version", names.VERSIONS[:-1])
def test_an_older_version_has_only_its_own_names(version):
    changed = "add,astype,*dlpack*,mean,permute_dims,result_type,sum,tensordot,where,__getitem__"
    functions = f"{changed},fft.fftfreq,linalg.t*,prod,sign,unique_*,__array_namespace__"
    card = xcompat.run("strict", api_version=version, dtypes="float32", functions=functions)
    assert not card.problems
    assert card.targets[0].claimed_api_version == version
    assert all(names.since(r.function) <= version for r in card.results)
    assert bool(statuses(card, function="add", topic="scalar")) == (version >= "2024.12")


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_every_call_is_admitted_into_a_reproducer():
    cases, problems = registry.load(shipped("cases"))
    planner = Planner(cases, Settings((), names.LATEST))
    sources, subjects = set(), set()
    for entry in planner.catalogue():
        mapping = shipped_mapping("torch", entry.function)
        own = ((entry.function,), mapping.words) if mapping else ((), frozenset())
        task = Task("t", entry.function, entry.dtypes)
        for group in planner.groups(task, Traits(compiled=True)):
            problems += group.problems
            sources |= {(s.call.source, (*s.call.inputs, *own[0]), own[1]) for s in group.planned}
            rules = (rule for s in group.planned for rule in getattr(s.call.expected, "rules", ()))
            subjects |= {rule.subject for rule in rules}
    assert not problems
    hooks = hooks_of(Target("torch:cpu:eager", {}))
    assert all(checks.after(Example("", [], "value", ["0"], subject=s), hooks) for s in subjects)
    assert all(safety.code(*source) for source in sources)


def test_deep_adds_non_finite_input_and_survives_a_hang(library):
    name = library("""
        import types
        det = lambda x: np.linalg.det(x) if np.isfinite(x).all() else time.sleep(99)
        linalg = types.SimpleNamespace(det=det)
    """)
    options = {"functions": "linalg.det", "dtypes": "float32", "timeout": 0.5}
    assert "timeout" not in statuses(xcompat.run(name, **options)).values()
    deep = xcompat.run(name, deep=True, **options)
    assert {(r.topic, r.level) for r in deep.results if r.status == "timeout"} == {
        ("infinite-entry", "extra"),
        ("nan-entry", "extra"),
    }
