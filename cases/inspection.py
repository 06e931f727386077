"""Constants, signatures and the inspection API."""

from xcompat.authoring import Calls, Context, case, equals, names
from xcompat.authoring import dtypes as dt

INFO = "xp.__array_namespace_info__()"


@case("e inf nan newaxis pi")
def constants(t: Context) -> Calls:
    yield t.call("value")
    if t.function != "newaxis":
        yield t.code("type", f"isinstance(xp.{t.function}, float)").expect(equals(True))


@case(
    name
    for name, section in names.SECTION.items()
    if section != "array_object" and names.parameters(name, names.LATEST) is not None
)
def signature(t: Context) -> Calls:
    """Every way of passing arguments that the standard allows has to be accepted."""
    parameters = names.parameters(t.function, t.version) or []
    end = parameters.index("/") if "/" in parameters else 0
    star = next((i for i, p in enumerate(parameters) if p[0] == "*"), len(parameters))
    either = [p for p in parameters[end:star] if p != "/"]
    by_position = ["None"] * end
    if star < len(parameters) and parameters[star] != "*":  # As in ``*arrays``.
        by_position.append("None")
    named = [f"{name}=None" for name in parameters[star + 1 :]]
    for middle in dict.fromkeys((("None",) * len(either), tuple(f"{p}=None" for p in either))):
        arguments = ", ".join([*by_position, *middle, *named])
        source = f"signature(xp.{t.function}).bind_partial({arguments}) is not None"
        yield t.code("signature", source).expect(equals(True), needs="signature")


@case("__array_namespace_info__")
def info(t: Context) -> Calls:
    def holds(topic: str, claim: str) -> Calls:
        yield t.code(topic, f"info = {INFO}\nbool({claim})").expect(equals(True))

    for key in ("boolean indexing", "data-dependent shapes"):
        yield from holds("capabilities", f"isinstance(info.capabilities()[{key!r}], bool)")
    if t.version >= "2024.12":
        most = "info.capabilities()['max dimensions']"
        yield from holds("capabilities", f"{most} is None or operator.index({most}) >= 4")
    container = "tuple" if t.version >= "2025.12" else "(list, tuple)"
    yield from holds("devices-type", f"isinstance(info.devices(), {container})")
    yield from holds("devices", "device in info.devices()")
    # A device need only be comparable with the library's other devices, and so not with None.
    default = "info.default_device()"
    yield from holds("default-device", f"{default} is None or {default} in info.devices()")
    kinds = ("real floating", "complex floating", "integral", "indexing")
    for keyword in ["device=device", ""] if t.target.on_default_device else ["device=device"]:
        for kind, dtype in zip(kinds, t.defaults, strict=True):
            claim = f"info.default_dtypes({keyword})[{kind!r}] == xp.{dtype}"
            yield from holds("default-dtypes", claim)
    yield from holds("dtypes", f"set(info.dtypes()) <= set({dt.STANDARD})")
    call = t.code("version", "xp.__array_api_version__ >= '2021.12'")
    yield call.expect(equals(True))


@case("__array_namespace_info__", dt.STANDARD, cached=False)
def listed_dtypes(t: Context) -> Calls:
    """A library may have arrays of a dtype and yet not support it, so it need not list it."""
    listed = f"{INFO}.dtypes(device=device)"
    if t.dtype not in t.target.dtypes:
        yield t.code("dtypes", f"{t.dtype!r} in {listed}").expect(equals(False))
    elif t.dtype in (t.defaults.real, t.defaults.integer):
        source = f"bool({listed}.get({t.dtype!r}) == xp.{t.dtype})"
        yield t.code("dtypes", source).expect(equals(True))
    else:
        source = f"bool({listed}.get({t.dtype!r}, xp.{t.dtype}) == xp.{t.dtype})"
        yield t.code("dtypes", source).expect(equals(True))
        call = t.code("dtypes-listed", f"{t.dtype!r} in {listed}")
        yield call.expect(equals(True), level="should", isolated=True)
    for kind in (*dt.KINDS, ("bool", "real floating"), ("complex floating", "integral")):
        kinds = (kind,) if isinstance(kind, str) else kind
        of_kind = f"{t.dtype!r} in {INFO}.dtypes(device=device, kind={kind!r})"
        if any(t.dtype in dt.KINDS[name] for name in kinds):
            source = f"({of_kind}) == ({t.dtype!r} in {listed})"
            yield t.code("dtypes", source).expect(equals(True))
        else:
            yield t.code("dtypes", of_kind).expect(equals(False))
