"""One record for each function of the standard, in modules named after its sections.

Importing this package fills `OPERATIONS`.
"""

from xcompat.operations import (
    decompositions,
    elementwise,
    fft,
    indexing_functions,
    manipulation,
    matrix_functions,
    norms,
    products,
    searching,
    sets,
    sorting,
    statistical,
    utility,
)
from xcompat.operations.record import OPERATIONS

__all__ = [
    "OPERATIONS",
    "decompositions",
    "elementwise",
    "fft",
    "indexing_functions",
    "manipulation",
    "matrix_functions",
    "norms",
    "products",
    "searching",
    "sets",
    "sorting",
    "statistical",
    "utility",
]
