"""Digests of what decides a verdict: the cases, xcompat's own code, and the library's files."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from xcompat.paths import PACKAGE

#: The parts of xcompat that decide, with the case files, what is checked and what passes.
_JUDGING = """adapters authoring fuzzing inputs judge operations program reference runner
    standard""".split()
#: Beside a case file, these may be data that it reads. Anything else there is someone's output.
_DATA = (".csv", ".json", ".npy", ".npz", ".toml", ".txt", ".yaml", ".yml")
_LIBRARY_CODE = re.compile(r"\.(py|pyd|so(\.\d+)*|dll|dylib)$")

#: Each pattern takes a run of plain characters at once, which is several times as fast.
_STRING = b"(?:%s)" % b"|".join(
    pattern.replace(b"Q", quote)
    for pattern in (rb"QQQ(?:[^Q\\]++|\\.|Q(?!QQ))*+QQQ", rb"Q(?:[^Q\\\n]++|\\.)*+Q")
    for quote in (b'"', b"'")
)
_NOT_COMMENT = re.compile(rb"""#[^\n]*+|((?:[^#"']++|%s|["'])++)""" % _STRING, re.DOTALL)
#: A docstring follows the start of the file or a line that ends in a colon, and stands alone.
_DOCSTRING = rb"(?:\A|(?<=:\n))\s*r?%s(?=\s*?\n)(?!\s*[,.)\]}%%+])" % _STRING
_NOT_DOCSTRING = re.compile(
    rb"""%s|((?:[^:"']++|:(?!\n)|%s|["'])++(?::\n)?|:\n)""" % (_DOCSTRING, _STRING), re.DOTALL
)


def _lines(data: bytes) -> bytes:
    """The text without a byte-order mark, blank lines, or any platform's way to end a line."""
    lines = map(bytes.rstrip, data.removeprefix(b"\xef\xbb\xbf").splitlines())
    return b"\n".join(filter(None, lines)) + b"\n"


def _code(source: bytes) -> bytes:
    """Source without comments and docstrings. A syntax tree would differ between Pythons."""
    source = _lines(b"".join(_NOT_COMMENT.findall(_lines(source))))
    return _lines(b"".join(_NOT_DOCSTRING.findall(source)))


def _files(root: Path) -> Iterator[Path]:
    if not root.is_dir():
        yield root
    for place, folders, names in os.walk(root):
        folders[:] = sorted(name for name in folders if name[0] != "." and name != "__pycache__")
        yield from (Path(place, name) for name in sorted(names))


def _digest(files: Iterable[Path]) -> bytes:
    digest = hashlib.sha256()
    for file in files:
        clean = _code if file.suffix == ".py" else _lines
        digest.update(file.name.encode() + b"\0" + clean(file.read_bytes()))
    return digest.digest()


def of_cases(case_files: list[Path]) -> bytes:
    """Of case files, and of the modules and data beside them that they mention."""
    text = b"".join(file.read_bytes() for file in case_files)
    folders = dict.fromkeys(file.parent for file in case_files)
    beside = (file for folder in folders for file in sorted(folder.iterdir()) if file.is_file())
    mentioned = [
        file
        for file in beside
        if (file.suffix in _DATA and file.name.encode() in text)
        or (file.suffix == ".py" and file not in case_files and file.stem.encode() in text)
    ]
    return _digest([*case_files, *mentioned])


def of_xcompat() -> bytes:
    files = (file for part in _JUDGING for file in _files(PACKAGE / part))
    return _digest(file for file in files if file.suffix in (".py", *_DATA))


def of_library(places: Iterable[str]) -> str:
    """Of a library's code. An installed package may be gigabytes, so its timestamps have to do."""
    digest = hashlib.sha256()
    for place in map(Path, places):
        installed = "site-packages" in place.parts
        for file in _files(place):
            if _LIBRARY_CODE.search(file.name) and file.exists():
                status = file.stat()
                stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}".encode()
                large = status.st_size > 2**24
                digest.update(
                    os.fsencode(file) + (stamp if installed or large else file.read_bytes())
                )
    return digest.hexdigest()[:16]
