"""Reading a package's source, and joining it to scorecards."""

import json
import textwrap

import pytest
from helpers import card, result

from xcompat.commands.advise import Wanted, advise
from xcompat.scorecard import files
from xcompat.usage.scan import scan


def used(tmp_path, source):
    (tmp_path / "code.py").write_text(textwrap.dedent(source))
    return scan(str(tmp_path / "code.py"))


@pytest.mark.parametrize(
    "source",
    [
        "def f(x):\n xp = array_namespace(x)\n return xp.sum(x)",
        "def f(X):\n ns, _ = get_namespace(X)\n return ns.sum(X)",
        "def f(X):\n xp, _, device = get_namespace_and_device(X)\n return xp.sum(X)",
        "def f(x):\n ns = x.__array_namespace__()\n return ns.sum(x)",
        "def f(x):\n return compat.array_namespace(x).sum(x)",
        "def f(x, *, xp=None):\n xp = np if xp is None else xp\n return xp.sum(x)",
        "def f(x, xp):\n return (lambda: xp.sum(x))()",
        "def f(x, xp):\n return map(xp.sum, x)",
        "def f(x, xp):\n return getattr(xp, 'sum')(x)",
        "class A:\n def f(self, x):\n  return self._xp.sum(x)",
        "class A:\n def f(self, x):\n  return self.ns.sum(x)\n"
        " def g(self, x):\n  self.ns = array_namespace(x)",
        "import array_api_strict\narray_api_strict.sum(x)",
        "import array_api_compat.torch as t\nt.sum(x)",
        "import array_api_compat.numpy\narray_api_compat.numpy.sum(x)",
        "from array_api_compat import numpy as ns\nns.sum(x)",
        "from array_api_strict import sum as total\ntotal(x)",
        "from .backend import xp\nxp.sum(x)",
    ],
)
def test_ways_to_get_a_namespace(tmp_path, source):
    usage = used(tmp_path, source)
    assert {use.function for use in usage.uses} - {"__array_namespace__"} == {"sum"}
    assert not usage.outside


@pytest.mark.parametrize(
    "source",
    [
        "def f(x):\n xp = x + 1\n return xp.sum(axis=0), xp.real",
        "def f(x):\n xp = 1.5\n return xp.real",
        "def interp(x, xp, fp):\n return xp[0] + xp.max(axis=0)",
        "def f(xp):\n return xp.max()",
        "def f(xp: float):\n return xp.real",
        "def f():\n xp = np.linspace(0, 1)\n return xp.mean(axis=0)",
        "import array_api_strict as xp\ndef f(x):\n xp = x * 2\n return xp.real",
        "import numpy as np\nnp.sum(x)  # xp.sum(x)\n'xp.sum(x)'",
    ],
)
def test_what_is_no_namespace(tmp_path, source):
    usage = used(tmp_path, source)
    assert (usage.uses, usage.outside) == ([], [])


def test_extensions_outside_names_and_blind_spots(tmp_path):
    usage = used(
        tmp_path,
        """
        def f(x, xp, name):
            la = xp.linalg
            y = la.solve(x, xp.fft.rfft(x)).astype(xp.float32)
            return xp.nanmax(y), xp.linalg.lstsq(x), getattr(xp.fft, name)(x)
        """,
    )
    assert [(use.function, use.line) for use in usage.uses] == [
        ("fft.rfft", 4),
        ("linalg.solve", 4),
    ]
    assert [use.function for use in usage.outside] == ["linalg.lstsq", "nanmax"]
    assert [use.function for use in usage.unseen] == ["getattr(xp.fft, name)"]


@pytest.fixture
def project(tmp_path):
    package = tmp_path / "package"
    package.mkdir()
    (package / "__init__.py").write_text("raise SystemExit('imported')")
    source = "# caf\xe9\r\ndef f(x, xp):\r\n    return xp.take(xp.sin(x), x)\r\n"
    (package / "core.py").write_bytes(b"# coding: latin-1\r\n" + source.encode("latin-1"))
    (package / "broken.py").write_text("def (")
    made = card(
        result("torch:cpu:eager/take/uint16/t", "error"),
        result("torch:cpu:eager/take/float32/t"),
        result("torch:cpu:eager/sin/float32/t"),
        result("torch:cpu:eager/sin/float64/t", "wrong", cause="wrong value"),
        result("torch:cpu:eager/sin/float16/t", "error", "extra", float32_fix=True),
        result("torch:cpu:eager/cos/float32/t", "wrong"),
        *(result(f"jax:cuda:eager/{name}/float32/t") for name in ("take", "sin")),
    )
    (tmp_path / "card.json").write_bytes(files.encode(made))
    return ["advise", "package", "--scorecard", "card.json"]


