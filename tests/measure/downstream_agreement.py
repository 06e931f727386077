"""Do the verdicts of `xcompat check` agree with calling the same functions by hand?

    python tests/measure/downstream_agreement.py [SCORECARD]

The calls by hand use none of xcompat but its list of examples: they convert the arguments as a user
would, and compare with NumPy's result by `np.allclose`.
"""

import sys
import warnings
from collections import Counter
from pathlib import Path

import downstream_examples
import jax
import numpy as np
import torch

import xcompat
from xcompat.runner.checking.examples import MARKS

jax.config.update("jax_enable_x64", True)

#: How each target's users convert an array, and call a function.
BY_HAND = {
    "numpy:cpu:eager": (np.array, np.ndarray, lambda function: function),
    "torch:cpu:eager": (torch.tensor, torch.Tensor, lambda function: function),
    "jax:cpu:eager": (jax.numpy.array, jax.Array, lambda function: function),
    "jax:cpu:jit": (jax.numpy.array, jax.Array, jax.jit),
}


def same(got, want, array_type):
    if isinstance(want, tuple):
        return all(same(a, b, array_type) for a, b in zip(got, want, strict=True))
    if isinstance(want, np.ndarray) and not isinstance(got, array_type):
        return False
    if hasattr(want, "dtype") and isinstance(got, array_type):
        got = np.asarray(got)
        if got.dtype != want.dtype:
            return False
    return np.shape(got) == np.shape(want) and np.allclose(got, want, rtol=1e-6, atol=1e-12)


def by_hand(mark, target):
    convert, array_type, prepare = BY_HAND[target]
    want = mark.function(*map(np.array, mark.example.args))
    try:
        got = prepare(mark.function)(*map(convert, mark.example.args))
    except Exception:
        return "raises"
    return "works" if same(got, want, array_type) else "differs"


def main():
    warnings.simplefilter("ignore")
    file = Path(downstream_examples.__file__)
    card = xcompat.load(sys.argv[1]) if sys.argv[1:] else xcompat.check(file, list(BY_HAND))
    words = {"pass": "works", "error": "raises", "wrong": "differs", "inaccurate": "differs"}
    checked = {(r.function, r.target): words.get(r.status, r.status) for r in card.results}
    agreed = 0
    for target in BY_HAND:
        truth = {mark.function.__name__: by_hand(mark, target) for mark in MARKS}
        print(f"{target}: {dict(Counter(truth.values()))}")
        for name, verdict in truth.items():
            if checked[name, target] == verdict:
                agreed += 1
            else:
                print(f"  {name} {verdict} by hand, and {checked[name, target]} in check")
    total = len(MARKS) * len(BY_HAND)
    print(f"{agreed} of {total} verdicts agree, on {len(MARKS)} functions")
    return int(agreed < total)


if __name__ == "__main__":
    sys.exit(main())
