"""Keeps the calls of the built-in cases on disk, for other targets and later runs."""

import contextlib
from collections.abc import Iterable, Iterator

import msgspec

from xcompat.authoring import Call
from xcompat.paths import PACKAGE, shipped
from xcompat.reference import cache
from xcompat.runner.plans.packing import NotData, Packer, Tables, unpack

_PLANNING = "authoring inputs judge operations program reference runner/plans standard".split()
#: The tables, and the positions in them of the calls of each turn of each case.
_Plan = tuple[Tables, dict[str, list[int]]]
_DECODER = msgspec.msgpack.Decoder(_Plan)


class StoredPlan:
    """The calls of one function. ``identity`` is all that they depend on, besides our code."""

    def __init__(self, *identity: object) -> None:
        code = cache.code_digest(shipped("cases"), *(PACKAGE / part for part in _PLANNING))
        self._path = cache.entry("plans", code, *identity)
        self._known: dict[str, list[Call]] = {}
        self._made: dict[str, list[Call]] | None = {}
        if body := cache.read(self._path):
            with contextlib.suppress(NotData, ValueError, LookupError, TypeError, RecursionError):
                tables, turns = _DECODER.decode(body)
                calls = unpack(tables)
                self._known = {turn: [calls[at] for at in own] for turn, own in turns.items()}
                self._made = None

    def calls(self, turn: str, make: Iterable[Call]) -> Iterator[Call]:
        """The stored calls of a turn, or else those that ``make`` yields."""
        if turn in self._known:
            yield from self._known[turn]
            return
        made = []
        for call in make:
            made.append(call)
            yield call
        if self._made is not None:
            self._made[turn] = made

    def save(self) -> None:
        """Store the turns that are data. The others will be made anew each time."""
        if not self._made:
            return
        packer, turns = Packer(), {}
        for turn, calls in self._made.items():
            with contextlib.suppress(NotData):
                turns[turn] = list(map(packer.add, calls))
        cache.write(self._path, msgspec.msgpack.encode((packer.tables, turns)))
