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
from xcompat.usage import model
from xcompat.usage.advice import Advice, Adviser, Gated, choose_targets
from xcompat.usage.baseline import Baseline, entries
from xcompat.usage.model import Use
from xcompat.usage.published import published
from xcompat.usage.scan import scan
from xcompat.usage.triggers import Question

#: How many lines that fail the gate are printed for each target.
_LISTED = 20


class Wanted(NamedTuple):
    dtypes: list[str]
    devices: list[str]
    targets: list[str]
    required: list[str]
    everything: bool = False
    functions: bool = False
    baseline: Path | None = None
    update_baseline: bool = False


def _target_names(texts: list[str]) -> list[str]:
    return [str(parse_target(name)) for name in items(texts)]


def _load(paths: list[Path]) -> Scorecard:
    return assemble.side_by_side([files.load(path) for path in paths]) if paths else published()


def _say(line: str) -> None:
    print(f"xcompat: {formatting.printable(line)}", file=sys.stderr)


def _gaps(found: Advice, card: Scorecard, names: list[str]) -> list[str]:
    """Why the absence of failures would not show that the code runs on these targets."""
    gaps = [f"cannot read {problem}" for problem in found.unparsed]
    if not found.functions:
        gaps.append("the code uses nothing of the standard that can be seen")
    if not card.suite.built_in:
        gaps.append("the scorecard is of other cases than the built-in ones")
    incomplete = {t.name for t in card.targets if any(run.incomplete for run in t.runs)}
    for suits in (suits for suits in found.targets if suits.target in names):
        if card.problems and suits.target in incomplete:
            gaps.append(f"the run of {suits.target} had errors in its cases")
        if suits.unchecked:
            listed = ", ".join(suits.unchecked[:8])
            gaps.append(f"{suits.target} has no result, or only some, for {listed}")
        if suits.unchecked_dtypes:
            listed = ", ".join(suits.unchecked_dtypes)
            gaps.append(f"{suits.target} has no result in {listed} for this code")
    return gaps


def _list(target: str, uses: list[Use], what: str) -> None:
    lines = {use.place: entry.source or use.function for entry, use in entries(target, uses)}
    if lines:
        _say(f"{target}: {what}: {formatting.plural(len(lines), 'line')}")
    for place in list(lines)[:_LISTED]:
        _say(f"  {place}: {lines[place]}")


def _gate(gated: dict[str, Gated], gaps: list[str], baseline: Baseline | None) -> int:
    """Print why the targets do not suit the code, and return the exit status."""
    has_failure = has_outside = False
    for target, (failing, outside) in gated.items():
        if baseline:
            new, gone = baseline.compare(target, failing + outside)
            unknown = set(map(id, new))
            failing, outside = ([u for u in own if id(u) in unknown] for own in (failing, outside))
            if gone:
                _say(f"{target}: {gone} of the baseline no longer apply; run --update-baseline")
        _list(target, failing, "fails, and is not in the baseline" if baseline else "fails")
        _list(target, outside, "outside the standard, so not checked")
        has_failure |= bool(failing)
        has_outside |= bool(outside)
    for gap in gaps:
        _say(gap)
    if has_failure:
        return 1
    return 2 if gaps or has_outside else 0


def _update(gated: dict[str, Gated], gaps: list[str], baseline: Baseline) -> int:
    if gaps:
        raise XcompatError(f"the baseline is left as it is: {gaps[0]}")
    baseline.update({target: own.failing + own.outside for target, own in gated.items()})
    _say(f"wrote the baseline for {', '.join(gated)}")
    return 0


def _show(found: Advice, form: str, view: render.View) -> None:
    found.recommendation = render.recommendation(found)
    if form == "json":
        print(msgspec.json.format(msgspec.json.encode(found), indent=2).decode())
    else:
        show = render.for_markdown if form == "markdown" else render.for_terminal
        print(*show(found, view), sep="\n", flush=True)


def _open_baseline(wanted: Wanted) -> Baseline | None:
    if wanted.baseline:
        return Baseline(wanted.baseline, may_be_absent=wanted.update_baseline)
    if wanted.update_baseline:
        raise XcompatError("--update-baseline needs --baseline FILE")
    return None


def advise(source: str, scorecards: list[Path], wanted: Wanted, form: str) -> int:
    dtypes = tuple(dict.fromkeys(map(parse_dtype, items(wanted.dtypes))))
    devices = [parse_device(name) for name in items(wanted.devices)]
    named, required = _target_names(wanted.targets), _target_names(wanted.required)
    if wanted.required and not required:
        raise XcompatError("--require needs the name of a target")
    baseline, card = _open_baseline(wanted), _load(scorecards)
    targets = choose_targets(card, named, devices)
    if baseline and not required:
        required = named or baseline.targets or [target.name for target in targets]
    if required:
        targets += [t for t in choose_targets(card, required, []) if t not in targets]
    path = Path(source)
    usage = model.read(path) if ".json" in path.suffixes and not path.is_dir() else scan(source)
    view = render.View(bool(named) or wanted.everything, wanted.functions)
    other_dtypes = view.details or form == "json" or bool(required)
    adviser = Adviser(usage, card, Question(dtypes, wanted.everything, other_dtypes))
    found = adviser.advise(targets)
    _show(found, form, view)
    if not required:
        return 0
    gated, gaps = {name: adviser.gated[name] for name in required}, _gaps(found, card, required)
    if baseline and wanted.update_baseline:
        return _update(gated, gaps, baseline)
    return _gate(gated, gaps, baseline)
