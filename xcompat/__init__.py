"""A conformance checker for the Python Array API standard."""

__version__ = "0.1.0"
