"""Which copy of a library runs, stopping in time, debugging, digests, and wrong arguments."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import statuses

import xcompat
from xcompat import cli as command_line
from xcompat.runner import digests, session

NUMPY = "from array_api_compat.numpy import *\n"


@pytest.mark.parametrize("installed", [True, False])
def test_both_commands_test_the_same_copy_and_name_it(tmp_path, installed):
    site, work = tmp_path / "site", tmp_path / "work"
    for folder in (site, work):
        folder.mkdir()
        if installed or folder is work:
            (folder / "mylib.py").write_text(f"{NUMPY}__version__ = '{folder.name}'")
    script = shutil.which("xcompat", path=Path(sys.executable).parent)
    for command in ([script], [sys.executable, "-m", "xcompat"]):
        shown = subprocess.check_output(
            [*command, "run", "mylib", "-k", "pi"],
            cwd=work,
            env=os.environ | {"PYTHONPATH": str(site)},
            text=True,
        )
        [target] = xcompat.load(work / "xcompat-out").targets
        expected = (site, "installed") if installed else (work, "working folder")
        assert (target.versions["mylib"], target.origin) == (expected[0].name, expected[1])
        assert f"Tested mylib from {expected[0] / 'mylib.py'}" in shown


SLOW = """
def sin(x, /):
    time.sleep(600 if os.path.exists("slow") else 0)
    return np.sin(x)
def cos(x, /):
    open("cos-called", "w").close()
    return np.cos(x)
