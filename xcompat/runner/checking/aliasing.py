"""Finds an in-place operator that, on NumPy, also changes what another variable holds.

An immutable array has no such effect, and no call of the library is wrong for that.
"""

import re
import traceback
from collections.abc import Iterator
from types import FrameType
from typing import Any

import numpy as np

from xcompat.adapters.arguments import find_nested
from xcompat.runner.checking import lines
from xcompat.runner.checking.messages import Line

_IN_PLACE = re.compile(r"(\w+) *(?:[-+*/%@&|^]|\*\*|//|<<|>>)=")


def _other_variables(frame: FrameType, name: str) -> Iterator[Any]:
    for outer, _ in traceback.walk_stack(frame):
        if lines.is_users(outer.f_code.co_filename, "numpy"):
            own = name if outer is frame else ""
            yield from (value for key, value in outer.f_locals.items() if key != own)


def _is_shared(frame: FrameType, name: str) -> bool:
    x = frame.f_locals.get(name)
    if not isinstance(x, np.ndarray):
        return False
    others = find_nested(lambda y: isinstance(y, np.ndarray), list(_other_variables(frame, name)))
    return any(np.may_share_memory(x, y) for y in others)


class SharedUpdates:
    """A function for `sys.settrace`. ``first`` is the first such line that has run."""

    def __init__(self) -> None:
        self.first: Line | None = None

    def __call__(self, frame: FrameType, event: str, _: Any) -> Any:
        file = frame.f_code.co_filename
        if self.first or not lines.is_users(file, "numpy"):
            return None
        update = _IN_PLACE.match(lines.line_at((file, frame.f_lineno)).source)
        if event == "line" and update and _is_shared(frame, update[1]):
            self.first = lines.innermost(lines.stack_of(frame), "numpy")
        return self
