"""Libraries that misbehave, and runs that are cut short."""

import getpass
import os
import platform
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from helpers import statuses
from measure.reproducers import discrepancy

import xcompat
from xcompat import paths
from xcompat.runner import pool
from xcompat.scorecard import files

FUNCTIONS = ["cos", "sin", "tan", "zeros"]
MISDEEDS = {
    "segfault": ("ctypes.string_at(0)", "crash"),
    "abort": ("os.abort()", "crash"),
    "hang in native code": ("ctypes.PyDLL(None).sleep(600)", "timeout"),
    "sys.exit": ("sys.exit(0)", "crash"),
    "os._exit": ("os._exit(0)", "crash"),
    "interrupt": ("raise KeyboardInterrupt", "crash"),
    "memory": ("hoard = [np.ones(2**24) for _ in range(12)]; time.sleep(600)", "crash"),
    "huge message": ("raise ValueError('x' * 10**7)", "error"),
    "None": ("return None", "wrong"),
    "a list": ("return np.sin(x).tolist()", "wrong"),
    "error mode": ("np.seterr(all='raise')", "wrong"),
    "default dtype": (
        "globals()['zeros'] = lambda *a, **k: np.zeros(*a, **{'dtype': 'f2'} | k)",
        "wrong",
    ),
    "flood": ("print('x' * 10**7); os.write(2, b'y' * 10**7)", "pass"),
    "warnings": ("import warnings; warnings.simplefilter('error')", "pass"),
}


def misbehaving(library, deed):
    return library(f"""
        def sin(x, /):
            if x.ndim == 0 and x.dtype == np.float32:
                {deed}
            return np.sin(x)
    """)


@pytest.mark.skipif(os.name == "nt", reason="uses the C library of Unix")
@pytest.mark.parametrize("name", MISDEEDS)
def test_the_blame_falls_on_the_call_alone(library, monkeypatch, name):
    monkeypatch.setattr(pool, "MEMORY_LIMIT", 2**30)
    deed, status = MISDEEDS[name]
    options = {"functions": FUNCTIONS, "timeout": 1 if status == "timeout" else 60, "jobs": 1}
    sound = statuses(xcompat.run(library(), **options))
    card = xcompat.run(misbehaving(library, deed), **options)
    assert statuses(card) == sound | {"mylib:cpu:eager/sin/float32/rank-0": status}
    assert not card.problems
    assert len(files.encode(card)) < 200_000
    if name in ("segfault", "os._exit", "None", "error mode"):
        [failure] = (r for r in card.results if r.failed and r.topic == "rank-0")
        assert not discrepancy(failure, card.targets[0])


def test_a_library_that_always_crashes_is_given_up(library, monkeypatch):
    monkeypatch.setattr(pool, "CRASHES_IN_A_ROW", 2)
    name = library("""
        for name in dir(sys.modules[__name__]):
            if name != "asarray" and type(globals()[name]).__name__ in ("function", "ufunc"):
                globals()[name] = lambda *args, **keywords: os.abort()
    """)
    card = xcompat.run(name, functions=["a[bcd]*", "c[eo]*", "log*", "zeros"])
    assert 0 < len(statuses(card, status="crash")) < 20
    assert "crashes" in card.targets[0].partial
    skipped = [r for r in card.results if r.status == "skipped" and r.level == "must"]
    assert all("not run" in r.reason for r in skipped)


def test_a_function_that_start_up_probes_may_crash_too(library):
    name = library("def argmax(x, /, **keywords):\n    os.abort()")
    card = xcompat.run(name, functions=["argmax", "argmin"], dtypes="int8")
    assert set(statuses(card, function="argmax").values()) == {"crash"}
    assert set(statuses(card, function="argmin").values()) == {"pass"}


@pytest.mark.parametrize(
    "deed", ["raise RuntimeError('no licence')", "os.abort()", "sys.exit(3)", "import absent"]
)
def test_a_failed_import_spares_the_other_targets(cli, library, tmp_path, deed):
    done = cli("run", library(deed), "numpy", "-k", "sin", status=2)
    assert "mylib:cpu:eager cannot run" in done.stderr
    broken, sound = xcompat.load(tmp_path / "xcompat-out").targets
    assert broken.unavailable
    assert not broken.scores
    assert sound.scores["must"].percent == 100


def test_our_own_fault_is_not_the_librarys(library):
    name = library("""
        import xcompat.judge.verdict
        xcompat.judge.verdict.misses = None
    """)
    card = xcompat.run(name, functions="sin", dtypes="float32")
    assert not [r for r in card.results if r.failed]
    assert card.problems
    assert all(problem.startswith("error in xcompat") for problem in card.problems)


