"""One record for each function of the standard, in modules named after its sections.

Importing this package fills `OPERATIONS`.
"""

from xcompat.operations import (
    array_object,
    conversion,
    creation,
    data_types,
    decompositions,
    elementwise,
    fft,
    indexing,
    indexing_functions,
    inspection,
    manipulation,
    matrix_functions,
    norms,
    products,
    ranges,
    searching,
    sets,
    sorting,
    statistical,
    utility,
)
from xcompat.operations.record import OPERATIONS

__all__ = [
    "OPERATIONS",
    "array_object",
    "conversion",
    "creation",
    "data_types",
    "decompositions",
    "elementwise",
    "fft",
    "indexing",
    "indexing_functions",
    "inspection",
    "manipulation",
    "matrix_functions",
    "norms",
    "products",
    "ranges",
    "searching",
    "sets",
    "sorting",
    "statistical",
    "utility",
]
