"""A library is not blamed for what the standard allows, and is still blamed for what it forbids."""

import xcompat

#: Names every dtype, but has no arrays of the 64-bit ones, like JAX by default.
NARROW = """
import array_api_compat.numpy as _xp

_NARROWER = {"int64": "int32", "uint64": "uint32", "float64": "float32", "complex128": "complex64"}

def _narrowed(dtype):
    return np.dtype(_NARROWER.get(np.dtype(dtype).name, dtype))

class _Array(np.ndarray):
    def __array_finalize__(self, original):
        if self.dtype.name in _NARROWER:
            raise TypeError("no 64-bit arrays")

def asarray(obj, /, **keywords):
    x = _xp.asarray(obj, **keywords)
    return x.astype(_narrowed(x.dtype), copy=False).view(_Array)

def _has_array(args):
    return [arg for arg in args if isinstance(arg, np.ndarray)] != []

def result_type(*arrays_and_dtypes):
    dtype = np.result_type(*arrays_and_dtypes)
    return _narrowed(dtype) if _has_array(arrays_and_dtypes) else dtype

def can_cast(from_, to, /):
    if _has_array([from_]) and np.dtype(to).name in _NARROWER:
        return False
    return _xp.can_cast(from_, to)
"""

LISTING = """
import array_api_compat.numpy as _xp

class __array_namespace_info__(type(_xp.__array_namespace_info__())):
    def dtypes(self, *, device=None, kind=None):
        listed = super().dtypes(device=device, kind=kind)
        return {{name: dtype for name, dtype in listed.items() if not ({omitted})}}
"""


def failures(target, *functions):
    card = xcompat.run(target, functions=list(functions))
    assert card.results
    return [result for result in card.results if result.status not in ("pass", "skipped")]


def listing_failures(library, omitted, prelude=""):
    name = library(prelude + LISTING.format(omitted=omitted))
    return {(r.dtypes[0], r.level) for r in failures(name, "__array_namespace_info__") if r.dtypes}


def test_questions_about_dtypes_need_no_arrays_of_them(library):
    found = failures(library(NARROW), "isdtype", "can_cast", "finfo", "iinfo", "result_type")
    # NumPy's own finfo gives NumPy scalars, where the standard asks for Python floats.
    assert not [result.id for result in found if not result.id.endswith("/python-types")]


def test_a_question_about_a_dtype_without_arrays_is_still_asked(library):
    name = library(NARROW + "\ndef iinfo(type, /):\n    return np.iinfo(_narrowed(type))\n")
    assert {("int64",), ("uint64",)} <= {tuple(r.dtypes) for r in failures(name, "iinfo")}


def test_a_dtype_without_arrays_is_rightly_not_listed(library):
    assert not listing_failures(library, "name in _NARROWER", NARROW)


def test_a_dtype_without_arrays_must_not_be_listed(library):
    assert ("float64", "must") in listing_failures(library, "False", NARROW)


def test_a_dtype_with_arrays_should_be_listed(library):
    assert listing_failures(library, "name == 'uint16'") == {("uint16", "should")}


def test_the_listing_must_agree_with_itself(library):
    omitted = "name == 'uint16' and kind == 'integral'"
    assert listing_failures(library, omitted) == {("uint16", "must")}


def test_from_dlpack_may_decline_to_copy(library):
    source = """
    def from_dlpack(x, /, *, device=None, copy=None):
        if copy is not None:
            raise {}("cannot be exported")
        return np.from_dlpack(x)
    """
    assert not failures(library(source.format("BufferError")), "from_dlpack")
    assert failures(library(source.format("TypeError"), "other"), "from_dlpack")


SUBCLASS = """
import array_api_compat.numpy as _xp

class _Array(np.ndarray):
{methods}

def asarray(obj, /, **keywords):
    return _xp.asarray(obj, **keywords).view(_Array)

def from_dlpack(x, /, **keywords):
    return np.from_dlpack(x, **keywords).view(_Array)
"""


def test_an_array_may_decline_to_export_a_copy(library):
    methods = """
    def __dlpack__(self, *, copy=None, **keywords):
        if copy:
            raise BufferError("cannot copy")
        return super().__dlpack__(copy=copy, **keywords)
    """
    assert not failures(library(SUBCLASS.format(methods=methods)), "__dlpack__")


def test_assignment_through_a_mask_is_part_of_boolean_indexing(library):
    methods = """
    def __setitem__(self, key, value):
        if isinstance(key, np.ndarray):
            raise IndexError("no masks")
        super().__setitem__(key, value)
    """
    declaration = """
class __array_namespace_info__(type(_xp.__array_namespace_info__())):
    def capabilities(self):
        return super().capabilities() | {"boolean indexing": False}
"""
    source = SUBCLASS.format(methods=methods)
    assert not failures(library(source + declaration), "__setitem__")
    assert failures(library(source, "other"), "__setitem__")


def test_a_scalar_only_should_keep_the_sign_of_its_zero(library):
    source = """
    def full(shape, fill_value, *, dtype=None, device=None):
        return np.full(shape, fill_value or type(fill_value)(), dtype=dtype)
    """
    assert {r.level for r in failures(library(source), "full")} - {"extra"} == {"should"}


def test_circular_functions_may_follow_their_formulas_as_written(library):
    name = library("""
        def special(sound, formula):
            def call(x, /):
                if x.dtype.kind != "c":
                    return sound(x)
                is_special = (x == 0) | ~np.isfinite(x)
                return np.where(is_special, formula(x), sound(x))
            return call

        cos = special(cos, lambda x: np.cosh(x * 1j))
        sin = special(sin, lambda x: -1j * np.sinh(x * 1j))
    """)
    card = xcompat.run(name, functions="cos,sin", dtypes="complex128")
    assert {r.level for r in card.results if r.failed} == {"extra"}
