"""The manual's examples run, and its links lead somewhere."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import statuses

import xcompat
from xcompat import authoring

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.fixture
def examples(tmp_path):
    """Each Python block of the manual, saved under the name in its first line."""
    for page in PAGES:
        for name, code in re.findall(r"(?s)```python\n# (\S+)\n(.*?)```", page.read_text("utf-8")):
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(code)
    return tmp_path


def test_a_case_of_ones_own(cli, examples):
    cli("run", "numpy", "strict", "--cases", "my_cases")
    card = xcompat.load(examples / "xcompat-out")
    assert len(statuses(card, status="pass")) >= 28
    assert not any(result.failed for result in card.results)


def test_an_adapter_from_an_entry_point(cli, examples):
    (examples / "mine-1.dist-info").mkdir()
    (examples / "mine-1.dist-info" / "METADATA").write_text("Name: mine\nVersion: 1\n")
    entry = "[xcompat.adapters]\nmine = my_adapter:MyAdapter\n"
    (examples / "mine-1.dist-info" / "entry_points.txt").write_text(entry)
    cli("run", "mine", "-k", "sin")
    [target] = xcompat.load(examples / "xcompat-out").targets
    assert (target.settings["fast math"], target.scores["must"].percent) == ("off", 100)


def test_functions_outside_the_standard(cli, examples):
    targets = ["numpy", "torch", "jax:cpu:jit"]
    cli("run", *targets, "--cases", "my_functions", "--dtype", "float16", "--dtype", "float32")
    card = xcompat.load(examples / "xcompat-out")
    for function, target in [("erf", "torch"), ("erf", "jax:cpu:jit"), ("ravel", "numpy")]:
        assert xcompat.works(card, function, "float32", target, level="extra").passed
    assert xcompat.works(card, "logsumexp", "float32", "jax:cpu:jit", level="extra")
    assert not xcompat.works(card, "logsumexp", "float32", "numpy", level="extra").passed
    swept = {r.accuracy.coverage for r in card.results if r.accuracy and r.dtypes == ("float16",)}
    assert "exhaustive" in swept


def test_cases_are_added_to_the_built_in_ones(cli, examples):
    cli("run", "numpy", "--add-cases", "my_cases", "-k", "cumulative_sum", "--dtype", "int32")
    topics = {result.topic for result in xcompat.load(examples / "xcompat-out").results}
    assert {"columns", "combinations"} <= topics


def test_an_adapter_with_a_mode(cli, examples):
    adapter = (examples / "mlx_compiled.py").read_text().replace("mlx.core.compile", "jax.jit")
    (examples / "my_jax.py").write_text(adapter.replace("mlx.core", "jax.numpy"))
    cli("run", "my_jax:cpu:compile", "-k", "roll", "--dtype", "int8")
    card = xcompat.load(examples / "xcompat-out")
    assert card.targets[0].compiler == "jax.jit"
    assert statuses(card, status="pass")
    assert not any(result.failed for result in card.results)


def test_built_in_cases_use_only_what_is_documented():
    manual = (ROOT / "docs" / "cases.md").read_text("utf-8")
    assert [name for name in authoring.__all__ if not re.search(rf"`@?{name}\b", manual)] == []
    for file in ROOT.glob("cases/*.py"):
        imported = re.findall(r"(?m)^\s*(?:from|import) (xcompat\S*)", file.read_text("utf-8"))
        drawn = {"xcompat.fuzzing"} if file.name == "programs.py" else set()
        assert set(imported) == {"xcompat.authoring", *drawn}, file.name


def test_the_api_and_the_fixture(examples):
    def output(*arguments):
        return subprocess.check_output([sys.executable, *arguments], cwd=examples, text=True)

    assert output("query.py").startswith("100.0\n")
    targets = ["--xcompat", "numpy", "--xcompat", "strict:device1"]
    assert "2 passed" in output("-m", "pytest", "test_softplus.py", *targets)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    links = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
