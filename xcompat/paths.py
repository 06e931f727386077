"""Where the shipped data and the caches live, and how a file is replaced safely."""

import os
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

PACKAGE = Path(__file__).parent


def shipped(source: str) -> Path:
    """A folder of the repository that the wheel carries under ``xcompat/_data``."""
    installed = PACKAGE / "_data" / Path(source).name
    checkout = PACKAGE.parent / source
    return installed if installed.is_dir() else checkout


def cache_dir() -> Path:
    if chosen := os.environ.get("XCOMPAT_CACHE_DIR"):
        return Path(chosen).expanduser().absolute()
    import platformdirs

    return platformdirs.user_cache_path("xcompat")


def _write(path: Path, content: bytes | Iterable[bytes]) -> None:
    if isinstance(content, bytes):
        path.write_bytes(content)
    else:
        with path.open("wb") as file:
            file.writelines(content)


def replace_files(contents: Mapping[Path, bytes | Iterable[bytes]]) -> None:
    """Write every file beside its place first, so that a full disk changes none of them.

    A large file may come in parts. A file that is replaced keeps its permissions.
    """
    drafts = {path: path.with_name(f".{path.name}.{os.getpid()}.tmp") for path in contents}
    try:
        for path, draft in drafts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.exists():
                draft.touch(mode=0o600)  # The file may be private, so its draft has to be.
                _write(draft, contents[path])
                shutil.copymode(path, draft)
            else:
                _write(draft, contents[path])
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in drafts.values():
            if draft.exists():
                draft.unlink()


def may_hold_cases(file: Path) -> bool:
    """Hidden, private and pytest files are not case files."""
    return file.suffix == ".py" and not file.name.startswith((".", "_", "test_", "conftest."))


def case_files(folder: Path) -> list[Path]:
    """The case files in and below a folder, or the one file that is named."""
    if not folder.is_dir():
        return [folder]
    found: list[Path] = []
    for place, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name[0] not in "._"]
        found += filter(may_hold_cases, (Path(place, name) for name in names))
    return sorted(found)
