"""Prints the figures of docs/speed.md. Name some parts to run only those."""

import argparse
import contextlib
import gzip
import itertools
import os
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from timing import CORES, best, timed

import xcompat
from xcompat.paths import shipped
from xcompat.scorecard import assemble, files

HERE = Path(__file__).parent
XCOMPAT = [sys.executable, "-m", "xcompat"]
PYTEST = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
PEER_MODULES = {
    "numpy": "array_api_compat.numpy",
    "torch": "array_api_compat.torch",
    "jax": "jax.numpy",
}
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
EXAMPLES = """
import numpy as np
from array_api_compat import array_namespace
from xcompat.testing import example

X = np.linspace(0.5, 3, 12).reshape(3, 4)
"""
EXAMPLE = """
@example(X)
def {0}_of_{1}_{2}(x):
    xp = array_namespace(x)
    return xp.{0}(xp.{1}(x) * {2} + x, axis=-1)
"""


def python(source):
    return [sys.executable, "-c", f"import xcompat; {source}"]


def sizes(options, usual):
    return [usual] if options.quick else [usual, 10 * usual]


def peer_seconds(checkout, library):
    Path("no_shrinking.py").write_text(NO_SHRINKING)
    options = ["--tb=no", "-p", "no_shrinking", "--disable-deadline", "--derandomize"]
    return timed(
        [*PYTEST, "array_api_tests", *options],
        allowed=(0, 1),
        cwd=checkout,
        PYTHONPATH=Path.cwd(),
        ARRAY_API_TESTS_MODULE=PEER_MODULES[library],
        ARRAY_API_TESTS_VERSION="2025.12",
        JAX_ENABLE_X64=1,
    ).wall


def empty_cache():
    cache = Path(os.environ["XCOMPAT_CACHE_DIR"])
    shutil.rmtree(cache, ignore_errors=True)
    return cache


def print_compilations(cache):
    """JAX leaves a file in its cache for each program that it has compiled."""
    names = Counter(path.name.partition("-")[0] for path in cache.glob("jax/*-cache"))
    if names:
        commonest = ", ".join(f"{name} {count}" for name, count in names.most_common(5))
        print(f"  JAX's compilations: {names.total():,}; the commonest: {commonest}")


def full_run(library, options):
    cache, run = empty_cache(), [*XCOMPAT, "run", library]
    cold = timed(run)
    print(f"  cold: {cold}; largest worker {cold.worker_memory:.2f} GB")
    print_compilations(cache)
    tries = 1 if library == "jax" else options.tries
    warm = best(tries, run)
    print(f"  warm: {warm}")
    if options.peer:
        theirs = peer_seconds(options.peer, library)
        ratios = f"{theirs / cold.wall:.1f}x cold, {theirs / warm.wall:.1f}x warm"
        print(f"  array-api-tests: {theirs:.1f} s; {ratios}")
    if options.quick:
        return
    if len(CORES) > 1:
        print(f"  warm, on two cores: {best(tries, run, cores=2)}")
    _, last = timed([sys.executable, HERE / "floor.py", library]).lines[-1]
    triage, floor = map(float, last.split())
    print(f"  inside the library, warm: {floor:.1f} s; triage: {triage:.0%} of the tasks' time")


def first_command(options):
    """The README's first command once it has installed, on two cores with empty caches."""
    cache = empty_cache()
    run = timed([*XCOMPAT, "run", "numpy", "torch", "jax", "strict"], cores=2)
    for seconds, line in run.lines:
        if line.startswith("Finished "):
            print(f"  row of {line.split()[1]}: {seconds:.0f} s")
    print(f"  the end: {run}; largest worker {run.worker_memory:.2f} GB")
    print_compilations(cache)


def inductor(options):
    """A full run of torch:cpu:inductor, on two cores with empty caches."""
    empty_cache()
    run = timed([*XCOMPAT, "run", "torch:cpu:inductor"], cores=2)
    print(f"  {run.wall / 60:.1f} minutes; largest worker {run.worker_memory:.2f} GB")


def interfaces(options):
    """A warm run of NumPy through the command line, Python and pytest."""
    run = [*XCOMPAT, "run", "numpy"]
    timed(run)
    for name, command in {
        "xcompat --help": [*XCOMPAT, "--help"],
        "xcompat run numpy -k add": [*run, "-k", "add"],
        "xcompat run numpy": run,
        "xcompat.run('numpy')": python("xcompat.run('numpy')"),
        "pytest cases/": [*PYTEST, shipped("cases"), "--xcompat", "numpy"],
    }.items():
        print(f"  {name}: {best(options.tries, command, allowed=(0, 1))}")


def search(options):
    """Programs a second with one worker and empty caches, from start to exit."""
    limit = ["--minutes", options.minutes]
    searches = [("numpy", ["--programs", 500]), ("numpy", ["--programs", 5000])]
    if not options.quick:
        searches += [(name, limit) for name in ("torch", "jax:cpu:jit", "torch:cpu:inductor")]
    for target, size in searches:
        cache = empty_cache()
        run = timed([*XCOMPAT, "search", target, *size, "--out", "search"])
        count = sum(own.programs for own in xcompat.load("search").targets[0].runs)
        left = sum(path.stat().st_size for path in cache.rglob("*") if path.is_file())
        print(
            f"  {target}: {count / run.wall:.1f} a second, {count:,} in {run}; "
            f"largest worker {run.worker_memory:.2f} GB; {left / 1e6:.0f} MB left in the cache"
        )
    source = "xcompat.search('numpy', programs=5000)"
    print(f"  {source}: {timed(python(source))}")


