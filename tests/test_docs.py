"""The manual's examples run, and its links lead somewhere."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import statuses

import xcompat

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
