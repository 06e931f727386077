"""Programs that were drawn once and kept, so that a change to the generator changes no result."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import msgspec

from xcompat.authoring import Call, Context
from xcompat.fuzzing.chance import whole_numbers
from xcompat.fuzzing.trials import Scope, Trial, as_call
from xcompat.inputs.arrays import Layout
from xcompat.program.model import Program
from xcompat.program.parse import parse
from xcompat.standard.dtypes import ALL


class Stored(msgspec.Struct):
    """A program on small whole numbers. ``inputs`` has the dtype, shape and layout of each."""

    function: str
    dtype: str
    topic: str
    source: list[str]
    inputs: dict[str, tuple[str, tuple[int, ...], Layout]]

    def program(self, *, placed: bool) -> Program:
        """Only if ``placed`` is it said on which device an array is to be made."""
        inputs = {
            name: whole_numbers(dtype, shape, name).laid_out(layout)
            for name, (dtype, shape, layout) in self.inputs.items()
        }
        source = "\n".join(self.source)
        return parse(source if placed else source.replace(", device=device", ""), inputs)


def read(path: Path) -> list[Stored]:
    return msgspec.json.decode(path.read_bytes(), type=list[Stored])


def calls(stored: Stored, t: Context) -> Iterator[Call]:
    """Its call, unless this version of the standard or these default dtypes leave it open."""
    scope = Scope(t.standard, ALL, (), (), (), mutable=t.target.mutable, compiled=True)
    if call := as_call(Trial(stored.program(placed=not t.target.on_default_device)), scope):
        yield replace(
            call, topic=stored.topic, level="extra", needs=call.needs or "other functions"
        )
