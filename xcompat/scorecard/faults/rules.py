"""What the standard asks of a call, in our own words."""

from xcompat.scorecard.model import Example, Level

_AUTHORITY = {"must": "requires", "should": "recommends", "extra": "does not cover"}


def rule(function: str, level: Level, section: str, example: Example | None) -> str:
    """The rule that a failure breaks."""
    return f"The standard {_AUTHORITY[level]} this call of {function}."
