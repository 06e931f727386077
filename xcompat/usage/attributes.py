"""What a scan makes of ``owner.name``."""

import ast

from msgspec.structs import replace

from xcompat.standard.dtypes import ALL
from xcompat.standard.names import EXTENSIONS
from xcompat.usage import calls, inference
from xcompat.usage.frame import Frame
from xcompat.usage.modules import Defined, Function, Instance
from xcompat.usage.values import (
    HOST,
    LIBRARY_NAME,
    NAMESPACE,
    UNKNOWN,
    Array,
    Constant,
    Dictionary,
    Dtype,
    Host,
    Imported,
    Items,
    Method,
    Namespace,
    Value,
)

LIST_METHODS = frozenset("append clear extend insert pop remove reverse sort".split())

#: Those of NumPy's arrays that the standard leaves out.
_NUMPY_METHODS = frozenset(
    "all any argmax argmin argsort astype clip conj conjugate copy cumprod cumsum diagonal dot "
    "fill flat flatten imag item max mean min nonzero prod ravel real repeat reshape round sort "
    "squeeze std sum swapaxes take tolist trace transpose var view".split()
)


def _of_array(frame: Frame, array: Array, name: str, line: int) -> Value:
    if name == "dtype":
        return Dtype(array.dtype)
    if name in ("T", "mT", "size") and array.sure:
        frame.note_method(name, line, array)
    if name in ("shape", "ndim", "size", "device"):
        return HOST
    if name in _NUMPY_METHODS and array.sure:
        frame.note(name, line, None, array.on, category="methods")
    if name in ("T", "mT", "real", "imag"):
        return replace(array, shape=None)
    return Imported("array_api_extra.at") if name == "at" else Method(array, name)


def attribute(frame: Frame, owner: Value, name: str, node: ast.expr) -> Value:
    match owner:
        case Namespace(path) if not path or path in EXTENSIONS:
            if name in ALL:
                return Dtype(name)
            if name == "__name__":
                return LIBRARY_NAME
            return replace(owner, path=f"{path}.{name}" if path else name)
        case Array():
            return _of_array(frame, owner, name, node.lineno)
        case Imported("numpy" | "math") if name in inference.CONSTANTS:
            return inference.CONSTANTS[name]
        case Imported("type(x)") if name == "__module__":
            return LIBRARY_NAME
        case Imported():
            return frame.package.attribute(owner, name) or UNKNOWN
        case Dictionary():
            return Method(owner, name)
        case Host() | Constant() | Dtype():
            return HOST
        case Items(items=[Array() as first, *_]) if name not in LIST_METHODS:
            return first if name == "values" else owner.items[-1]
    if name in frame.summary.module.namespace_attributes:
        return NAMESPACE
    if isinstance(owner, Instance):
        return _of_instance(frame, owner, name)
    if name == "dtype":
        return Dtype()
    return HOST if name in ("shape", "ndim") else UNKNOWN


def _of_instance(frame: Frame, owner: Instance, name: str) -> Value:
    match frame.variables.get(owner.variable(name)) or frame.package.member(owner, name):
        case Defined(Function() as function) if function.is_property:
            return calls.followed(frame, function, {}).result or UNKNOWN
        case member:
            return member or UNKNOWN