"""
TWO = ["run", "mylib", "-k", "cos", "-k", "sin", "--dtype", "float32", "--jobs", 1]


def test_a_time_limit_leaves_a_partial_scorecard_that_resumes(cli, library, tmp_path):
    library(SLOW)
    (tmp_path / "slow").touch()
    assert "--resume" in cli(*TWO, "--minutes", 0.1).stderr
    card = xcompat.load(tmp_path / "xcompat-out")
    assert {r.function for r in card.results} == {"cos"}
    assert "time limit" in card.targets[0].partial
    (tmp_path / "slow").unlink()
    (tmp_path / "cos-called").unlink()
    cli(*TWO, "--resume")
    assert {r.function for r in xcompat.load(tmp_path / "xcompat-out").results} == {"cos", "sin"}
    assert not (tmp_path / "cos-called").exists()


def test_resume_refuses_once_a_file_of_the_library_has_changed(cli, library, tmp_path):
    helper = tmp_path / "helper.py"
    helper.write_text("SCALE = 1")
    library("import helper\n" + SLOW)
    (tmp_path / "slow").touch()
    cli(*TWO, "--minutes", 0.01)
    times = helper.stat()
    helper.write_text("SCALE = 2")
    os.utime(helper, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert "files of mylib:cpu:eager have changed" in cli(*TWO, "--resume", status=2).stderr


def test_verbose_shows_output_and_tracebacks(cli, library, tmp_path):
    library("def sin(x, /):\n    print('in sin')\n    return np.sin(x)")
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "bad.py").write_text(
        "from xcompat.authoring import case\n@case('sin', 'float32')\n"
        "def broken(t):\n    yield 1 / 0"
    )
    arguments = ["run", "mylib", "-k", "sin", "--dtype", "float32", "--add-cases", "mine"]
    assert "in sin" not in cli(*arguments, status=2).stderr
    command = [sys.executable, "-m", "xcompat", *arguments, "-v"]
    shown = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr
    assert "in sin" in shown
    assert "yield 1 / 0" in shown


def test_in_process_lets_a_debugger_in(library, tmp_path):
    library("def sin(x, /):\n    if x.ndim == 6: breakpoint()\n    return np.sin(x)")
    command = [sys.executable, "-m", "xcompat", "run", "mylib", "-k", "sin", "--in-process"]
    typed = "p x.shape\n" + "continue\n" * 9
    done = subprocess.run(command, cwd=tmp_path, input=typed, capture_output=True, text=True)
    assert (done.returncode, "(2, 1, 3, 1, 2, 2)" in done.stdout) == (0, True)
    library()
    in_worker = xcompat.run("mylib", functions="sin")
    assert statuses(xcompat.load(tmp_path / "xcompat-out")) == statuses(in_worker)


def test_the_main_process_imports_no_array_library(tmp_path):
    code = (
        "import sys, xcompat; xcompat.save(xcompat.run('numpy', functions='expm1'), 'out');"
        "print([m for m in ('numpy', 'torch', 'jax', 'array_api_strict') if m in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path).strip() == b"[]"


@pytest.mark.parametrize(
    "wrong",
    [
        {"seed": 1.5}, {"seed": "1"}, {"seed": True}, {"timeout": "30"}, {"jobs": 1.5},
        {"deep": "no"}, {"shard": (1, 2)}, {"api_version": 2025.12}, {"functions": [sum]},
        {"functions": 3}, {"dtypes": [float]}, {"cases": 3}, {"add_cases": [None]},
        {"minutes": -1}, {"targets": [None]}, {"targets": ["numpy", "strict"], "in_process": True},
    ],
    ids=str,
)  # fmt: skip
def test_a_wrong_argument_is_refused(wrong):
    with pytest.raises(xcompat.XcompatError, match=r"^bad |exactly one"):
        xcompat.run(**{"targets": "numpy", "functions": "pi"} | wrong)


def test_the_other_functions_refuse_wrong_arguments(numpy_card):
    for call in (
        lambda: xcompat.load(3),
        lambda: xcompat.save("card", "out"),
        lambda: xcompat.works(numpy_card, "take", int, "numpy"),
        lambda: xcompat.works(numpy_card, "take", "int8", "numpy", level="high"),
    ):
        with pytest.raises(xcompat.XcompatError):
            call()


@pytest.mark.parametrize("error", [MemoryError, RecursionError, KeyError])
def test_our_own_exception_is_no_regression(monkeypatch, tmp_path, capsys, error):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr(session, "run", fail)
    monkeypatch.setattr(sys, "argv", ["xcompat", "run", "numpy", "--out", str(tmp_path)])
    for module, name in ((command_line.gc, "disable"), (command_line.signal, "signal")):
        monkeypatch.setattr(module, name, lambda *_: None)
    with pytest.raises(SystemExit) as exit:
        command_line.main()
    assert exit.value.code == 2
    assert capsys.readouterr().err.splitlines()[-1].startswith("xcompat: ")


CASE = '''"""About."""
DATA = "values.json"  # A comment.
def f(t):
    """Words,
    and more."""
    return {"#": """text""", "key":
        "value"}
'''


@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        ("About", "Other", False),
        ("and more", "and\n\n    less", False),
        ("  # A comment.", "\n# Another.\n", False),
        ("\n", "\r\n", False),
        ('"#"', '"#x"', True),
        ('"""text"""', '"""other"""', True),
        ('"value"', '"other"', True),
        ("[1]", "[2]", True),
    ],
)
def test_the_digest_follows_code_and_data_but_not_prose(tmp_path, old, new, changes):
    def digest(edit):
        (tmp_path / "mine.py").write_bytes(edit(CASE).encode())
        (tmp_path / "values.json").write_bytes(edit("[1]").encode())
        return digests.of_cases([tmp_path / "mine.py"])

    assert (digest(str) != digest(lambda text: text.replace(old, new))) == changes


@pytest.mark.parametrize("name", ["runner/skips.py", "standard/names.toml", "adapters/generic.py"])
def test_the_digest_has_all_that_decides_a_verdict(tmp_path, monkeypatch, name):
    copy = shutil.copytree(digests.PACKAGE, tmp_path / "xcompat", ignore=lambda *_: ["__pycache__"])
    before = digests.of_xcompat()
    monkeypatch.setattr(digests, "PACKAGE", copy)
    assert digests.of_xcompat() == before
    with (copy / name).open("a") as file:
        file.write("changed = 1\n")
    assert digests.of_xcompat() != before


def test_a_quick_target_finishes_first_and_is_shown_at_once(cli, library):
    done = cli("run", library(), "numpy", "-k", "sign,negative", "--dtype", "int8", "-j", "1")
    [row] = [line for line in done.stderr.splitlines() if line.startswith("Finished")]
    assert "numpy:cpu:eager" in row
    assert "must 100" in row
