"""Writes the scorecard and its reports into a folder, and touches no file of anyone else's."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from xcompat.errors import XcompatError
from xcompat.paths import replace_files
from xcompat.reports import exports, formats, formatting, page
from xcompat.reports.analysis import Analysis
from xcompat.scorecard import files

_MARK = re.escape(f"<!-- {formatting.MARK} -->")
#: How the start of each file looks if xcompat wrote it.
_OURS = {
    "scorecard.json": r'\W*"schema":\s*\d+,\s*"suite":\s*\{\s*"xcompat"',
    "scorecard.schema.json": r'(?s).*"title": "xcompat scorecard"',
    "scorecard.md": _MARK,
    "scorecard.csv": re.escape(exports.CSV_COLUMNS),
    "junit.xml": rf".*\s{_MARK}",
    "index.html": rf".*\s+{_MARK}",
}
_BADGE = rf".*\s{_MARK}"


def _is_ours(path: Path, pattern: str) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(re.match(pattern, file.read(1024).decode(errors="replace")))


def _refuse_foreign(patterns: dict[Path, str]) -> None:
    for path, pattern in patterns.items():
        if os.path.lexists(path) and not _is_ours(path, pattern):
            raise XcompatError(
                f"{path} was not written by xcompat; move it or choose another --out"
            )


def would_replace(folder: Path, file: Path) -> bool:
    """Whether writing into a folder could replace a file, under this name or through a link."""
    if file.exists():
        ours = [*(folder / name for name in _OURS), *folder.glob("badges/*.svg")]
        return any(path.exists() and path.samefile(file) for path in ours)
    return file.resolve() in [(folder / name).resolve() for name in _OURS]


def check(folder: Path) -> None:
    """Raise now, before a long run, if writing into the folder would have to be refused."""
    for path in (folder, folder / "badges"):
        if os.path.lexists(path) and not path.is_dir():
            raise XcompatError(f"{path} is not a folder; choose another --out")
    _refuse_foreign({folder / name: pattern for name, pattern in _OURS.items()})


def write(analysis: Analysis, folder: Path) -> None:
    card = analysis.card
    check(folder)
    badges = {
        folder / "badges" / f"{target.name.replace(':', '-')}.svg": formats.badge(card, target)
        for target in card.targets
        if not target.partial and formatting.percent(target, "must") != "-"
    }
    _refuse_foreign(dict.fromkeys(badges, _BADGE))
    texts: dict[Path, Iterable[str]] = {
        **{path: [text] for path, text in badges.items()},
        folder / "scorecard.md": [formats.markdown(analysis)],
        folder / "scorecard.csv": exports.csv(analysis),
        folder / "junit.xml": exports.junit(analysis),
    }
    contents: dict[Path, bytes | Iterable[bytes]] = {
        path: map(str.encode, parts) for path, parts in texts.items()
    }
    contents[folder / "index.html"] = page.render(analysis)
    contents[folder / "scorecard.schema.json"] = files.json_schema()
    contents[folder / "scorecard.json"] = files.encode_in_parts(card)
    replace_files(contents)
    # A badge from an earlier run would vouch for a score that this scorecard does not have.
    for path in folder.glob("badges/*.svg"):
        if path not in badges and _is_ours(path, _BADGE):
            path.unlink()
