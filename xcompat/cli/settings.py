"""``[tool.xcompat]`` in pyproject.toml, which gives `run` and `search` their defaults."""

import sys
from pathlib import Path
from typing import Any, NamedTuple

from xcompat.errors import XcompatError, unknown


class _Setting(NamedTuple):
    """The parameter of the command that a key stands for, and what its value may be."""

    parameter: str
    kind: type
    several: bool = False
    only_for: str = ""


_SETTINGS = {
    "targets": _Setting("targets", str, several=True),
    "out": _Setting("out", Path),
    "baseline": _Setting("baseline", Path),
    "functions": _Setting("function", str, several=True),
    "dtypes": _Setting("dtype", str, several=True),
    "skip": _Setting("skip", str, several=True),
    "skips-file": _Setting("skips_file", Path, several=True),
    "api-version": _Setting("api_version", str),
    "jobs": _Setting("jobs", int),
    "timeout": _Setting("timeout", float),
    "minutes": _Setting("minutes", float),
    "seed": _Setting("seed", int),
    "cases": _Setting("cases", Path, only_for="run"),
    "add-cases": _Setting("add_cases", Path, several=True, only_for="run"),
    "deep": _Setting("deep", bool, only_for="run"),
    "programs": _Setting("programs", int, only_for="search"),
}
_COMMANDS = ("run", "search")
#: The types that TOML may give for each kind of value, and that kind in words.
_KINDS: dict[type, tuple[tuple[type, ...], str]] = {
    str: ((str,), "text in quotes"),
    Path: ((str,), "a path in quotes"),
    int: ((int,), "a whole number"),
    float: ((int, float), "a number"),
    bool: ((bool,), "true or false"),
}


def _value(key: str, value: Any, folder: Path) -> Any:
    setting = _SETTINGS[key]
    types, wanted = _KINDS[setting.kind]
    values = value if setting.several and isinstance(value, list) else [value]
    if any(type(each) not in types for each in values):
        also = ", or a list" if setting.several else ""
        raise XcompatError(f"bad {key} {value!r}; give {wanted}{also}")
    if setting.kind is Path:
        values = [folder / Path(each).expanduser() for each in values]
    return values if setting.several else values[0]


def _defaults(table: Any, command: str, folder: Path, *, shared: bool) -> dict[str, Any]:
    """What one table says for a command. The ``shared`` one may speak of the other too."""
    if not isinstance(table, dict):
        raise XcompatError(f"{'xcompat' if shared else command} has to be a table")
    own = [key for key, setting in _SETTINGS.items() if setting.only_for in ("", command)]
    known = [*_SETTINGS, *_COMMANDS] if shared else own
    for key in table:
        if key not in known:
            raise unknown("setting", key, known)
    values = {key: _value(key, value, folder) for key, value in table.items() if key in _SETTINGS}
    return {_SETTINGS[key].parameter: value for key, value in values.items() if key in own}


def _nearest_file() -> Path | None:
    """Relative to the working folder, so that messages and paths stay short."""
    folders = (Path(*[".."] * up) for up in range(len(Path.cwd().parents) + 1))
    return next((path for folder in folders if (path := folder / "pyproject.toml").is_file()), None)


def read_settings(command: str) -> dict[str, Any]:
    """The defaults of a command, by the names of its parameters."""
    import tomllib

    if (path := _nearest_file()) is None:
        return {}
    try:
        tools = tomllib.loads(path.read_text("utf-8-sig")).get("tool")
        table = tools.get("xcompat", {}) if isinstance(tools, dict) else {}
        shared = _defaults(table, command, path.parent, shared=True)
        own = {
            name: _defaults(table.get(name, {}), name, path.parent, shared=False)
            for name in _COMMANDS
        }
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise XcompatError(f"{path} is not valid TOML: {error}") from error
    except XcompatError as error:
        raise XcompatError(f"{path}, [tool.xcompat]: {error}") from error
    if defaults := shared | own[command]:
        print(f"Using the settings in {path}", file=sys.stderr)
    return defaults
