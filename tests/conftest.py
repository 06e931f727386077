import os
import subprocess
import sys
import textwrap

import hypothesis
import pytest
from filelock import FileLock

import xcompat
from xcompat.scorecard import files

pytest_plugins = ["pytester"]
collect_ignore = ["measure"]  # The plugin would collect its examples.

hypothesis.settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60
)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def one_core_each():
    """With every core taken by pytest-xdist, a run's second worker would only cost its start."""
    if hasattr(os, "sched_setaffinity") and (name := os.environ.get("PYTEST_XDIST_WORKER")):
        cores = sorted(os.sched_getaffinity(0))
        if int(os.environ["PYTEST_XDIST_WORKER_COUNT"]) >= len(cores):
            os.sched_setaffinity(0, [cores[int(name.removeprefix("gw")) % len(cores)]])


@pytest.fixture(scope="session")
def session_folder(tmp_path_factory):
    """A scratch folder that all of pytest-xdist's workers share."""
    own = tmp_path_factory.getbasetemp()
    return own.parent if "PYTEST_XDIST_WORKER" in os.environ else own


@pytest.fixture(scope="session", autouse=True)
def private_cache(session_folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XCOMPAT_CACHE_DIR", str(session_folder / "cache"))
        yield


@pytest.fixture
def cli(tmp_path):
    """Runs the command in a scratch folder, and checks its exit status."""

    def run(*arguments, status=0, **environment):
        done = subprocess.run(
            [sys.executable, "-m", "xcompat", *map(str, arguments)],
            capture_output=True,
            encoding="utf-8",
            cwd=tmp_path,
            env=os.environ | {"COLUMNS": "120"} | {k: str(v) for k, v in environment.items()},
        )
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture
def library(tmp_path, monkeypatch):
    """Writes a namespace that is NumPy's, apart from the given source."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")

    def write(source="", name="mylib"):
        head = "import ctypes, os, sys, time\nimport numpy as np\n"
        head += "from array_api_compat.numpy import *\n__version__ = '1.0'\n"
        (tmp_path / f"{name}.py").write_text(head + textwrap.dedent(source), "utf-8")
        return name

    return write


@pytest.fixture(scope="session")
def numpy_card(private_cache, session_folder):
    """A full run of NumPy, made by the first worker that needs it."""
    path = session_folder / "numpy.json"
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            path.write_bytes(files.encode(xcompat.run("numpy")))
    return xcompat.load(path)
