"""Programs of several calls, for compilers, which fuse, reorder and simplify across them.

They run in compiled modes only, at level `extra`. Those in programs.json were drawn from the
generator of `xcompat search`, with a fixed seed. Each is filed under the function that it is about.
"""

import math
from pathlib import Path

from xcompat.authoring import Array, Call, Calls, Context, case
from xcompat.authoring import dtypes as dt
from xcompat.fuzzing import stored

PROGRAMS = stored.read(Path(__file__).with_name("programs.json"))


def drawn(t: Context) -> Calls:
    for program in PROGRAMS if t.target.compiled else ():
        if (program.function, program.dtype) == (t.function, t.dtype):
            yield from stored.calls(program, t)


for function in dict.fromkeys(program.function for program in PROGRAMS):
    dtypes = dict.fromkeys(p.dtype for p in PROGRAMS if p.function == function)
    case(function, dtypes, cached=False)(drawn)


def chain(t: Context, topic: str, source: str, **inputs: Array) -> Call:
    call = t.code(f"chain-{topic}", source, **inputs)
    return call.expect(level="extra", needs="other functions", isolated=True)


@case("add subtract multiply divide", ["float32", "float64"], cached=False)
def constants_in_the_graph(t: Context) -> Calls:
    """Adding zeros is not nothing: it can change the sign of zero, the dtype and the shape.

    A drawn program cannot show the first, since it leaves the sign of a zero open.
    """
    if not t.target.compiled:
        return
    f = f"xp.{t.function}"
    x = t.array([math.nan, -0.0, math.inf, 0.0, -1.0, 2.5, -math.inf, 0.5] * 2)
    for name in ("zeros", "ones"):
        yield chain(t, name, f"{f}(x, xp.{name}_like(x))", x=x)
        yield chain(t, name, f"{f}(xp.{name}_like(x), x)", x=x)
    y, name = t.sample((4,), "small"), "zeros" if t.function in ("add", "subtract") else "ones"
    wider = dt.complex_of(t.dtype)
    for topic, shape, dtype in (("shape", (3, 4), t.dtype), ("dtype", (4,), wider)):
        source = f"{f}(x, xp.{name}({shape}, dtype=xp.{dtype}, device=device))"
        yield chain(t, f"{name}-{topic}", source, x=y)
    yield chain(t, "no-alias", f"y = {f}(x, xp.{name}_like(x))\ny += 1\ny + x", x=y)
    yield chain(t, "with-itself", f"{f}(-x, -x)", x=x)
