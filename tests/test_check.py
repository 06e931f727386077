"""`xcompat check`, on NumPy, array-api-strict and libraries with planted faults."""

import subprocess
import sys
import textwrap

import pytest
from helpers import statuses

import xcompat
from xcompat.runner.checking.messages import WrongCall
from xcompat.runner.checking.results import known_fault
from xcompat.scorecard.faults.properties import ArrayFacts, CallFacts, properties
from xcompat.scorecard.model import Fault, Trigger

HEAD = """\
import numpy as np
from xcompat.testing import example
X = np.linspace(-3, 3, 12)
"""
PLANTED = """
import types
import array_api_compat.numpy as base

def cumulative_sum(x, /, **keywords):
    return base.cumulative_sum(x, **keywords)[::-1]

def round(x, /):
    return np.floor(x + 0.5)

def tanh(x, /):
    raise RuntimeError("no tanh today")

def sinh(x, /):
    ctypes.string_at(0)

def linspace(start, stop, /, num, *, dtype=None, **keywords):
    return base.linspace(start, stop, num, dtype=dtype or float32, **keywords)

def asarray(x, /, *, dtype=None, **keywords):
    return base.asarray(x, dtype=float32 if dtype is None and type(x) is float else dtype)

def zeros(shape, *, dtype=None, **keywords):
    return base.zeros(shape, dtype=dtype or float32)

empty = zeros

def __array_namespace_info__():
    raise NotImplementedError

def cos(x, /):
    return np.nextafter(np.cos(x), np.asarray(0, x.dtype))

def median(x):
    return np.sort(x)[x.size // 2]

def _eigh(x):
    found = base.linalg.eigh(x)
    return type(found)(found[0], -found[1])

linalg = types.SimpleNamespace(eigh=_eigh, solve=lambda a, b: np.linalg.inv(a) @ b)
del power
"""
EXAMPLES = """
@example(X)
def wrong_call(x, xp):
    y = xp.exp(x)
    z = xp.cumulative_sum(y)  # wrong_call
    return z / 2

@example(np.array([0.5, 1.5, 2.5]))
def wrong_at_a_jump(x, xp):
    return xp.round(x)  # wrong_at_a_jump

@example(X)
def raising_call(x, xp):
    return xp.tanh(x)  # raising_call

@example(X)
def crashing_call(x, xp):
    return xp.sinh(x)  # crashing_call

@example(X)
def default_dtype(x, xp):
    harmless = xp.zeros(12)
    weights = xp.linspace(0, 1, 12)  # default_dtype
    return x * weights + harmless

@example(X)
def default_of_empty(x, xp):
    out = xp.empty(12)  # default_of_empty
    out[:] = x
    return out

@example(X)
def absent_name(x, xp):
    return xp.power(x, 2)  # absent_name

@example(X)
def other_meaning(x, xp):
    middle = xp.median(x)  # other_meaning
    return x - middle

@example(X)
def changes_argument(x):
    y = x + 1
    x *= 2  # changes_argument
    return y

@example(np.array([100, 1], "float32"))
def overflows(x, xp):
    e = xp.exp(x)
    return e / xp.sum(e)  # overflows

@example(X).expect(1.0)
def not_as_stated(x, xp):
    return xp.max(x)  # not_as_stated

@example(np.logspace(-7, -1, 9))
@example(np.logspace(-7, -1, 9).astype("float32"))
def fine_cancellation(x, xp):
    return 1 - xp.cos(x)

@example(1 / (np.arange(8.0)[:, None] + np.arange(8) + 1), np.ones(8))
def fine_conditioning(a, b, xp):
    return xp.linalg.solve(a, b)

@example(np.diag([1.0, 2, 4]) + 0.25)
def fine_signs(a, xp):
    return {"first": xp.linalg.eigh(a)[1][:, 0]}

@example(X)
def fine_random(x):
    return x + np.random.default_rng().normal(size=12)

@example(np.random.default_rng().normal(size=5), np.random.default_rng(0))
def fine_unseeded_data(x, rng):
    return x * rng.normal()

@example(X).in_place()
def fine_in_place(x):
    x *= 2
    return x

@example(X).expect(rtol=1e-5).named("loose")
def fine_tolerance(x, xp):
    return x * xp.linspace(0, 1, 12)

@example([X, X], value=2, rtol=3).expect((24, "text"))
def fine_keywords(arrays, value, rtol, xp):
    return xp.concat(arrays).shape[0], "text"
"""


