"""The built-in libraries: each file here is one, and names its adapter ``ADAPTER``.

The main process imports these files for their facts, so they import their library, and NumPy, only
inside methods.
"""
