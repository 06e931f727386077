"""How a script gets its namespace and moves its data: by quoting the code that the run called.

A scorecard only names a library or a route. Their source comes from xcompat's own files.
"""

import inspect
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from xcompat import quoting
from xcompat.adapters.spelling import ADAPTER, TORCH, Spelling
from xcompat.paths import PACKAGE
from xcompat.reports.repro import safety
from xcompat.scorecard.model import Target, Transfers
from xcompat.targets import BUILT_IN, TargetName

_ROUTES = PACKAGE / "adapters" / "routes.py"
_KIND = "type(xp.asarray([1]))"
_ON_DEVICE = (", device=device", ".to(device)")
#: For a scorecard from before routes were recorded.
_UNRECORDED = Transfers(download="through_method")


class Hooks(NamedTuple):
    """An adapter's hooks as templates of source, with the array as ``{x}``."""

    #: Takes a NumPy array of ``{shape}`` and ``{dtype}``. `uploads` differ from it, by dtype.
    upload: str
    #: Of an uploaded vector, with ``{shape}``, ``{strides}`` and ``{offset}``.
    view: str
    download: str
    is_array: str
    stray_device: str
    #: The body of ``overwrite(x, value)``.
    overwrite: str
    uploads: Mapping[str, str] = {}
    #: What has the dtype and the shape that are judged.
    judged: str = "{x}"
    #: The dtype in which `upload` takes the values of a bfloat16 array.
    bfloat16: str = "ml_dtypes.bfloat16"
    #: Whether errors may wait until the values are asked for.
    lazy: bool = False
    #: The definitions of the functions that the templates call.
    helpers: Mapping[str, str] = {}

    def flat(self, x: str) -> str:
        """A list of an array's numbers."""
        return f"{self.download.format(x=x)}.ravel().tolist()"


def _filled(template: str, **given: str) -> str:
    """The template with some of its fields filled in, and the others left."""
    return re.sub(r"\{(\w+)\}", lambda field: given.get(field[1], field[0]), template)


def _of_built_in(library: str) -> Hooks:
    adapter = BUILT_IN[library]
    native = "np" if adapter.module == "numpy" else adapter.module

    def quoted(hook: str) -> str:
        method = getattr(adapter, hook)
        source = quoting.template(Path(inspect.getfile(method)), method.__qualname__)
        source = re.sub(r"\{self\}\._?", "", source.replace("{self}.native", native))
        source = re.sub(r"\{array\}\.(to_numpy|values\.copy)\(\)", "{x}", source)
        source = source.replace("{array}.shape", "{shape}")
        return _filled(source, buffer="{x}", value="value")

    return Hooks(
        upload=quoted("upload"),
        view=quoted("view"),
        download=quoted("download"),
        is_array=quoted("is_array"),
        stray_device=quoted("stray_device"),
        overwrite=quoted("overwrite").format(x="x"),
    )


def _of_tensors(has_bfloat16: bool) -> Hooks:
    file, hooks = Path(inspect.getfile(BUILT_IN[TORCH])), _of_built_in(TORCH)
    if has_bfloat16:
        return hooks._replace(
            upload='to_tensor(torch, {x}, "{dtype}", device)',
            download="to_numpy(torch, {x})",
            bfloat16="np.float32",
            helpers={name: quoting.quote(file, name, name) for name in ("to_numpy", "to_tensor")},
        )
    upload = quoting.template(file, "to_tensor")
    return hooks._replace(
        upload=_filled(upload, torch="torch", values="{x}", device="device"),
        download=quoting.template(file, "to_numpy"),
    )


def _route(name: str, *prefixes: str) -> str:
    if not name.startswith(prefixes) or name not in quoting.definitions(_ROUTES):
        raise safety.Unsafe(f"{name[:40]!r} is not a way to move an array")
    return name


def _upload(route: str) -> str:
    template = quoting.template(_ROUTES, _route(route, "as_", "by_"))
    template = template.replace("**{placed}", "device=device")
    return _filled(template, xp="xp", dtype="xp.{dtype}", kind=_KIND)


def _of_routes(transfers: Transfers) -> Hooks:
    download = _route(transfers.download, "through_")
    is_numpy = any(route.startswith("as_") for route in transfers.uploads.values())
    return Hooks(
        upload=_upload("by_asarray"),
        uploads={safety.dtype(dtype): _upload(way) for dtype, way in transfers.uploads.items()},
        view="strided({x}, {shape}, {strides}, {offset})",
        download="to_numpy(xp, {x})",
        judged="to_numpy(xp, {x})",
        is_array=f"is_array({{x}}, {_KIND})",
        stray_device=_filled(quoting.template(_ROUTES, "stray_device"), device="device"),
        overwrite="assign(x, value, to_numpy(xp, x).dtype)",
        lazy=not is_numpy,
        helpers={
            "to_numpy": quoting.quote(_ROUTES, download, "to_numpy"),
            **{n: quoting.quote(_ROUTES, n, n) for n in ("is_array", "assign", "strided")},
        },
    )


_OF_ADAPTER = Hooks(
    upload='adapter.upload(Array({x}, "{dtype}"))',
    view="adapter.view({x}, {shape}, {strides}, {offset})",
    download="fetch(adapter, {x}).values",
    judged="fetch(adapter, {x})",
    is_array="adapter.is_array({x})",
    stray_device="adapter.stray_device({x})",
    overwrite="adapter.overwrite(x, value)",
    bfloat16="np.float32",
    lazy=True,
)


def _unplaced(template: str) -> str:
    for placing in _ON_DEVICE:
        template = template.replace(placing, "")
    return template


def hooks_of(target: Target, *, has_bfloat16: bool = False) -> Hooks:
    """Raises `Unsafe`."""
    family, transfers = target.parts.family, target.transfers or _UNRECORDED
    if family == TORCH or (family not in BUILT_IN and transfers.download == TORCH):
        hooks = _of_tensors(has_bfloat16)
    elif family in BUILT_IN:
        hooks = _of_built_in(family)
    elif transfers.download == ADAPTER:
        return _OF_ADAPTER
    else:
        hooks = _of_routes(transfers)
    is_placed = target.parts.device != "cpu" if transfers.device is None else transfers.placed
    if is_placed:
        return hooks
    uploads = {dtype: _unplaced(upload) for dtype, upload in hooks.uploads.items()}
    return hooks._replace(
        upload=_unplaced(hooks.upload), uploads=uploads, view=_unplaced(hooks.view)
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
        "from xcompat.inputs.arrays import Array",
        "from xcompat.targets import parse_target",
    ),
    device=lambda name: "adapter.device",
    setup=_opening,
)


def spelling_of(target: Target) -> Spelling:
    if target.parts.family in BUILT_IN:
        return BUILT_IN[target.parts.family].spelling
    transfers, spelling = target.transfers or _UNRECORDED, Spelling()
    if transfers.download == ADAPTER:
        return _BY_ADAPTER
    if transfers.download == TORCH:
        spelling = BUILT_IN[TORCH].spelling._replace(native="", compiled={})
    if transfers.device is None:
        return spelling
    listed = f"xp.__array_namespace_info__().devices()[{transfers.device:d}]"
    return spelling._replace(device=lambda name: listed)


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
