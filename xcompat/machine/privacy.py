"""Keeps user names, host names and folders out of the text that goes into a scorecard."""

import contextlib
import functools
import getpass
import os
import platform
import re
import sys
from pathlib import Path

#: The longest message from a library that a scorecard keeps.
MESSAGE_LIMIT = 300

_USER_VARIABLES = ("USER", "LOGNAME", "LNAME", "USERNAME")
_FOLDER_VARIABLES = (
    "HOME", "USERPROFILE", "XCOMPAT_CACHE_DIR", "XDG_CACHE_HOME", "TMPDIR", "TEMP", "TMP",
)  # fmt: skip
#: A name of this length is masked even in the middle of a word.
_DISTINCTIVE = 6
#: Takes the place of a known folder until the rest of its path has been found.
_KNOWN_FOLDER = "\0"

_SEPARATOR = r"[/\\]++"
#: Part of a name in a path, up to a space or to punctuation that ends the path.
_WORD = r"""(?:[^\s/\\'"`,;:<>|\0]|(?<=\w)'(?=\w))++"""
#: The name of a folder may have spaces in it, since the separator after it shows where it ends.
_FOLDER = rf"{_WORD}(?:[ ](?!and/or\b|~|\.+[/\\]|-[A-Za-z]+/){_WORD}){{0,5}}{_SEPARATOR}"
_ROOT = rf"""(?:
      {_KNOWN_FOLDER}(?:{_WORD})?(?:{_SEPARATOR})?
    | \bfile:/+(?:[A-Za-z]:/)?
    | (?:(?<!\w)|(?<=[-/][IL]))[A-Za-z]:(?!//){_SEPARATOR}    # C:\x and -IC:\x
    | (?<![\w\\])\\\\++(?=[\w.?$-]++\\)                       # \\server\share
    | (?:(?<![\w.])|(?<=-[IL]))(?:~[\w.-]*+|\.\.?){_SEPARATOR}(?=[\w.])   # ~/ and ../
    | (?<![\w/.)\]…])(?!//[^/])/++(?={_FOLDER})               # /data/x, but not //host/x
    | (?<=['"`=])/(?=[A-Za-z_.]\w)                            # '/data'
)"""
_PATH = re.compile(
    rf"""(?P<option>(?<![\w-])-[A-Za-z]++(?=/[\w.]))?(?(option)/|{_ROOT})
    (?:{_FOLDER})*+(?P<last>{_WORD})?""",
    re.VERBOSE,
)
#: Within quotes, all of a path is known, whatever is in its names.
_QUOTED_PATH = re.compile(
    rf"""(['"`])(?:{_KNOWN_FOLDER}|file:/|~/|/(?=[\w.])|[A-Za-z]:[/\\])(?:(?!\1).|\1(?=\w))*+\1"""
)
_FILE_NAME = re.compile(r"[\w+-][\w.+-]*\.(py[cidx]?|so(\.\d+)*|dll|dylib|[cha]|cc|[ch]pp|cuh?|o)")
_ADDRESS = re.compile(r"\b0x[0-9a-fA-F]{8,}")
_ROOT_OF_A_NUMBER = re.compile(
    r"(square|cube|cubic|th|complex|real|principal)[ _-]$", re.IGNORECASE
)


@functools.lru_cache(maxsize=4)
def _folder_pattern(folders: tuple[str | None, ...]) -> re.Pattern[str]:
    """Matches these folders and the home folder, with either separator, doubled or not."""
    with contextlib.suppress(RuntimeError):
        folders = (*folders, str(Path.home()))
    patterns = set()
    for folder in folders:
        if folder and Path(folder).is_absolute():
            for spelling in (folder, os.path.realpath(folder)):
                parts = re.split(r"[/\\]+", " ".join(spelling.split()).rstrip("/\\"))
                if len(parts) > 1:
                    patterns.add(_SEPARATOR.join(map(re.escape, parts)))
    longest_first = "|".join(sorted(patterns, key=len, reverse=True)) or "(?!)"
    start = r"(?:file:/*?|(?<![\w/\\.:])|(?<=:)(?!//)|(?<=-[IL]))"
    return re.compile(rf"{start}(?:{longest_first})(?![\w-])", re.IGNORECASE)


def _private_folders() -> re.Pattern[str]:
    folders = [*map(os.environ.get, _FOLDER_VARIABLES), sys.prefix, sys.base_prefix]
    with contextlib.suppress(OSError):
        folders.append(os.getcwd())  # noqa: PTH109
    return _folder_pattern((*folders, *map(str, sys.path)))


@functools.lru_cache(maxsize=4)
def _name_pattern(host: str, users: tuple[str | None, ...]) -> re.Pattern[str]:
    with contextlib.suppress(OSError, KeyError, ImportError):
        users = (*users, getpass.getuser())

    def any_of(*names: str | None) -> str:
        patterns = [
            re.escape(name)
            if len(name) >= _DISTINCTIVE
            else rf"(?<![a-z]){re.escape(name)}(?![a-z])"
            for name in sorted({name for name in names if name}, key=len, reverse=True)
        ]
        return "|".join(patterns) or "(?!)"

    hosts = any_of(host, host.partition(".")[0])
    # These folders are named for a user, who need not be this one.
    cache_owner = r"(?:(?<=torchinductor_)|(?<=pytest-of-))\w[\w.-]*"
    return re.compile(rf"(?P<host>{hosts})|(?P<user>{cache_owner}|{any_of(*users)})", re.IGNORECASE)


def _mask_name(found: re.Match[str]) -> str:
    before = found.string[max(found.start() - 12, 0) : found.start()]
    if found[0].lower() == "root" and _ROOT_OF_A_NUMBER.search(before):
        return found[0]
    return f"<{found.lastgroup}>"


def _remnant(last: str) -> str:
    """What is kept of a path: the name of a file of code, which helps to find a fault."""
    return f"…/{last}" if _FILE_NAME.fullmatch(last) else "…"


def _mask_quoted_path(found: re.Match[str]) -> str:
    quote, last = found[1], re.split(r"[/\\]", found[0][1:-1])[-1]
    return f"{quote}{_remnant(last)}{quote}"


def _mask_path(found: re.Match[str]) -> str:
    last = found["last"] or ""
    name = last.rstrip(".)]}")  # What follows it belongs to the sentence.
    return f"{found['option'] or ''}{_remnant(name)}{last[len(name) :]}"


def publishable(text: str) -> str:
    """Outside text as one short, printable line with no user name, host name or folder in it."""
    text = " ".join(text[: 20 * MESSAGE_LIMIT].split()).replace(_KNOWN_FOLDER, "\ufffd")
    if "/" in text or "\\" in text:
        text = _private_folders().sub(_KNOWN_FOLDER, text)
        text = _QUOTED_PATH.sub(_mask_quoted_path, text)
        text = _PATH.sub(_mask_path, text)
    names = _name_pattern(platform.node(), tuple(map(os.environ.get, _USER_VARIABLES)))
    text = _ADDRESS.sub("0x…", names.sub(_mask_name, text))
    if not text.isprintable():
        text = "".join(c if c.isprintable() else "\ufffd" for c in text)
    return text if len(text) <= MESSAGE_LIMIT else text[: MESSAGE_LIMIT - 1] + "…"
