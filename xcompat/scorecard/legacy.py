"""Fills in what a scorecard of revision 1 does not say, from the reasons that it gives."""

import re
from collections import defaultdict

from xcompat.scorecard.model import Result, Scorecard, Skip
from xcompat.standard.dtypes import ALL

#: How the reasons for each kind of skip begin. Any other reason means unjudged.
_REASONS: dict[Skip, tuple[str, ...]] = {
    "inapplicable": (
        "the library has no such memory layout",
        "checked in eager mode only",
        "no graph",
        "the call fails on plain arrays",
        "the library's arrays have no memory",
        # Revision 1 could not make an empty reversed view, whatever the library.
        "the input could not be made: strides is incompatible",
    ),
    "unobservable": (
        "the signature cannot be inspected",
        "the library's arrays cannot be changed in place",
    ),
    "unsupported": (
        "arrays are immutable",
        "the library declares",
        "the library declines the export",
        "a lazy library may refuse",
        "no triangular solve",
        "no top-level trace",
        "graph break",
        "needs ",
    ),
}
_LACKS = re.compile(r"no (float16|bfloat16|linalg|fft)\b")


def _classify(result: Result) -> None:
    if found := _LACKS.match(result.reason):
        result.skip, result.lacks = "unsupported", found[1]
    else:
        kinds = (kind for kind, starts in _REASONS.items() if result.reason.startswith(starts))
        result.skip = next(kinds, "unjudged")


def _is_disowned(result: Result) -> bool:
    """Whether this is the failure that says that the inspection API leaves its dtype out."""
    return (
        (result.function, result.status) == ("__array_namespace_info__", "wrong")
        and result.example is not None
        and ".dtypes(device=device).get(" in result.example.source
    )


def upgrade(card: Scorecard) -> None:
    """Give each skip its kind and each target its dtypes, in place. The scores stay as stored."""
    if card.suite.revision > 1:
        return
    working: dict[str, set[str]] = defaultdict(set)
    disowned: dict[str, set[str]] = defaultdict(set)
    for result in card.results:
        if result.status == "pass":
            working[result.target].update(result.dtypes)
        elif result.status == "skipped" and result.skip is None:
            _classify(result)
        elif result.status == "missing" and result.cause.removeprefix("no ") in ALL:
            result.lacks = result.cause.removeprefix("no ")
        elif _is_disowned(result):
            disowned[result.target].update(result.dtypes)
    for target in card.targets:
        if not target.supported_dtypes:
            supported = working[target.name] - disowned[target.name]
            target.supported_dtypes = [dtype for dtype in ALL if dtype in supported]