def test_advice_ranks_targets_and_names_lines(cli, project):
    advice = json.loads(cli(*project, "--json").stdout)
    assert advice["functions"] == ["sin", "take"]
    assert advice["unparsed"][0].startswith("package/broken.py:1")
    best, worst = advice["targets"]
    assert (best["target"], best["score"], worst["score"]) == ("jax:cuda:eager", 100, 50)
    assert [(f["function"], f["status"], f["dtypes"], f["places"]) for f in worst["failures"]] == [
        ("sin", "wrong", ["float64"], ["package/core.py:4"]),
        ("take", "error", ["uint16"], ["package/core.py:4"]),
    ]
    assert [f["unusual"] for f in worst["failures"]] == [False, True]
    assert "| jax:cuda:eager | lib 1.0 alone |" in cli(*project, "--markdown").stdout


def test_narrowing_and_gating(cli, project, tmp_path):
    assert "compute in float32" in cli(*project, "--dtype", "f16").stdout
    assert "torch" not in cli(*project, "--device", "GPU").stdout
    cli(*project, "--require", "torch", status=1)
    assert "broken.py:1" in cli(*project, "--require", "jax:cuda", status=2).stderr
    (tmp_path / "package" / "broken.py").unlink()
    cli(*project, "--require", "torch", "--dtype", "float32")
    cli(*project, "--require", "jax:cuda")
    assert "unknown target" in cli(*project, "--require", "cupy", status=2).stderr


def notebook(*cells):
    code = [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "xp.cos(x)"}, *code]})


def test_a_notebook_in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.ipynb").write_text(
        notebook(
            "%matplotlib inline\n!echo it's \\\n  on (\nimport array_api_strict as ns",
            "%%bash\nns.tan(x) | less",
            "%%time\nfiles = !ls\nif x:\n    %cd ..\ny = (x\n% ns.sin(x))\nns.sum?",
            "%timeit -n 10 -o ns.take(x, x)\nz = %time ns.exp(x)",
            "",
            "pass\ndef (",
        )
    )
    usage = scan(".")
    assert {use.function: use.place for use in usage.uses} == {
        "__mod__": "a.ipynb:cell 4:5",
        "sin": "a.ipynb:cell 4:6",
        "take": "a.ipynb:cell 5:1",
        "exp": "a.ipynb:cell 5:2",
    }
    assert [problem.partition(": ")[0] for problem in usage.unparsed] == ["a.ipynb:cell 7:2"]


SIN = "torch:cpu:eager/sin"
SOUND = [result(f"{SIN}/float32/t"), result("torch:cpu:eager/add/int8/t")]
NO_FLOAT16 = result(f"{SIN}/float16/t", "unsupported", "extra")


@pytest.mark.parametrize(
    ("name", "source", "made", "dtypes", "status"),
    [
        ("a.py", "xp.sin(x)", card(*SOUND, NO_FLOAT16), [], 0),
        ("a.py", "xp.sin(xp.add(x, x))", card(*SOUND), ["int8"], 0),
        ("a.py", "xp.sin(x)", card(*SOUND, dtypes=["float32"]), ["float32"], 0),
        ("a.ipynb", notebook("xp.sin(x)"), card(*SOUND), [], 0),
        ("a.ipynb", notebook("xp.sin(x)"), card(result(f"{SIN}/float32/t", "wrong")), [], 1),
        ("a.ipynb", "{}", card(*SOUND), [], 2),
        ("a.py", "xp.sin(x", card(*SOUND), [], 2),
        ("a.py", "xp.sinc(xp.sin(x))", card(*SOUND), [], 2),
        ("a.py", "xp.sin(x).copy()", card(*SOUND), [], 2),
        ("a.py", "xp.sin(x, out=x)", card(*SOUND), [], 2),
        ("a.py", "xp.sinc(x) if hasattr(xp, 'sinc') else xp.sin(x)", card(*SOUND), [], 0),
        ("a.py", "np.sin(x)", card(*SOUND), [], 2),
        ("a.py", "xp.cos(x)", card(*SOUND), [], 2),
        ("a.py", "xp.sin(x)", card(*SOUND), ["float64"], 2),
        ("a.py", "xp.sin(x)", card(*SOUND), ["int8"], 2),
        ("a.py", "xp.sin(x)", card(*SOUND, NO_FLOAT16), ["float32,float16"], 2),
        ("a.py", "xp.sin(x)", card(*SOUND, dtypes=["float32"]), [], 2),
        ("a.py", "xp.sin(x)", card(*SOUND, result(f"{SIN}/float64/t", "unjudged")), [], 2),
        ("a.py", "xp.sin(x)", card(*SOUND, problems=["bad case"], incomplete="errors"), [], 2),
    ],
)
def test_require_passes_only_on_what_it_checked(tmp_path, name, source, made, dtypes, status):
    (tmp_path / name).write_text(source)
    (tmp_path / "card.json").write_bytes(files.encode(made))
    wanted = Wanted(dtypes=dtypes, devices=[], targets=[], required=["torch"])
    assert advise(str(tmp_path / name), [tmp_path / "card.json"], wanted, "terminal") == status


def test_an_installed_package_against_the_published_scorecards(cli):
    advice = json.loads(cli("advise", "scipy", "--json").stdout)
    assert len(advice["functions"]) >= 110
    assert "torch:cpu:eager" in [target["target"] for target in advice["targets"]]
    assert "neither a path nor" in cli("advise", "no_such_package", status=2).stderr
