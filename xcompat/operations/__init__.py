"""One record for each function of the standard, in modules named after its sections.

Importing this package fills `OPERATIONS`.
"""

from xcompat.operations import (
    elementwise,
    indexing_functions,
    manipulation,
    searching,
    sets,
    sorting,
    statistical,
    utility,
)
from xcompat.operations.record import OPERATIONS

__all__ = [
    "OPERATIONS",
    "elementwise",
    "indexing_functions",
    "manipulation",
    "searching",
    "sets",
    "sorting",
    "statistical",
    "utility",
]
