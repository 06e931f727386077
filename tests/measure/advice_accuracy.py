"""Holds advice against what scikit-learn and SciPy do when they are called.

    python tests/measure/advice_accuracy.py EXAMPLES[,EXAMPLES...] FOLDER [SCORECARD...]

EXAMPLES is downstream_examples, advice_examples, advice_more_examples, advice_last_examples or
advice_held_out.
Each example is called plainly on each target, and recorded on array-api-strict. FOLDER keeps the
outcomes, so that a second run only asks for advice again. A line that raises counts as named if a
warning is in the same statement. A certain warning is real if its statement raised in some call,
false if it only ever ran to its end, and not counted if no call got there.
"""

import ast
import functools
import importlib
import json
import re
import subprocess
import sys
import sysconfig
import traceback
import warnings
from pathlib import Path

import msgspec

TARGETS = ("numpy:cpu:eager", "torch:cpu:eager", "jax:cpu:eager", "jax:cpu:jit")
SITE = Path(sysconfig.get_path("purelib"))


@functools.cache
def label(file):
    """The file's name in advice; None if it is not scikit-learn's or SciPy's own."""
    found = re.search(r"site-packages/((sklearn|scipy)/.*)", file)
    return found[1] if found and not re.search("array_api_(compat|extra)", file) else None


def examples(module, asarray):
    import numpy as np

    from xcompat.runner.checking.examples import MARKS

    importlib.import_module(module)
    for mark in MARKS:
        if mark.function.__module__ == module:
            args = [
                asarray(x.copy()) if isinstance(x, np.ndarray) else x for x in mark.example.args
            ]
            yield mark.function, args


def outcome(function, args):
    """The line that a call raises at, if any, and the lines that it has got past."""
    started = set()

    def trace(frame, event, _):
        if not (file := label(frame.f_code.co_filename)):
            return None
        if event == "line":
            started.add((file, frame.f_lineno))
        return trace

    raised, message = [], ""
    sys.settrace(trace)
    try:
        function(*args)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        raised = [(label(f.filename), f.lineno) for f in frames if label(f.filename)]
        message = f"{type(error).__name__}: {error}"[:120]
    sys.settrace(None)
    passed = {statement(*line) for line in started} - {statement(*line) for line in raised}
    return {"raises": raised[-1] if raised else None, "message": message, "passed": sorted(passed)}


def call_all(module, target, out):
    library = importlib.import_module({"jax": "jax.numpy"}.get(name := target.split(":")[0], name))
    wrap = sys.modules["jax"].jit if target.endswith("jit") else lambda function: function
    if name == "jax":
        sys.modules["jax"].config.update("jax_enable_x64", True)
    found = {f.__name__: outcome(wrap(f), args) for f, args in examples(module, library.asarray)}
    out.write_text(json.dumps(found))


def record_all(module, out):
    import array_api_strict

    from xcompat.usage.model import combined
    from xcompat.usage.recorder import Recorder

    def test_example(function, args):
        try:
            function(*args)
        except Exception as error:
            print(f"{function.__name__} fails on array-api-strict: {error}"[:150])

    calls, recorder = list(examples(module, array_api_strict.asarray)), Recorder()
    recorder.start()
    for function, args in calls:
        test_example(function, args)
    recorder.stop()
    out.write_bytes(msgspec.json.encode(combined([recorder.usage()])))


@functools.cache
def statements(file):
    """For each line, the first line of its statement, or of the head of a compound one."""
    first = {}
    for node in ast.walk(ast.parse((SITE / file).read_bytes())):
        if isinstance(node, ast.stmt):
            first.update(dict.fromkeys(range(node.lineno, node.end_lineno + 1), node.lineno))
    return first


def statement(file, line):
    return f"{file}:{statements(file).get(line, line) if (SITE / file).is_file() else line}"


@functools.cache
def advice(source, scorecards):
    options = [f"--scorecard={path}" for path in scorecards] + [f"--target={t}" for t in TARGETS]
    command = [sys.executable, "-m", "xcompat", "advise", source, "--json", *options]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def warned(reports, target, wanted):
    hazards = [
        h for r in reports for s in r["targets"] if s["target"] == target for h in s["failures"]
    ]
    places = (place.rpartition(":") for h in hazards if wanted(h) for place in h["places"])
    return {
        statement(file, int(line)) for file, _, line in places if label(f"site-packages/{file}")
    }


def compare(title, reports, truth):
    print(f"\n{title}")
    for report in reports:
        print("  ranking:", ", ".join(suits["target"] for suits in report["targets"]))
    named = raising = real = reached = 0
    for target, calls in truth.items():
        raised = {statement(*c["raises"]): c["message"] for c in calls.values() if c["raises"]}
        passed = {line for call in calls.values() for line in call["passed"]}
        shown = warned(reports, target, lambda h: not h["unusual"] and h["status"] != "wrong")
        certain = warned(reports, target, lambda h: h["certain"])
        for line in sorted(set(raised) - shown):
            print(f"  not named  {target} {line} {raised[line]!r}")
        for line in sorted(certain & passed - set(raised)):
            print(f"  false      {target} {line}")
        named, raising = named + len(shown & set(raised)), raising + len(raised)
        real += len(certain & set(raised))
        reached += len(certain & (passed | set(raised)))
    print(f"  named {named} of {raising} lines that raise; {real} of {reached} certain are real")


def main(module, folder, *scorecards):
    print(f"\n#### {module}")
    files = {t: Path(folder, f"{module}-{t.replace(':', '-')}.json") for t in (*TARGETS, "strict")}
    for target, file in files.items():
        if not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            subprocess.run([sys.executable, __file__, "--call", module, target, file], check=True)
    truth = {target: json.loads(files[target].read_text()) for target in TARGETS}
    for target, calls in truth.items():
        print(f"{target}: {sum(bool(c['message']) for c in calls.values())} of {len(calls)} raise")
    compare("Scan", [advice(package, scorecards) for package in ("sklearn", "scipy")], truth)
    compare("Recording", [advice(files["strict"], scorecards)], truth)


if __name__ == "__main__":
    if sys.argv[1] != "--call":
        for module in sys.argv[1].split(","):
            main(module, *sys.argv[2:])
    else:
        warnings.simplefilter("ignore")
        module, target, out = sys.argv[2], sys.argv[3], Path(sys.argv[4])
        record_all(module, out) if target == "strict" else call_all(module, target, out)
