"""Times xcompat, and a checkout of array-api-tests if one is given. See docs/speed.md."""

import argparse
import contextlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from msgspec.structs import replace

import xcompat
from xcompat.paths import shipped
from xcompat.scorecard import files

HERE = Path(__file__).parent
XCOMPAT = [sys.executable, "-m", "xcompat"]
PEER_MODULES = {
    "numpy": "array_api_compat.numpy",
    "torch": "array_api_compat.torch",
    "jax": "jax.numpy",
}
CORES = psutil.Process().cpu_affinity()
#: A pytest plugin that puts array-api-tests in its fastest fair setting: no shrinking.
NO_SHRINKING = """
import hypothesis, pytest

@pytest.hookimpl(trylast=True)
def pytest_configure():
    phases = [hypothesis.Phase.explicit, hypothesis.Phase.generate]
    settings = hypothesis.settings
    settings.register_profile("fast", settings(), phases=phases, database=None)
    settings.load_profile("fast")
"""


def timed(command, *, cores=1, allowed=(0,), cwd=None, **environment):
    """Wall seconds, the peak memory of any one process in GB, and the output."""
    with tempfile.TemporaryFile("w+") as output:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(
            command,
            stdout=output,
            stderr=subprocess.STDOUT,
            cwd=cwd,
            env=os.environ | {name: str(value) for name, value in environment.items()},
            preexec_fn=lambda: os.sched_setaffinity(0, CORES[:cores]),
        )
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, *(p.memory_info().rss for p in (process, *process.children())))
                process.wait(0.25)
        seconds = time.perf_counter() - start
        output.seek(0)
        text = output.read()
    if process.returncode not in allowed:
        sys.exit(f"{command} ended with status {process.returncode}:\n{text[-2000:]}")
    return seconds, peak / 1e9, text


def best(times, command, **options):
    return min(timed(command, **options)[0] for _ in range(times))


def peer_seconds(checkout, library, scratch):
    (scratch / "no_shrinking.py").write_text(NO_SHRINKING)
    command = [sys.executable, "-m", "pytest", "array_api_tests", "-q", "--tb=no"]
    command += [
        "-p",
        "no_shrinking",
        "-p",
        "no:cacheprovider",
        "--disable-deadline",
        "--derandomize",
    ]
    return timed(
        command,
        allowed=(0, 1),
        cwd=checkout,
        PYTHONPATH=scratch,
        ARRAY_API_TESTS_MODULE=PEER_MODULES[library],
        ARRAY_API_TESTS_VERSION="2025.12",
        JAX_ENABLE_X64=1,
    )[0]


def full_runs(library, peer, scratch):
    run = [*XCOMPAT, "run", library, "--out", scratch / "out"]
    cache, repeats = scratch / f"cache-{library}", 1 if library == "jax" else 3
    cold, memory, _ = timed(run, XCOMPAT_CACHE_DIR=cache)
    warm = best(repeats, run, XCOMPAT_CACHE_DIR=cache)
    inside = timed([sys.executable, HERE / "floor.py", library], XCOMPAT_CACHE_DIR=cache)[2]
    triage, floor = map(float, inside.split()[-2:])
    line = f"{library}: cold {cold:.1f} s, warm {warm:.1f} s, largest process {memory:.2f} GB"
    line += f"; the library's floor, warm, {floor:.1f} s (xcompat's share {1 - floor / warm:.0%})"
    line += f"; triage {triage:.0%} of the tasks"
    if len(CORES) > 1:
        two = best(repeats, run, cores=2, XCOMPAT_CACHE_DIR=cache)
        line += f"; two workers {two:.1f} s ({warm / two:.2f}x)"
    print(line, flush=True)
    if peer:
        theirs = peer_seconds(peer, library, scratch)
        print(
            f"  array-api-tests {theirs:.1f} s:",
            f"{theirs / cold:.1f}x cold, {theirs / warm:.1f}x warm",
            flush=True,
        )


def interfaces(scratch):
    cache = {"XCOMPAT_CACHE_DIR": scratch / "cache-numpy"}
    run = [*XCOMPAT, "run", "numpy", "--out", scratch / "out"]
    pytest = [sys.executable, "-m", "pytest", shipped("cases"), "--xcompat", "numpy", "-q"]
    for name, command in {
        "xcompat --help": [*XCOMPAT, "--help"],
        "xcompat run numpy -k add": [*run, "-k", "add"],
        "xcompat run numpy": run,
        "xcompat.run('numpy')": [sys.executable, "-c", "import xcompat; xcompat.run('numpy')"],
        "pytest cases/": [*pytest, "-p", "no:cacheprovider", "-p", "no:hypothesispytest"],
    }.items():
        print(f"{name}: {best(3, command, allowed=(0, 1), **cache):.2f} s", flush=True)


def many_targets(count, path):
    """A scorecard of ``count`` full targets: the published ones, again under other devices."""
    card = xcompat.load(shipped("docs/scorecards") / "cpu.json.gz")
    targets, results = [], []
    for i in range(count):
        turn, at = divmod(i, len(card.targets))
        source = card.targets[at]
        name = str(source.parts._replace(device=f"cpu{turn or ''}"))
        targets.append(replace(source, name=name))
        own = (r for r in card.results if r.target == source.name)
        results += (replace(r, target=name, id=f"{name}/{r.key}") for r in own)
    path.write_bytes(files.encode(replace(card, targets=targets, results=results)))
    return next(result.id for result in reversed(results) if result.failed)


def scorecard_commands(scratch):
    for count in (12, 120):
        path = scratch / "many.json"
        failure = many_targets(count, path)
        commands = {
            "report": [path, "--out", scratch / "many"],
            "diff": [path, path],
            "repro": [path, failure],
        }
        times = {
            name: best(3 if count < 20 else 1, [*XCOMPAT, name, *rest])
            for name, rest in commands.items()
        }
        print(
            f"{count} targets: " + ", ".join(f"{name} {t:.1f} s" for name, t in times.items()),
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parts = [*PEER_MODULES, "interfaces", "scorecards"]
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; default: all")
    parser.add_argument(
        "--peer", type=Path, help="a checkout of array-api-tests, with its submodule"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"no such part: {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as folder:
        for part in arguments.parts or parts:
            if part in PEER_MODULES:
                full_runs(part, arguments.peer, Path(folder))
            else:
                {"interfaces": interfaces, "scorecards": scorecard_commands}[part](Path(folder))


if __name__ == "__main__":
    main()
