"""The error that a user can put right, and help in wording it."""

from collections.abc import Iterable


class XcompatError(Exception):
    """A wrong call, a bad file or a target that cannot run. The message is one line."""


def unknown(kind: str, name: str, known: Iterable[str]) -> XcompatError:
    """The error for a name that does not exist, with the nearest names that do."""
    import difflib

    choices = list(known)
    near = difflib.get_close_matches(name.lower(), choices, n=3, cutoff=0.5)
    if near:
        return XcompatError(f"unknown {kind} {name!r}; nearest: {', '.join(near)}")
    more = ", ..." if len(choices) > 16 else ""
    return XcompatError(f"unknown {kind} {name!r}; choose from: {', '.join(choices[:16])}{more}")
