"""[tool.xcompat] makes a project's check one command."""

import pytest

import xcompat
from xcompat.cli.settings import read_settings

PROJECT = """
[tool.xcompat]
targets = ["mylib"]
functions = ["sign", "negative"]
dtypes = "int8"
skip = ["negative"]
baseline = "known.txt"
jobs = 1

[tool.xcompat.search]
programs = 20
out = "found"
"""


def test_settings_stand_in_for_options(cli, library, tmp_path):
    def functions():
        return {r.function for r in xcompat.load(tmp_path / "xcompat-out").results}

    library("sign = lambda x, /: x")
    (tmp_path / "pyproject.toml").write_text(PROJECT, "utf-8-sig")
    cli("run", "--update-baseline")
    assert functions() == {"sign"}
    library("sign = square = lambda x, /: x")
    cli("run", "-k", "sign,square", status=1)
    assert functions() == {"sign", "square"}
    cli("run", "mylib", "-k", "square", "--dtype", "int8", "--isolated")
    cli("search", status=1)
    assert xcompat.load(tmp_path / "found").faults


def test_paths_start_at_the_file(tmp_path, monkeypatch):
    (tmp_path / "pyproject.toml").write_text(PROJECT)
    (tmp_path / "src").mkdir()
    monkeypatch.chdir(tmp_path / "src")
    assert read_settings("run")["baseline"].resolve() == (tmp_path / "known.txt").resolve()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("skips_file = 'a'", "nearest: skips-file"),
        ("jobs = true", "a whole number"),
        ("targets = [1]", "text in quotes, or a list"),
        ("search = 1", "has to be a table"),
        ("search.deep = true", "unknown setting 'deep'"),
        ("jobs = ", "not valid TOML"),
    ],
)
def test_a_wrong_setting_is_refused(line, message, tmp_path, monkeypatch):
    (tmp_path / "pyproject.toml").write_text(f"[tool.xcompat]\n{line}\n")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(xcompat.XcompatError, match=message):
        read_settings("run")
