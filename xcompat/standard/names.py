"""The standard's names, the version that brought each, and where its text is."""

import tomllib
from pathlib import Path

from xcompat.errors import unknown

VERSIONS = ("2022.12", "2023.12", "2024.12", "2025.12")
LATEST = VERSIONS[-1]
EXTENSIONS = ("linalg", "fft")
#: The functions whose shape of result depends on values. A library may leave them out.
DATA_DEPENDENT = ("nonzero", "unique_all", "unique_counts", "unique_inverse", "unique_values")
#: The section of a name that the standard does not define.
OUTSIDE = "outside"

_TABLE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_SECTIONS: dict[str, dict[str, str]] = _TABLE["sections"]
_ADDED: dict[str, str] = {
    name: version for version, names in _TABLE["added"].items() for name in names
}

#: Every name of the newest version, and its section.
SECTION = {name: section for section, names in _SECTIONS.items() for name in names}

#: The operator that stands for each elementwise function: its method and its symbol.
OPERATORS = {
    "abs": ("__abs__", "abs"),
    "add": ("__add__", "+"),
    "bitwise_and": ("__and__", "&"),
    "bitwise_invert": ("__invert__", "~"),
    "bitwise_left_shift": ("__lshift__", "<<"),
    "bitwise_or": ("__or__", "|"),
    "bitwise_right_shift": ("__rshift__", ">>"),
    "bitwise_xor": ("__xor__", "^"),
    "divide": ("__truediv__", "/"),
    "equal": ("__eq__", "=="),
    "floor_divide": ("__floordiv__", "//"),
    "greater": ("__gt__", ">"),
    "greater_equal": ("__ge__", ">="),
    "less": ("__lt__", "<"),
    "less_equal": ("__le__", "<="),
    "multiply": ("__mul__", "*"),
    "negative": ("__neg__", "-"),
    "not_equal": ("__ne__", "!="),
    "positive": ("__pos__", "+"),
    "pow": ("__pow__", "**"),
    "remainder": ("__mod__", "%"),
    "subtract": ("__sub__", "-"),
}
#: The methods that are reached through a Python function, and those written as a symbol.
BUILTIN_OF = {
    "__abs__": "abs",
    "__bool__": "bool",
    "__complex__": "complex",
    "__float__": "float",
    "__index__": "operator.index",
    "__int__": "int",
}
SYMBOL_OF = {method: symbol for method, symbol in OPERATORS.values() if method not in BUILTIN_OF}
SYMBOL_OF["__matmul__"] = "@"
#: For each comparison, the symbol with which a scalar on the left makes Python call it.
MIRRORED = {
    "__eq__": "==",
    "__ne__": "!=",
    "__lt__": ">",
    "__le__": ">=",
    "__gt__": "<",
    "__ge__": "<=",
}

_PAGES = {
    "accuracy": "design_topics/accuracy",
    "complex_numbers": "design_topics/complex_numbers",
    "broadcasting": "API_specification/broadcasting",
    "indexing": "API_specification/indexing",
    "type_promotion": "API_specification/type_promotion",
    "data_types": "API_specification/data_types",
}


def since(name: str) -> str:
    return _ADDED.get(name, VERSIONS[0])


def section_of(name: str) -> str:
    return SECTION.get(name, OUTSIDE)


def is_attribute(name: str) -> bool:
    """Whether the name is read and not called, as ``x.T`` and ``xp.pi`` are."""
    return name in SECTION and _SECTIONS[SECTION[name]][name] == "attribute"


def parameters(name: str, version: str) -> list[str] | None:
    """The parameters of ``name``, ``/`` and ``*`` included; None for an attribute."""
    if is_attribute(name):
        return None
    text = _SECTIONS[SECTION[name]][name]
    later = _TABLE["added_parameters"].get(name, {})
    return [p for p in text.split(", ") if p and later.get(p, version) <= version]


def parse_version(text: str) -> str:
    if text.strip() not in VERSIONS:
        raise unknown("standard version", text, VERSIONS)
    return text.strip()


def link(name: str, section: str, version: str) -> str | None:
    """The page of the standard that a result rests on."""
    if section in _PAGES:
        page = _PAGES[section]
    elif name not in SECTION:
        return None
    elif SECTION[name] in EXTENSIONS:
        page = f"extensions/generated/array_api.{name}"
    else:
        owner = {"array_object": "array.", "constants": "constants.", "inspection": "info."}
        page = f"API_specification/generated/array_api.{owner.get(SECTION[name], '')}{name}"
    return f"https://data-apis.org/array-api/{version}/{page}.html"
