"""Draws failures, or faults, at random from a scorecard, and runs the script of each on its own.

An exit status of 1 is not enough, since a broken script has that too: the script has to fail in
the way that the scorecard records.
"""

import argparse
import os
import random
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from msgspec.structs import replace

import xcompat
from xcompat.machine import cores
from xcompat.paths import cache_dir, shipped
from xcompat.reports.repro import lookup
from xcompat.reports.repro.script import script


def run_script(text):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "reproducer.py")
        path.write_text(text, "utf-8")
        environment = {"TORCHINDUCTOR_CACHE_DIR": str(cache_dir() / "inductor"), **os.environ}
        # A run finds a library in the working folder too.
        paths = [*filter(None, [os.environ.get("PYTHONPATH")]), str(Path.cwd())]
        environment["PYTHONPATH"] = os.pathsep.join(paths)
        command = [sys.executable, "-W", "ignore", path]
        return subprocess.run(command, capture_output=True, text=True, env=environment)


def _same_words(result, ran):
    """Whether an exception has the recorded message, apart from numbers and what was censored."""
    if result.status != "error" or not result.target.endswith(":eager"):
        return True
    start = result.reason.partition(": ")[2][:60].rpartition(" ")[0]
    return all(word in ran.stderr for word in re.findall(r"(?<!\S)[a-z]{4,}(?!\S)", start))


def discrepancy(result, target):
    """How the script's behaviour differs from the recorded failure; "" if it does not."""
    ran, example = run_script(script(result, target)), result.example
    if result.status in ("crash", "timeout"):
        signs = ["the process ended", "the call did not return"]
    elif result.status == "missing" and example.check in ("runs", "equals"):
        signs = ["AttributeError", "TypeError"]
    elif result.status == "missing":
        signs = ["AssertionError: got", "AttributeError", "TypeError", "ValueError"]
    elif example.check == "runs" or example.got.startswith("raises "):
        signs = [(example.got.removeprefix("raises ") or result.reason).partition(":")[0]]
        signs += ["Unsupported"] * (target.parts.mode != "eager")
    elif example.check in ("value", "dtype"):
        signs = [f"AssertionError: got {example.got.replace('-nan', 'nan')},"]
    else:
        signs = ["AssertionError: got"]
    if (
        ran.returncode == 1
        and any(sign in ran.stderr for sign in signs)
        and _same_words(result, ran)
    ):
        return ""
    return f"{result.id}: status {ran.returncode}, not {signs}: {ran.stderr[-300:]}"


def _failures(card, by_cause):
    failures = [result for result in card.results if result.failed]
    if by_cause:
        kinds = {(r.target, r.cause, r.example.check, r.example.subject): r for r in failures}
        failures = kinds.values()
    return [result.id for result in failures]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scorecard", nargs="?", default=shipped("docs/scorecards") / "cpu.json.gz")
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--by-cause", action="store_true", help="at most one failure of each kind")
    parser.add_argument("--faults", action="store_true", help="each fault's own script instead")
    parser.add_argument("--target", action="append", help="only this one")
    parser.add_argument("--jobs", type=int, default=cores())
    arguments = parser.parse_args()
    card = xcompat.load(arguments.scorecard)
    names = [f.id for f in card.faults] if arguments.faults else _failures(card, arguments.by_cause)
    names = [n for n in names if not arguments.target or n.partition("/")[0] in arguments.target]
    random.Random(arguments.seed).shuffle(names)
    drawn = [lookup.find(card, name) for name in names[: arguments.count]]

    def check(subject):
        return discrepancy(replace(subject.result, id=subject.name), subject.target)

    with ThreadPoolExecutor(arguments.jobs) as pool:
        wrong = list(filter(None, pool.map(check, drawn)))
    print(*wrong, f"{len(drawn) - len(wrong)} of {len(drawn)} scripts show their fault", sep="\n")
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main())