@pytest.fixture
def write(tmp_path):
    def write(source, name="examples.py"):
        (tmp_path / name).write_text(HEAD + textwrap.dedent(source), "utf-8")
        return tmp_path / name

    return write


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("check")
    head = "import ctypes\nimport numpy as np\nfrom array_api_compat.numpy import *\n"
    (folder / "mylib.py").write_text(head + PLANTED)
    (folder / "examples.py").write_text(HEAD + EXAMPLES)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        card = xcompat.check("examples.py", "mylib", jobs=1)
        xcompat.save(card, "out")
    return card, folder


@pytest.mark.parametrize(
    ("function", "status", "owner", "says"),
    [
        ("wrong_call", "wrong", "mylib", "cumulative_sum: wrong value"),
        ("wrong_at_a_jump", "wrong", "mylib", "round: wrong value"),
        ("raising_call", "error", "mylib", "no tanh today"),
        ("crashing_call", "crash", "mylib", "sinh: crashes"),
        ("default_dtype", "inaccurate", "your code", "Pass dtype="),
        ("default_of_empty", "wrong", "your code", "is float32, and on NumPy float64"),
        ("absent_name", "error", "your code", "Use xp.pow."),
        ("other_meaning", "wrong", "your code", "xp.median is outside the standard"),
        ("changes_argument", "wrong", "your code", "the argument x is changed"),
        ("overflows", "wrong", "your code", "on NumPy too"),
        ("not_as_stated", "wrong", "your code", "is 3.0, expected 1.0"),
    ],
)
def test_a_failure_has_its_line_and_its_owner(planted, function, status, owner, says):
    card, _ = planted
    [result] = [r for r in card.results if r.function == function]
    [fault] = [f for f in card.faults if result.id in f.results]
    lines = (HEAD + EXAMPLES).splitlines()
    [number] = [n for n, line in enumerate(lines, 1) if line.endswith(f"# {function}")]
    assert (result.status, fault.owner) == (status, owner), result.reason
    assert result.reason.startswith(f"examples.py:{number}: ")
    assert says in result.reason


def test_lawful_differences_raise_no_alarm(planted):
    fine = {r.id: r for r in planted[0].results if r.function.startswith("fine_")}
    assert len(fine) == 9
    assert [r.reason for r in fine.values() if r.status != "pass"] == []
    assert "random" in fine["mylib:cpu:eager/fine_random/float64/example-1"].reason
    assert "linalg.eigh" in fine["mylib:cpu:eager/fine_signs/float64/example-1"].reason
    assert "mylib:cpu:eager/fine_cancellation/float32/example-2" in fine
    assert "mylib:cpu:eager/fine_tolerance/float64/loose" in fine


def test_the_scorecard_and_its_reports(planted, cli, tmp_path):
    card, folder = planted
    assert card.suite.check
    assert not card.targets[0].scores
    assert str(folder) not in (folder / "out" / "scorecard.json").read_text()
    table = (folder / "out" / "scorecard.md").read_text("utf-8")
    assert "| fine\\_in\\_place | float64 | ✅ |" in table
    assert "| wrong\\_call | float64 | ⛔ wrong" in table
    cli("report", folder / "out", "--out", "again")
    assert xcompat.load(tmp_path / "again").faults == card.faults


