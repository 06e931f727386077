"""The standard's 13 dtypes and the two 16-bit floats: kinds, limits and promotion."""

from functools import cache
from typing import NamedTuple

from xcompat.errors import unknown

BOOL = ("bool",)
SIGNED = ("int8", "int16", "int32", "int64")
UNSIGNED = ("uint8", "uint16", "uint32", "uint64")
INTEGER = SIGNED + UNSIGNED
HALF = ("float16", "bfloat16")
REAL_FLOAT = (*HALF, "float32", "float64")
COMPLEX = ("complex64", "complex128")
FLOATING = REAL_FLOAT + COMPLEX
REAL = INTEGER + REAL_FLOAT
NUMERIC = REAL + COMPLEX
ALL = BOOL + NUMERIC
STANDARD = tuple(name for name in ALL if name not in HALF)

KINDS = {
    "bool": BOOL,
    "signed integer": SIGNED,
    "unsigned integer": UNSIGNED,
    "integral": INTEGER,
    "real floating": REAL_FLOAT,
    "complex floating": COMPLEX,
    "numeric": NUMERIC,
}


class Format(NamedTuple):
    """A binary floating-point format."""

    bits: int
    precision: int
    max_exponent: int
    eps: float
    tiny: float
    max: float


def _format(bits: int, precision: int, max_exponent: int) -> Format:
    eps = 2.0 ** (1 - precision)
    tiny = 2.0 ** (1 - max_exponent)
    return Format(bits, precision, max_exponent, eps, tiny, (2 - eps) * 2.0**max_exponent)


#: The format of each floating dtype; for a complex one, of its components.
FORMATS = {
    "float16": _format(16, 11, 15),
    "bfloat16": _format(16, 8, 127),
    "float32": _format(32, 24, 127),
    "float64": _format(64, 53, 1023),
    "complex64": _format(32, 24, 127),
    "complex128": _format(64, 53, 1023),
}


class Defaults(NamedTuple):
    """A library's default dtypes, which the standard lets it choose."""

    real: str = "float64"
    complex: str = "complex128"
    integer: str = "int64"
    indexing: str = "int64"


@cache
def bits(dtype: str) -> int:
    return 8 if dtype == "bool" else int(dtype.lstrip("abcdefghijklmnopqrstuvwxyz"))


@cache
def limits(dtype: str) -> tuple[int, int]:
    """The least and the greatest value of an integer dtype."""
    n = bits(dtype)
    return (0, 2**n - 1) if dtype in UNSIGNED else (-(2 ** (n - 1)), 2 ** (n - 1) - 1)


def real_of(dtype: str) -> str:
    return {"complex64": "float32", "complex128": "float64"}.get(dtype, dtype)


def complex_of(dtype: str) -> str:
    return "complex128" if FORMATS[dtype].bits == 64 else "complex64"


@cache
def promote(a: str, b: str) -> str | None:
    """The dtype of an operation on ``a`` and ``b``, or None where the standard has no rule."""
    if a == b:
        return a
    if a in FLOATING and b in FLOATING and a not in HALF and b not in HALF:
        wide = f"float{max(FORMATS[a].bits, FORMATS[b].bits)}"
        return complex_of(wide) if a in COMPLEX or b in COMPLEX else wide
    if a in INTEGER and b in INTEGER:
        if (a in SIGNED) == (b in SIGNED):
            return max(a, b, key=bits)
        width = max(bits(name) * (2 if name in UNSIGNED else 1) for name in (a, b))
        return f"int{width}" if width <= 64 else None
    return None


def pairs(dtypes: tuple[str, ...]) -> tuple[tuple[str, str], ...]:
    """Every ordered pair of different dtypes that the standard can promote."""
    return tuple((a, b) for a in dtypes for b in dtypes if a != b and promote(a, b))


def accumulated(dtype: str, defaults: Defaults) -> str:
    """The dtype of a sum or product that was given none."""
    if dtype in INTEGER and bits(dtype) < bits(defaults.integer):
        return defaults.integer if dtype in SIGNED else f"u{defaults.integer}"
    return dtype


SHORT_FORMS = {
    **{f"{name[0]}{bits(name)}": name for name in NUMERIC if name != "bfloat16"},
    **{f"fp{bits(name)}": name for name in REAL_FLOAT if name != "bfloat16"},
    "bf16": "bfloat16",
    "half": "float16",
    "single": "float32",
    "double": "float64",
    "cfloat": "complex64",
    "cdouble": "complex128",
    "boolean": "bool",
    "bool_": "bool",
}


@cache
def parse_dtype(text: str) -> str:
    """The dtype that a user means by ``F16``, ``half`` or ``torch.float16``. Digits are bits."""
    name = text.strip().lower().rpartition(".")[2]
    name = SHORT_FORMS.get(name, name)
    if name not in ALL:
        raise unknown("dtype", text, ALL)
    return name
