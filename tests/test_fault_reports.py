"""Faults in the terminal, in Markdown and in a bug report."""

import subprocess
import sys

import pytest
from helpers import card, result
from msgspec.structs import replace

import xcompat
from xcompat.reports import formats, terminal
from xcompat.reports.analysis import Analysis
from xcompat.reports.repro import lookup
from xcompat.reports.repro.issue import issue
from xcompat.scorecard import files
from xcompat.scorecard.model import Example, Input
from xcompat.standard.names import SECTION

T = "torch:cpu:eager"


def example(function, check="value", size=1, got="2.0"):
    x = Input("x", "float32", [size], size, [f"{i}.125" for i in range(size)])
    return Example(f"xp.{function}(x)", [x], check, ["1.0"], got)


def failing(target=T):
    """A loud fault that is worth most, a wrong dtype, and a wrong value that is worth least."""
    yield result(f"{target}/tril/float32/t", "missing", cause="missing")
    for function, check, passes in (("sum", "dtype", 1), ("sort", "value", 3)):
        fields = {"cause": f"wrong {check}", "reason": f"{function} is off"}
        name = f"{target}/{function}/float32"
        yield result(f"{name}/t", "wrong", example=example(function, check), **fields)
        yield from (result(f"{name}/{i}") for i in range(passes))


def positions(text, made, functions):
    titles = {fault.functions[0]: fault.title for fault in made.faults}
    return [text.index(titles[function]) for function in functions]


@pytest.mark.parametrize(
    "render",
    [
        lambda made: "\n".join(terminal.scorecard(Analysis(made), 120)),
        lambda made: formats.markdown(Analysis(made)),
    ],
)
def test_silent_values_lead_and_the_to_do_list_goes_by_points(render):
    made = card(*failing())
    silent, _, to_do = render(made).partition("To do")
    for text, order in ((silent, ["sort", "sum"]), (to_do, ["tril", "sum", "sort"])):
        found = positions(text, made, order)
        assert found == sorted(found)
    assert "+33.33" in to_do
    assert all(f.id in silent and f.reason in silent for f in made.faults if f.silent)


def test_a_row_counts_faults_and_a_shared_fault_is_shown_once():
    targets = ["torch:cpu:inductor", T, "jax:cpu:eager"]
    made = card(*(r for target in targets for r in failing(target)))
    lines = terminal.scorecard(Analysis(made), 80)
    assert [line.split()[-2:] for line in lines[2:6]] == [["faults", "silent"], *[["3", "2"]] * 3]
    text = formats.markdown(Analysis(made))
    assert text.count("sort is off") == 2
    assert "| torch, torch:cpu:inductor |" in text


def test_many_faults_fit_a_screen_and_markdown_has_them_all():
    made = card(
        *(
            result(f"{library}:cpu:eager/{name}/any/t", status, cause=name, reason="why " * 60)
            for library in ("numpy", "torch", "jax", "strict")
            for name, status in zip(list(SECTION)[70:130], ["wrong", "error"] * 30, strict=True)
        )
    )
    lines = terminal.scorecard(Analysis(made), 80)
    assert len(lines) <= 36
    assert max(map(len, lines)) <= 80
    text = formats.markdown(Analysis(made))
    assert all(fault.id in text for fault in made.faults)


def test_a_fault_is_reproduced_by_its_own_example():
    made = card(*failing())
    fault = next(fault for fault in made.faults if fault.functions == ["sort"])
    fault.example, fault.reason = replace(fault.example, source="xp.sort(x, axis=0)"), "the axis"
    fault.owner, fault.trigger = "array-api-compat", "4096 elements or more"
    report = issue(made, lookup.find(made, fault.id))
    assert report.startswith(f"# array-api-compat: {fault.title}\n")
    for part in ("xp.sort(x, axis=0)", "the axis", fault.trigger, fault.rule, f"<{fault.link}>"):
        assert part in report
    of_result = issue(made, lookup.find(made, f"{T}/sort/float32/t"))
    assert of_result.startswith("# array-api-compat: sort for float32")
    assert fault.title in of_result
    assert "xp.sort(x)" in of_result
    with pytest.raises(xcompat.XcompatError, match=f"nearest: {fault.id}"):
        lookup.find(made, fault.id[:-1])


@pytest.mark.parametrize(("size", "quoted"), [(3, True), (600, True), (50_000, False)])
def test_a_report_is_short_whatever_the_input(size, quoted):
    made = card(result(f"{T}/sort/float32/t", "wrong", example=example("sort", size=size)))
    report = issue(made, lookup.find(made, made.faults[0].id))
    assert len(report.splitlines()) < 60
    assert ("```python" in report) == quoted
    if quoted:
        compile(report.split("```")[1].removeprefix("python"), "report", "exec")


def test_a_missing_function_needs_no_input(library, tmp_path):
    made = xcompat.run(library("del tril"), functions="tril", dtypes="int8")
    script = lookup.find(made, made.faults[0].id).script()
    assert "asarray" not in script
    (tmp_path / "script.py").write_text(script)
    for source, status in (("del tril", 1), ("", 0)):
        library(source)
        done = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True)
        assert done.returncode == status


@pytest.mark.parametrize("damage", [{"target": "other:cpu:eager"}, {"results": ["nonsense"]}])
def test_a_fault_of_no_listed_target_is_refused(damage):
    made = card(*failing())
    made.faults[0] = replace(made.faults[0], **damage)
    with pytest.raises(xcompat.XcompatError, match="is damaged"):
        files.decode(files.encode(made), "file")
