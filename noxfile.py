"""Every job of the project. `nox -l` lists them; arguments after `--` go to the job's command."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import nox

ROOT = Path(__file__).parent
sys.path.insert(0, str(ROOT))
from xcompat.machine import cuda_to_install  # noqa: E402  (It needs only the standard library.)

nox.options.sessions = ["lint", "tests"]
nox.options.default_venv_backend = "venv"
nox.options.reuse_venv = "yes"

PROJECT = nox.project.load_toml(ROOT / "pyproject.toml")
TORCH = "torch==2.16.0"
EAGER = ["numpy", "torch", "jax", "strict"]
MODES = {"torch": ["dynamo", "aot_eager", "inductor"], "jax": ["jit"]}
#: The releases in the published scorecard's history, by the name of their session.
EARLIER = {
    "torch-2.10": "torch==2.10.0",
    "torch-2.13": "torch==2.13.0",
    "jax-0.7.2": "jax==0.7.2",
    "jax-0.10.2": "jax==0.10.2",
}
#: Those releases, and onnxruntime, have no build for a later Python.
OLDER_PYTHON = "3.14"
#: Other libraries, and what to install for each.
OTHERS = {
    "mlx.core": "mlx[cpu]",
    "marray.numpy": "marray",
    "array_api_compat.dask.array": "dask[array]",
    "sparse": "sparse",
    "ndonnx": "ndonnx",
}


def compiled(device: str) -> list[str]:
    return [f"{library}:{device}:{mode}" for library, modes in MODES.items() for mode in modes]


def install(session: nox.Session, *packages: str) -> None:
    """Under --no-venv, use what is there."""
    if session.venv_backend != "none":
        session.install(*packages)


def install_frameworks(session: nox.Session, *more: str) -> None:
    """PyPI's PyTorch for Linux brings gigabytes of CUDA. TORCH_INDEX_URL chooses another build."""
    if index := os.environ.get("TORCH_INDEX_URL"):
        install(session, TORCH, "--index-url", index)
    install(session, TORCH, "-e", ".[scipy,strict,jax]", *more)


def check(session: nox.Session, targets: list[str], *options: str, command: str = "run") -> None:
    """Targets at the start of the session's arguments replace the session's own."""
    named = bool(session.posargs) and not session.posargs[0].startswith("-")
    chosen = [] if named else targets
    session.run("python", "-m", "xcompat", command, *chosen, *options, *session.posargs)


@nox.session
def conformance(session: nox.Session) -> None:
    """Score NumPy, PyTorch, JAX and array-api-strict on the CPU."""
    install_frameworks(session)
    check(session, EAGER)


@nox.session(name="conformance-compiled")
def conformance_compiled(session: nox.Session) -> None:
    """Score torch.compile and jax.jit on the CPU, beside eager mode."""
    install_frameworks(session)
    check(session, ["torch", "jax", *compiled("cpu")])


@nox.session(name="conformance-cuda")
def conformance_cuda(session: nox.Session) -> None:
    """Score PyTorch, JAX and CuPy on CUDA, eager and compiled, beside their CPU targets."""
    # CUDA 12 below compute capability 7.5, though such a card's driver may report 13.
    cuda = cuda_to_install()
    if cuda < 12:
        found = (
            f"the driver is for CUDA {cuda}" if cuda else "no NVIDIA GPU with a driver was found"
        )
        print(f"conformance-cuda needs CUDA 12 or 13, but {found}", file=sys.stderr)
        raise SystemExit(2)
    # The three share NVIDIA's libraries, and 2.10 is the last default torch wheel for CUDA 12.
    is_too_new = not session.python and sys.version_info >= (3, 15)
    if cuda < 13 and is_too_new and session.venv_backend != "none":
        session.error(f"for CUDA 12, run: nox --force-python {OLDER_PYTHON} -s conformance-cuda")
    stack = [TORCH, "-e", ".[cuda13]"] if cuda >= 13 else ["torch==2.10.0", "-e", ".[cuda12]"]
    install(session, *stack)
    check(session, ["torch", "jax", "torch:cuda", "jax:cuda", "cupy:cuda", *compiled("cuda")])


@nox.session
def search(session: nox.Session) -> None:
    """Search inductor and jax.jit for faults."""
    install_frameworks(session)
    check(session, ["torch:cpu:inductor", "jax:cpu:jit"], command="search")


@nox.session(name="check")
def check_downstream(session: nox.Session) -> None:
    """Check functions of scikit-learn and SciPy, and compare the verdicts with calls by hand."""
    install_frameworks(session, "scikit-learn")
    session.run("python", "tests/measure/downstream_agreement.py", *session.posargs)