def test_a_librarys_fault_has_a_reproducer(planted, cli):
    card, folder = planted
    faults = {fault.functions[0]: fault.id for fault in card.faults}
    (folder / "script.py").write_text(cli("repro", folder / "out", faults["wrong_call"]).stdout)
    done = subprocess.run([sys.executable, "script.py"], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 1
    assert "Error:" not in done.stderr.replace("AssertionError:", "")
    refusal = cli("repro", folder / "out", faults["absent_name"], status=2).stderr
    assert "xcompat check examples.py mylib:cpu:eager -k absent_name" in refusal


def test_dtypes_devices_and_the_gates(cli, write, tmp_path):
    (tmp_path / "mypkg.py").write_text("def ramp(x, xp):\n    return xp.ones(3, dtype=x.dtype)\n")
    write("""
        import mypkg

        @example(X, np.array([2, 0]))
        def pick(x, indices, xp):
            return xp.take(x, indices)

        @example(X)
        def ramp(x, xp):
            return mypkg.ramp(x, xp)
        """)
    command = ("check", "examples.py", "strict:device1", "-j", 1)
    known = ("--baseline", "known.txt")
    dtypes = ("--dtype", "float32,uint8,float16")
    output = cli(*command, *dtypes, *known, "--update-baseline", "--require", "numpy").stdout
    assert "mypkg.py:2: return xp.ones" in output
    assert "Pass device=" in output
    assert statuses(xcompat.load(tmp_path / "xcompat-out"), function="pick") == {
        "strict:device1:eager/pick/float32/example-1": "pass",
        "strict:device1:eager/pick/uint8/example-1": "skipped",
        "strict:device1:eager/pick/float16/example-1": "skipped",
        "numpy:cpu:eager/pick/float32/example-1": "pass",
        "numpy:cpu:eager/pick/uint8/example-1": "skipped",
        "numpy:cpu:eager/pick/float16/example-1": "pass",
    }
    required = cli(*command, "--dtype", "float32", *known, "--require", "strict:device1", status=1)
    assert "Required strict:device1:eager fails: ramp" in required.stdout
    assert "0 broke" in required.stdout
    assert "1 broke" in cli(*command, *known, status=1).stdout


@pytest.mark.parametrize(
    ("source", "says"),
    [
        ("import nothing_like_it", "examples.py:4: the file cannot be imported: ModuleNotFound"),
        ("def f(:", "examples.py:4: the file cannot be imported: SyntaxError"),
        ("", "has no function marked @example"),
    ],
)
def test_a_bad_file_is_one_line(cli, write, tmp_path, source, says):
    write(source)
    [line] = cli("check", "examples.py", "numpy", "-j", 1, status=2).stderr.splitlines()
    assert says in line
    assert not (tmp_path / "xcompat-out").exists()


def test_an_example_that_fails_on_numpy_blames_no_backend(cli, write, tmp_path):
    file = write("""
        @example(X)
        def broken(x):
            return x[99]

        @example(X)
        def sound(x):
            return x + 1
        """)
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    [line] = cli("check", file, "strict", "-j", 1, status=2).stderr.splitlines()
    assert "examples.py:7: broken fails on NumPy" in line
    card = xcompat.load(tmp_path / "xcompat-out")
    assert [r.status for r in card.results] == ["skipped", "pass"]
    assert not card.faults


def test_a_hang_costs_one_result(write):
    file = write("""
        @example(X)
        def hangs(x):
            while not isinstance(x, np.ndarray): x = x + 1

        @example(X)
        def sound(x):
            return x + 1
        """)
    hangs, sound = xcompat.check(file, "strict", jobs=1, timeout=1).results
    assert (hangs.status, sound.status) == ("timeout", "pass")
    assert hangs.reason.startswith("examples.py:7: ")


def test_immutable_arrays_and_a_compiler(write):
    file = write("""
        @example(X)
        def assigns(x, xp):
            y = x * 2
            y[0] = 0
            return y

        @example(X)
        def branches(x, xp):
            return x if xp.any(x > 0) else -x

        @example(X)
        def masks(x):
            return x[x > 2]

        @example(X, shape=(3, 4), how="sum")
        def static(x, shape, how, xp):
            return getattr(xp, how)(xp.reshape(x * x, shape), axis=0)

        @example(X)
        def updates_view(x):
            y = x * 2
            row = y[:2]
            row += 1
            return y
        """)
    assigns, branches, masks, static, view = xcompat.check(file, "jax:cpu:jit", jobs=1).results
    assert "examples.py:8: not portable: assignment" in assigns.reason
    assert "xpx.at" in assigns.reason
    assert "examples.py:13: not portable: a branch" in branches.reason
    assert "examples.py:17: not portable: a shape" in masks.reason
    assert static.status == "pass"
    assert "examples.py:27: not portable: an in-place operator" in view.reason


def test_a_wrong_call_is_matched_with_the_fault_whose_trigger_it_meets():
    def fault(name, symptom, *conditions):
        trigger = Trigger(
            "max", symptom, "lib", "must", "wrong", ["r"], [*conditions], certain=True
        )
        fields = {"triggers": [trigger], "functions": ["max"], "results": ["r"], "points": 0}
        return Fault(name, "t", name, "", "lib", "must", "wrong", **fields)

    def matched(size, target="t"):
        facts = CallFacts("max", (ArrayFacts("float32", (size,), "contiguous"),), {})
        call = WrongCall("max", "wrong", "must", "wrong value", properties(facts))
        found, _ = known_fault(target, call, faults)
        return found and found.id

    faults = [fault("dtype", "wrong dtype"), fault("large", "wrong value", "size:4096")]
    assert (matched(5000), matched(5), matched(5000, "other")) == ("large", None, None)


def test_the_decorator_needs_no_pytest_and_leaves_the_function_alone():
    source = (
        "import sys; from xcompat.testing import example\n"
        "assert example(-1)(abs) is abs and not {'pytest', 'numpy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", source], check=True)
