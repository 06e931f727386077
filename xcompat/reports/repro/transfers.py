"""How a script gets its namespace and moves its data: by the routes that the run has recorded.

A scorecard only names a route. Its source comes from xcompat's own file.
"""

import re

from xcompat import quoting
from xcompat.adapters.spelling import ADAPTER, TORCH, Spelling
from xcompat.paths import PACKAGE
from xcompat.reports.repro import safety
from xcompat.scorecard.model import Target, Transfers
from xcompat.targets import BUILT_IN, TargetName

_ROUTES = PACKAGE / "adapters" / "routes.py"
_KIND = "type(xp.asarray([1]))"
#: For a scorecard from before routes were recorded.
_UNRECORDED = Transfers(download="through_method")


def _route(name: str, *prefixes: str) -> str:
    if not name.startswith(prefixes) or name not in quoting.definitions(_ROUTES):
        raise safety.Unsafe(f"{name[:40]!r} is not a way to move an array")
    return name


def _upload(route: str, dtype: str) -> str:
    template = quoting.template(_ROUTES, _route(route, "as_", "by_"))
    given = {"xp": "xp", "dtype": f"xp.{safety.dtype(dtype)}", "kind": _KIND}
    made = template.format(x="{x}", placed="{placed}", **given)
    return made.replace(", **{placed}", "{placed}")


def _by_routes(transfers: Transfers) -> Spelling:
    download = _route(transfers.download, "through_")
    is_numpy = any(route.startswith("as_") for route in transfers.uploads.values())
    return Spelling(
        adopt_dtype={dtype: _upload(route, dtype) for dtype, route in transfers.uploads.items()},
        judged="to_numpy(xp, {})",
        flat="to_numpy(xp, {}).ravel().tolist()",
        is_array=f"is_array({{}}, {_KIND})",
        overwrite="assign(x, value, to_numpy(xp, x).dtype)",
        lazy=not is_numpy,
        helpers={
            "to_numpy": quoting.quote(_ROUTES, download, "to_numpy"),
            **{name: quoting.quote(_ROUTES, name, name) for name in ("is_array", "assign")},
        },
    )


def _opening(name: TargetName) -> list[str]:
    if not re.fullmatch(r"[\w.:-]+", str(name), re.ASCII):
        raise safety.Unsafe(f"{str(name)[:40]!r} is not a target")
    safety.module(name.library.replace("-", "_"))
    return [f'adapter = open_adapter(parse_target("{name}"))', "xp = adapter.xp"]


_BY_ADAPTER = Spelling(
    imports=(
        "from xcompat.adapters import open_adapter",
        "from xcompat.adapters.transfers import fetch",
        "from xcompat.inputs.arrays import from_numpy",
        "from xcompat.targets import parse_target",
    ),
    view="adapter.view({x}, {shape}, {strides}, {offset})",
    adopt="adapter.upload(from_numpy({x}))",
    views_adopted=True,
    judged="fetch(adapter, {})",
    flat="fetch(adapter, {}).values.ravel().tolist()",
    is_array="adapter.is_array({})",
    overwrite="adapter.overwrite(x, value)",
    lazy=True,
    device=lambda name: "adapter.device",
    setup=_opening,
)


def spelling_of(target: Target) -> Spelling:
    """Raises `Unsafe`."""
    if target.parts.family in BUILT_IN:
        return BUILT_IN[target.parts.family].spelling
    transfers = target.transfers or _UNRECORDED
    if transfers.download == ADAPTER:
        return _BY_ADAPTER
    if transfers.download == TORCH:
        spelling = BUILT_IN[TORCH].spelling._replace(native="", compiled={})
    else:
        spelling = _by_routes(transfers)
    if transfers.device is None:
        return spelling
    listed = f"xp.__array_namespace_info__().devices()[{transfers.device:d}]"
    return spelling._replace(device=lambda name: listed, placed=transfers.placed)


def namespace_source(place: str, name: TargetName) -> tuple[list[str], list[str]]:
    """The imports that give a script ``xp``, and the lines that then have to follow."""
    found = re.fullmatch(r"([\w.]+):(\w+)(?:\(([\w.]*)\))?", place)
    if not found:
        return [f"import {safety.module(place)} as xp"], []
    module, attribute, argument = safety.module(found[1]), safety.identifier(found[2]), found[3]
    if argument is None:
        return [f"from {module} import {attribute} as xp"], []
    # The user has named this function, in the id that they asked for, or it is not called.
    if name.library != f"{module}.{attribute}-{argument}".removesuffix("-"):
        raise safety.Unsafe(f"{place[:40]!r} is not the namespace of {name}")
    imports = [f"import {safety.module(each)}" for each in (module, argument) if each]
    return imports, [f"xp = {module}.{attribute}({argument})"]