def check(options):
    """Small functions on NumPy, PyTorch, JAX and jax.jit, with warm caches."""
    targets = ["numpy", "torch", "jax", "jax:cpu:jit"]
    flags = [f"--xcompat={target}" for target in targets]
    reductions, inner = ["sum", "mean", "max", "std", "sort"], ["exp", "log", "sqrt", "tanh"]
    for count in sizes(options, 20):
        chosen = itertools.product(reductions, inner, range(1, count // 20 + 1))
        Path("examples.py").write_text(EXAMPLES + "".join(EXAMPLE.format(*c) for c in chosen))
        for name, command in {
            "xcompat check, first run": [*XCOMPAT, "check", "examples.py", *targets],
            "xcompat check": [*XCOMPAT, "check", "examples.py", *targets],
            "xcompat.check": python(f"xcompat.check('examples.py', {targets})"),
            "pytest": [*PYTEST, "examples.py", *flags],
        }.items():
            print(f"  {count} functions, {name}: {timed(command, allowed=(0, 1))}")


def advise(options):
    """Scans of one file and of whole packages, against the published scorecards."""
    Path("small.py").write_text(EXAMPLES + EXAMPLE.format("sum", "exp", 2))
    for subject in ("small.py", "scipy", "sklearn"):
        print(f"  {subject}: {best(options.tries, [*XCOMPAT, 'advise', subject])}")


def twelve_targets():
    """The published targets, with their faults and history, and some again on another device."""
    data = gzip.decompress((shipped("docs/scorecards") / "cpu.json.gz").read_bytes())
    card, again = files.decode(data, "cpu"), files.decode(data.replace(b":cpu:", b":cpu1:"), "cpu1")
    spare = {target.name for target in again.targets[max(12 - len(card.targets), 0) :]}
    return files.encode(assemble.side_by_side([card, assemble.without(again, spare)]))


def page_seconds(page, view):
    """From the start of loading until the view has been drawn."""
    from playwright.sync_api import sync_playwright

    drawn = "() => new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        tab.goto(f"{page.absolute().as_uri()}#{view}", timeout=0)
        tab.evaluate(drawn)
        return tab.evaluate("() => performance.now()") / 1000


def scorecards(options):
    """`report` and the page, `diff` and `repro`. The larger report merges ten files."""
    data = twelve_targets()
    fault = files.decode(data, "twelve").faults[-1].id
    for count in sizes(options, 12):
        paths = [Path(f"card-{turn}.json") for turn in range(count // 12)]
        for turn, path in enumerate(paths):
            path.write_bytes(data.replace(b":cpu", b":cpu%d0" % turn) if turn else data)
        run = best(options.tries if count == 12 else 1, [*XCOMPAT, "report", *paths, "--out=site"])
        print(f"  {count} targets, report: {run}; {run.main_memory:.1f} GB")
        views = {"overview": "", "matrix": "view=matrix", "one fault": f"fault={fault}"}
        for name, view in views.items() if shutil.which("chromium") else ():
            seconds = min(page_seconds(Path("site/index.html"), view) for _ in range(options.tries))
            print(f"  {count} targets, the page's {name}: {seconds:.2f} s")
    for command in (["diff", "card-0.json", "card-0.json"], ["repro", "card-0.json", fault]):
        print(f"  12 targets, {command[0]}: {best(options.tries, [*XCOMPAT, *command])}")


def full_run_of(library):
    def part(options):
        full_run(library, options)

    part.__doc__ = f"A full eager run of {library}, on one core."
    return part


PARTS = {
    **{library: full_run_of(library) for library in PEER_MODULES},
    "readme": first_command,
    "interfaces": interfaces,
    "scorecards": scorecards,
    "check": check,
    "advise": advise,
    "search": search,
    "inductor": inductor,
}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="\n".join(f"{name:12}{part.__doc__}" for name, part in PARTS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("parts", nargs="*", help="default: all, which takes over an hour")
    parser.add_argument(
        "--peer", type=os.path.abspath, help="a checkout of array-api-tests, with its submodule"
    )
    parser.add_argument("--tries", type=int, default=3, help="for a short command; default: 3")
    parser.add_argument("--minutes", type=float, default=2, help="for a slow search; default: 2")
    parser.add_argument(
        "--quick",
        action="store_true",
        help="leave out tenfold inputs, slow searches, and a full run's further passes",
    )
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}; choose from {', '.join(PARTS)}")
    if options.tries < 1:
        parser.error("--tries has to be 1 or more")
    sys.stdout.reconfigure(line_buffering=True)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.environ["XCOMPAT_CACHE_DIR"] = str(Path(folder, "cache"))
        for name in options.parts or PARTS:
            print(f"{name}: {PARTS[name].__doc__}")
            PARTS[name](options)


if __name__ == "__main__":
    main()
