"""The baseline of `xcompat advise`: the lines of a package that are known not to work.

An entry names a target, the package's function, the name used and the text of the line. It has no
line number, so it survives edits elsewhere. A target alone says that it is gated.
"""

import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from xcompat.errors import XcompatError
from xcompat.paths import replace_files
from xcompat.usage.model import Use

_HEADER = "# Known to `xcompat advise`: TARGET, or TARGET FUNCTION NAME-USED TEXT-OF-THE-LINE"
_TARGET = re.compile(r"[\w.-]+:\w+:\w+")
#: A comment at the end of a line of code, as far as that shows without parsing.
_COMMENT = re.compile(r"""\s#[^"']*$""")


class Entry(NamedTuple):
    target: str
    scope: str = ""
    function: str = ""
    source: str = ""

    def __str__(self) -> str:
        return " ".join(filter(None, self))


def _text(source: str) -> str:
    printable = "".join(c if c.isprintable() else " " for c in _COMMENT.sub("", source))
    return " ".join(printable.split())


def entries(target: str, uses: list[Use]) -> list[tuple[Entry, Use]]:
    """One for each line and name. Two lines with the same text have an entry each."""
    distinct = {(use.position, use.function): use for use in uses}
    found = []
    for key in sorted(distinct):
        use = distinct[key]
        scope = use.scope or re.sub(r"\s", "_", use.file)
        found.append((Entry(target, scope, use.function, _text(use.source)), use))
    return found


class Baseline:
    def __init__(self, path: Path, *, may_be_absent: bool) -> None:
        self._path = path
        self._comments: dict[Entry, list[str]] = {}
        self._known = Counter[Entry]()
        if may_be_absent and not path.exists():
            return
        if not path.exists():
            raise XcompatError(f"there is no baseline {path}; --update-baseline writes one")
        try:
            self._read(path.read_text("utf-8-sig"))
        except UnicodeDecodeError as error:
            raise XcompatError(f"{path} is not a baseline in UTF-8: {error}") from error

    def _read(self, text: str) -> None:
        comments: list[str] = []
        for number, line in enumerate(map(str.strip, text.splitlines()), 1):
            if line.startswith("#") and line != _HEADER:
                comments.append(line)
            elif line and line != _HEADER:
                words = line.split(None, 3)
                if not _TARGET.fullmatch(words[0]) or len(words) == 2:
                    raise XcompatError(
                        f"{self._path}:{number} is no entry of a baseline for advise"
                    )
                entry = Entry(*words[:3], *map(_text, words[3:]))
                self._known[entry] += 1
                self._comments.setdefault(entry, []).extend(comments)
                comments = []
        self._comments[Entry("")] = comments

    @property
    def targets(self) -> list[str]:
        return list(dict.fromkeys(entry.target for entry in self._known))

    def compare(self, target: str, uses: list[Use]) -> tuple[list[Use], int]:
        """The uses that it does not list, and how many of its entries no longer apply."""
        left = Counter({e: n for e, n in self._known.items() if e.target == target and e.function})
        new = []
        for entry, use in entries(target, uses):
            if left[entry]:
                left[entry] -= 1
            else:
                new.append(use)
        return new, left.total()

    def update(self, uses: dict[str, list[Use]]) -> None:
        """Rewrite the entries of these targets. Other targets stay, and so do the comments."""
        kept = [entry for entry in self._known.elements() if entry.target not in uses]
        for target, own in uses.items():
            kept += [Entry(target), *(entry for entry, _ in entries(target, own))]
        lines = [_HEADER]
        for entry in sorted(kept):
            lines += [*self._comments.pop(entry, ()), str(entry)]
        lines += [comment for comments in self._comments.values() for comment in comments]
        replace_files({self._path: "".join(f"{line}\n" for line in lines).encode()})