def test_no_private_name_reaches_a_scorecard(library):
    secrets = [getpass.getuser(), platform.node(), str(Path.home())]
    name = library(
        f"def sin(x, /):\n    raise OSError(' '.join({secrets!r}) + '/lib/a.so in ' + __file__)"
    )
    card = xcompat.run(name, functions="sin", dtypes="float32")
    reason = next(r.reason for r in card.results if r.failed)
    assert "a.so in …/mylib.py" in reason
    assert not any(secret in reason for secret in secrets)


def test_workers_order_and_cache_change_no_status(tmp_path, monkeypatch):
    functions = ["exp", "sin", "sqrt", "sum", "linalg.solve", "fft.rfft", "__mul__"]
    cache = tmp_path / "cache"
    monkeypatch.setenv("XCOMPAT_CACHE_DIR", str(cache))

    def run(jobs, order=1):
        return statuses(xcompat.run(["numpy", "strict"][::order], functions=functions, jobs=jobs))

    with ThreadPoolExecutor(2) as threads:  # Two cold runs share the cache.
        first, second = threads.map(run, (1, 3))
    warm = run(2, order=-1)
    entries = sorted((cache / "reference").iterdir())
    assert len(entries) > 20
    for i, entry in enumerate(entries):
        data = entry.read_bytes()
        entry.write_bytes(
            [
                data[: len(data) // 2],
                data[:-1] + bytes([data[-1] ^ 1]),
                b"",
                entries[0].read_bytes(),
            ][i % 4]
        )
    damaged = run(2)
    monkeypatch.setenv("XCOMPAT_CACHE_DIR", str(entries[0] / "cannot-be-made"))
    assert first == second == warm == damaged == run(1, order=-1)


@pytest.fixture
def stuck_run(library, tmp_path):
    """A run that has finished `cos` and hangs in `sin`, while a file says so."""
    name = library("""
        def cos(x, /):
            open("cos-called", "w").close()
            return np.cos(x)
        def sin(x, /):
            if os.path.exists("hang"):
                open("hanging", "w").close()
                ctypes.PyDLL(None).sleep(600)
            return np.sin(x)
    """)
    arguments = ["run", name, "-k", "cos", "-k", "sin", "--jobs", "1"]
    command = [sys.executable, "-m", "xcompat", *arguments]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    (tmp_path / "hang").touch()
    with psutil.Popen(
        command,
        cwd=tmp_path,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        # A shell starts a background job with Ctrl-C ignored, and children inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        journal, deadline = tmp_path / "xcompat-out" / ".xcompat-journal", time.monotonic() + 60
        while not ((tmp_path / "hanging").exists() and b'"cos"' in journal.read_bytes()):
            assert time.monotonic() < deadline
            time.sleep(0.05)
        (tmp_path / "hang").unlink()
        (tmp_path / "cos-called").unlink()
        yield process, arguments


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere an orphan ends at its time-out")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_an_interrupted_run_leaves_no_worker_and_resumes(cli, stuck_run, tmp_path, name):
    process, arguments = stuck_run
    path = tmp_path / "xcompat-out" / "scorecard.json"
    earlier, workers = path.read_bytes(), process.children()
    process.send_signal(getattr(signal, name))
    assert process.wait(30) != 0
    psutil.wait_procs(workers, timeout=1)
    assert workers
    assert all(map(gone, workers))
    assert path.read_bytes() == earlier
    cli(*arguments, "--resume")
    assert statuses(xcompat.load(path)) == statuses(files.decode(earlier, ""))
    assert not (tmp_path / "cos-called").exists()
    assert not list(path.parent.glob(".*"))


@pytest.mark.skipif(os.name == "nt", reason="uses the C library of Unix")
def test_resume_refuses_after_a_change(cli, library, stuck_run):
    process, arguments = stuck_run
    process.kill()
    assert "different seed" in cli(*arguments, "--resume", "--seed", 1, status=2).stderr
    library("__version__ = '2.0'")
    assert "mylib was 1.0 and is now 2.0" in cli(*arguments, "--resume", status=2).stderr


def test_a_full_disk_keeps_every_earlier_file(tmp_path, monkeypatch):
    first, second = tmp_path / "first", tmp_path / "second"
    paths.replace_files({first: b"old", second: b"old"})
    write = Path.write_bytes

    def nearly_full(path, data):
        write(path, data[:1])
        if "second" in path.name:
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", nearly_full)
    with pytest.raises(OSError, match="No space"):
        paths.replace_files({first: b"new", second: b"new"})
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {
        "first": b"old",
        "second": b"old",
    }
