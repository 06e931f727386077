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
from xcompat.standard.dtypes import parse_dtype
from xcompat.targets import parse_device, parse_target
from xcompat.usage import advice, model
from xcompat.usage.scan import scan

#: How many failures are listed for each target, unless targets are named.
_LISTED = 5


class Wanted(NamedTuple):
    dtypes: list[str]
    devices: list[str]
    targets: list[str]
    required: list[str]


def advise(source: str, scorecards: list[Path], wanted: Wanted, form: str) -> int:
    dtypes = [parse_dtype(name) for name in items(wanted.dtypes)]
    named, required = ([str(parse_target(n)) for n in items(names)] for names in wanted[2:])
    card = (
        assemble.side_by_side([*map(files.load, scorecards)]) if scorecards else files.published()
    )
    targets = advice.choose_targets(card, named, [*map(parse_device, items(wanted.devices))])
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
    status = 0
    for suits in (s for s in found.targets if s.target in required):
        # A 16-bit float is outside the standard, but one that is asked for is required too.
        binding = sum(hazard.level != "should" for hazard in suits.failures)
        if binding:
            print(
                f"xcompat: {suits.target}: {formatting.plural(binding, 'failure')} in this code",
                file=sys.stderr,
            )
            status = 1
        elif suits.unchecked:
            raise XcompatError(f"{suits.target} has no result for {', '.join(suits.unchecked[:8])}")
    return status
