"""Tells whether a call failed only because of the one that happened to come before it.

What a library wrongly keeps from one call can spoil the next, also where no case meant to check
that. On its own, such a call would make a reproducer that passes.
"""

from collections import deque
from collections.abc import Callable

from xcompat.authoring import Call, history
from xcompat.judge.claims import Returns


def _shapes(call: Call) -> list[object]:
    """Those of its inputs or, if it makes an array from nothing, of that."""
    made = call.expected.outputs if isinstance(call.expected, Returns) else ()
    return [x.shape for x in call.inputs.values()] or [output.shape for output in made]


class CallOrder:
    def __init__(self) -> None:
        #: Two calls that passed, on different shapes.
        self._harmless: list[Call] = []
        self._latest: deque[Call] = deque(maxlen=2)

    def note(self, call: Call) -> None:
        self._latest.append(call)

    def note_passed(self, call: Call) -> None:
        if len(self._harmless) < 2 and call.program.only_step and not self._like(call):
            self._harmless.append(call)

    def _like(self, call: Call) -> bool:
        return any(_shapes(call) == _shapes(known) != [] for known in self._harmless)

    def with_its_history(self, fails: Callable[[Call], object]) -> Call | None:
        """The latest call after the one before it, if it fails so and not on its own."""
        if not self._harmless or len(self._latest) < 2:
            return None
        before, call = self._latest
        earlier = (before.alone or before).program
        if not (call.program.only_step and earlier.only_step):
            return None
        # What the library has kept is displaced by an unrelated call, or else by the call itself.
        unrelated = min(self._harmless, key=lambda known: _shapes(known) == _shapes(call))
        fails(unrelated)
        if fails(call) and fails(call):
            return None
        fails(unrelated)
        both = history.following(earlier, call)
        return both if fails(both) else None
