"""For every function of the standard, the cases that follow from its record.

Those are each pair of choices in its domain (`combinations`), a call after other calls (`history`)
and a long input (`large`). The records are in `xcompat/operations/`.
"""

from xcompat.authoring import generated_cases, names

for name in names.SECTION:
    generated_cases(name)
