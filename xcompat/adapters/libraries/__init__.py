"""The built-in libraries: each file here is one, and names its adapter ``ADAPTER``.

The main process imports these files for their facts, so they import their library, and NumPy, only
inside methods.

A reproducer quotes ``upload``, ``view``, ``download``, ``is_array``, ``stray_device`` and
``overwrite``. So each is one statement, and uses only the attributes that a script has a name for:
``xp``, ``device``, ``native``, and a module such as ``_jax``.
"""
