"""Faults and lawful variations to plant in NumPy, to see whether the cases tell them apart.

They are written from the text of the standard, not from the cases. A fault that is missed calls
for a better case, never for a weaker fault.
"""

from . import array_object, creation, elementwise, fft, lawful, linalg, manipulation, reductions
from .registry import FAULTS, VARIATIONS, deal

__all__ = [
    "FAULTS",
    "ROUNDS",
    "VARIABLE",
    "VARIATIONS",
    "array_object",
    "creation",
    "elementwise",
    "fft",
    "lawful",
    "linalg",
    "manipulation",
    "reductions",
]

#: The environment variable that names the round which ``planted.xp`` is to play.
VARIABLE = "PLANTED_ROUND"
ROUNDS = {"baseline": [], **deal("faults", FAULTS), **deal("lawful", VARIATIONS)}