@nox.session(name="conformance-others", python=OLDER_PYTHON)
def conformance_others(session: nox.Session) -> None:
    """Score MLX, marray, Dask, sparse and ndonnx. Cubed is installed, and too slow to finish."""
    install(session, "-e", ".[scipy]", "onnxruntime", "cubed", *OTHERS.values())
    check(session, list(OTHERS))


@nox.session
def tests(session: nox.Session) -> None:
    """Test xcompat itself. The page's tests need Chromium on the PATH."""
    install_frameworks(session, *nox.project.dependency_groups(PROJECT, "test"))
    session.run("python", "-m", "pytest", *(session.posargs or ["-n", "2", "--dist", "loadfile"]))


@nox.session
def lint(session: nox.Session) -> None:
    """Style, types, the direction of imports, dead code, and the workflow."""
    install(session, "-e", ".", "pytest", *nox.project.dependency_groups(PROJECT, "lint"))
    session.run("ruff", "check", ".")
    session.run("ruff", "format", "--check", ".")
    session.run("mypy")
    session.run("lint-imports")
    session.run("vulture")
    if shutil.which("actionlint"):
        session.run("actionlint", external=True)
    else:
        session.warn("actionlint is not on the PATH, so the workflow was not checked")


@nox.session(reuse_venv=False)
@nox.parametrize("source", ["wheel", "git"], ids=["wheel", "git"])
def installation(session: nox.Session, source: str) -> None:
    """Install from a wheel or a git URL with NumPy alone, and use it outside the checkout."""
    with tempfile.TemporaryDirectory() as folder, session.chdir(folder):
        if source == "wheel":
            session.run("python", "-m", "pip", "wheel", "-q", "--no-deps", str(ROOT))
        session.install(str(next(Path().glob("*.whl"), f"git+{ROOT.as_uri()}")))
        session.run("xcompat", "run", "--shard", "1/4")
        Path("code.py").write_text("def f(x, xp):\n    return xp.take(x, x)\n")
        session.run("xcompat", "advise", "code.py", "--target", "torch")


@nox.session
def newest(session: nox.Session) -> None:
    """Score the newest NumPy, PyTorch, JAX and array-api-strict, whatever is pinned."""
    install(session, "--upgrade", "numpy", "torch", "jax", "-e", ".[scipy,strict]")
    check(session, EAGER)


def add_earlier(name: str, requirement: str) -> None:
    """The scorecard stays in a folder from which the `scorecards` session publishes it."""

    def score(session: nox.Session) -> None:
        install(session, requirement, "-e", ".")
        out = f"xcompat-out/{name}"
        check(session, [name.partition("-")[0]], "--out", out)
        # The status is 1 if the published version has a failure that this one lacks.
        command = "python", "-m", "xcompat", "diff", out, "docs/scorecards/cpu.json.gz"
        session.run(*command, success_codes=[0, 1])

    score.__doc__ = f"Score {requirement}, and compare it with the published scorecard."
    nox.session(name=name, python=OLDER_PYTHON)(score)


for earlier in EARLIER.items():
    add_earlier(*earlier)


@nox.session
def benchmark(session: nox.Session) -> None:
    """Time xcompat. `-- --help` lists the parts, and `-- --peer PATH` adds array-api-tests."""
    peer = ["hypothesis", "ndindex", "pytest-json-report"] if "--peer" in session.posargs else []
    install_frameworks(session, "pytest", "playwright", "scikit-learn", *peer)
    session.run("python", "tests/measure/benchmark.py", *session.posargs)


@nox.session
def reproducers(session: nox.Session) -> None:
    """Run the scripts of 200 published failures, each alone."""
    install_frameworks(session)
    session.run("python", "tests/measure/reproducers.py", *session.posargs)


@nox.session
def scorecards(session: nox.Session) -> None:
    """Refresh the published CPU scorecard, the README's tables and its picture.

    The sessions for earlier releases come first, since their results are its history.
    """
    folders = [Path("xcompat-out", name) for name in EARLIER]
    if absent := [folder.name for folder in folders if not (folder / "scorecard.json").exists()]:
        session.error(f"first run: nox -s {' '.join(absent)}")
    install_frameworks(session, "playwright")
    natives = [f"{library}-native" for library in EAGER[:3]]
    check(session, [*EAGER, *natives, *compiled("cpu")], "--out", "xcompat-out/cpu")
    session.run("python", "docs/publish.py", "cpu", "xcompat-out/cpu", *folders)
