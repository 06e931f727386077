"""`xcompat advise`."""

import sys
from pathlib import Path
from typing import NamedTuple

import msgspec

from xcompat.errors import XcompatError
from xcompat.reports import advice as render
from xcompat.reports import formatting
from xcompat.runner.options import items
from xcompat.scorecard import assemble, files
from xcompat.scorecard.model import Scorecard
from xcompat.standard.dtypes import parse_dtype
from xcompat.targets import parse_device, parse_target
from xcompat.usage import advice, model
from xcompat.usage.advice import Advice, Suitability
from xcompat.usage.scan import scan

#: How many failures are listed for each target, unless targets are named.
_LISTED = 5


class Wanted(NamedTuple):
    dtypes: list[str]
    devices: list[str]
    targets: list[str]
    required: list[str]


def _target_names(texts: list[str]) -> list[str]:
    return [str(parse_target(name)) for name in items(texts)]


def _load(paths: list[Path]) -> Scorecard:
    if not paths:
        return files.published()
    return assemble.side_by_side([files.load(path) for path in paths])


def _gaps(found: Advice, card: Scorecard, required: list[Suitability]) -> list[str]:
    """Why the absence of failures would not show that the code runs on these targets."""
    gaps = [f"cannot read {problem}" for problem in found.unparsed]
    if not found.functions:
        gaps.append("the code uses nothing of the standard that can be seen")
    if not card.suite.built_in:
        gaps.append("the scorecard is of other cases than the built-in ones")
    incomplete = {t.name for t in card.targets if any(run.incomplete for run in t.runs)}
    for suits in required:
        if card.problems and suits.target in incomplete:
            gaps.append(f"the run of {suits.target} had errors in its cases")
        if suits.unchecked:
            names = ", ".join(suits.unchecked[:8])
            gaps.append(f"{suits.target} has no result, or only some, for {names}")
        if suits.unchecked_dtypes:
            names = ", ".join(suits.unchecked_dtypes)
            gaps.append(f"{suits.target} has no result in {names} for this code")
    return gaps


def _require(found: Advice, card: Scorecard, names: list[str]) -> int:
    """Print why the required targets do not suit the code, and return the exit status."""
    required = [suits for suits in found.targets if suits.target in names]
    failures = []
    for suits in required:
        # A 16-bit float is outside the standard, but one that is asked for is required too.
        if count := sum(hazard.level != "should" for hazard in suits.failures):
            failures.append(f"{suits.target}: {formatting.plural(count, 'failure')} in this code")
    gaps = _gaps(found, card, required)
    for line in (*failures, *gaps):
        print(f"xcompat: {formatting.printable(line)}", file=sys.stderr)
    if failures:
        return 1
    return 2 if gaps else 0


def advise(source: str, scorecards: list[Path], wanted: Wanted, form: str) -> int:
    dtypes = [parse_dtype(name) for name in items(wanted.dtypes)]
    devices = [parse_device(name) for name in items(wanted.devices)]
    named, required = _target_names(wanted.targets), _target_names(wanted.required)
    if wanted.required and not required:
        raise XcompatError("--require needs the name of a target")
    card = _load(scorecards)
    targets = advice.choose_targets(card, named, devices)
    if required:
        targets += [t for t in advice.choose_targets(card, required, []) if t not in targets]
    path = Path(source)
    usage = model.read(path) if ".json" in path.suffixes and not path.is_dir() else scan(source)
    found = advice.advise(usage, card, targets, dtypes)
    if form == "json":
        print(msgspec.json.format(msgspec.json.encode(found), indent=2).decode())
    else:
        show = render.for_markdown if form == "markdown" else render.for_terminal
        print(*show(found, None if named else _LISTED), sep="\n")
    return _require(found, card, required) if required else 0
