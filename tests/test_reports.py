"""Outside text stays text, and reproducers are small and harmless."""

import ast
import csv
from xml.etree import ElementTree

import pytest
from helpers import HOSTILE, card, hostile_card, result
from msgspec.structs import replace

import xcompat
from xcompat.reports import terminal
from xcompat.reports.analysis import Analysis
from xcompat.reports.repro import lookup
from xcompat.reports.repro.issue import issue
from xcompat.reports.repro.script import script
from xcompat.scorecard.model import Example, Input


def test_hostile_text_in_every_report(tmp_path):
    made = hostile_card()
    xcompat.save(made, tmp_path)
    for path in (tmp_path / "junit.xml", *tmp_path.glob("badges/*.svg")):
        tags = {node.tag.rpartition("}")[2] for node in ElementTree.parse(path).iter()}
        assert tags <= {
            "testsuites",
            "testsuite",
            "testcase",
            "failure",
            "svg",
            "title",
            "rect",
            "g",
            "text",
        }
    with (tmp_path / "scorecard.csv").open(newline="", encoding="utf-8") as file:
        [_, row] = csv.reader(file)
    assert not any(cell.startswith("=") for cell in row)
    markdown = (tmp_path / "scorecard.md").read_text("utf-8").partition("\n")[2]
    assert not any(live in markdown.replace("\\<", "").replace("\\]", "") for live in ("<", "]("))
    assert all(line.isprintable() for line in terminal.scorecard(Analysis(made), 500))
    failure, target = made.results[0], made.targets[0]
    assert [ast.unparse(node) for node in ast.parse(script(failure, target)).body] == [
        "import numpy as xp",
        "result = xp.pi",
        "print(result)",
    ]
    for name in (failure.id, made.faults[0].id):
        assert "\x1b" not in issue(made, lookup.find(made, name))


def test_every_result_is_in_each_file(tmp_path):
    """There are more than are encoded at once, and some ids have to be escaped."""
    ids = [f"numpy:cpu:eager/sin/float32/t{i}" for i in range(2500)]
    ids += ['jax:cpu:eager/sin/float32/a,"b"<c>', "jax:cpu:eager/sin/float32/plain"]
    xcompat.save(card(*map(result, ids)), tmp_path)
    assert [r.id for r in xcompat.load(tmp_path).results] == ids
    with (tmp_path / "scorecard.csv").open(newline="", encoding="utf-8") as file:
        assert [row["id"] for row in csv.DictReader(file)] == ids
    cases = ElementTree.parse(tmp_path / "junit.xml").iter("testcase")
    assert [case.get("name") for case in cases] == [name.partition("/")[2] for name in ids]


SOUND = Example("xp.sin(x)", [Input("x", "float32", [1], 1, ["1.0"])], "value", ["0.5"])


@pytest.mark.parametrize(
    "change",
    [
        {"source": "__import__('os').system('id')"},
        {"source": "xp.load('x')"},
        {"source": "xp.sin.__class__"},
        {"source": "xp.sin(x)\nimport os\nx"},
        {"source": "[x for x in x]"},
        {"source": "eval = eval\neval(x)"},
        {"source": "xp.asarray('/etc/passwd')"},
        {"subject": "exec(x)"},
        {"subject": "np.load(x)"},
        {"expected": ["print(1)"]},
        {"check": "raises", "expected": ["print(1)"]},
        {"check": "unchanged", "subject": "print(1)"},
        {"inputs": [Input("x = print(1); y", "float32", [1], 1, ["1.0"])]},
        {"inputs": [Input("x", "float32); print(1", [1], 1, ["1.0"])]},
        {"inputs": [Input("x", "float32", [1], 1, ["print(1)"])]},
    ],
    ids=str,
)
def test_a_scorecard_cannot_put_code_into_a_script(change):
    made = card(result("numpy:cpu:eager/sin/float32/t", "wrong", example=replace(SOUND, **change)))
    with pytest.raises(xcompat.XcompatError, match="could run other code"):
        script(made.results[0], made.targets[0])


def test_a_function_outside_the_standard_needs_trust():
    example = replace(SOUND, source="xp.loads(x)")
    made = card(result("numpy:cpu:eager/loads/float32/t", "wrong", example=example))
    with pytest.raises(xcompat.XcompatError, match="--trust"):
        script(made.results[0], made.targets[0])
    assert "result = xp.loads(x)" in script(made.results[0], made.targets[0], trusted=True)


@pytest.mark.parametrize("module", [HOSTILE, "builtins"], ids=["text", "stdlib"])
def test_a_module_name_cannot_either(module):
    made = card(result("lib:cpu:eager/sin/float32/t", "wrong", example=SOUND))
    with pytest.raises(xcompat.XcompatError, match="could run other code"):
        script(made.results[0], replace(made.targets[0], module=module))


@pytest.mark.parametrize(
    ("condition", "size", "strided"),
    [
        ("True", 1, False),
        ("x.size > 32", 67, False),
        ("x.size > 4096", 4159, False),
        ("not x.flags.contiguous", 2, True),
    ],
)
def test_shrinking_keeps_what_matters(library, condition, size, strided):
    name = library(f"floor = lambda x, /: np.trunc(x) if {condition} else np.floor(x)")
    made = xcompat.run(name, functions="floor", dtypes="float64")
    [x] = next(r.example for r in made.results if r.failed and r.level == "must").inputs
    assert (x.shape, x.strides is not None) == ([size], strided)
    assert len(x.pattern) <= 4
