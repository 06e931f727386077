"""The published scorecards, decoded only as far as advice needs them."""

import msgspec
from msgspec import Raw

from xcompat.paths import shipped
from xcompat.scorecard import files
from xcompat.scorecard.assemble import side_by_side
from xcompat.scorecard.model import Result, Scorecard

# Most of a scorecard is the examples and the messages of its results. `Raw` leaves them as text.
_UNREAD = ("section", "cause", "reason", "example", "accuracy", "failures")
_BriefResult = msgspec.defstruct(
    "Result", [(name, Raw, Raw()) for name in _UNREAD], bases=(Result,)
)
_BriefScorecard = msgspec.defstruct(
    "Scorecard",
    [("findings", Raw), ("results", list[_BriefResult]), ("history", Raw, Raw())],  # type: ignore[valid-type]
    bases=(Scorecard,),
)


def published() -> Scorecard:
    cards = []
    for path in sorted(shipped("docs/scorecards").glob("*.json.gz")):
        data = files.read_limited(path)
        card = msgspec.json.decode(data, type=_BriefScorecard)
        assert isinstance(card, Scorecard)
        card.findings, card.history = [], []
        cards.append(card if card.faults else files.decode(data, path))
    return side_by_side(cards)
