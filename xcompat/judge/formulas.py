"""The formulas that built-in rules have for a subject, such as ``Q @ R``.

A formula is code, so a cache may not hold one. It holds the number of one that is declared in
xcompat's own source, and the integers that go into it.
"""

import re
import zlib
from functools import cache

#: A formula's number, and the integers for its ``{}``.
Reference = tuple[int, tuple[int, ...]]

_INTEGER = re.compile(r"(?<![\w.])-?\d+(?![\w.])")
_DECLARED: dict[int, str] = {}


def _number(text: str) -> int:
    return zlib.crc32(_INTEGER.sub("{}", text).encode())


def formula(text: str) -> str:
    """Declare a formula when its module is imported. ``{}`` stands for any integer."""
    _DECLARED[_number(text)] = _INTEGER.sub("{}", text)
    return text


@cache
def reference_to(subject: str) -> Reference | None:
    """None unless the subject is a declared formula."""
    if (number := _number(subject)) not in _DECLARED:
        return None
    return number, tuple(map(int, _INTEGER.findall(subject)))


def referred_to(reference: Reference) -> str:
    """Raises LookupError if there is no such formula."""
    number, integers = reference
    return _DECLARED[number].format(*integers)


formula("result")
formula("result[{}]")
