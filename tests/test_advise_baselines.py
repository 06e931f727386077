"""Gating advice with a baseline of known lines."""

import pytest
from advice_helpers import JAX, TORCH, function
from advice_helpers import ask as ask
from advice_helpers import scorecard as scorecard

from xcompat.errors import XcompatError


def test_a_baseline_survives_moved_lines_and_admits_no_new_one(ask, tmp_path):
    known = tmp_path / "known.txt"
    ask(function("y[0] = 1"), baseline=known, update_baseline=True, required=["jax"])
    known.write_bytes(b"\xef\xbb\xbf# ours\n" + known.read_bytes().replace(b"\n", b"\r\n"))
    ask(function("z = y[::-1]\n\nif other:\n y[0] = 1  # moved"), baseline=known)
    ask(function("y[0] = 1\ny[0] = 1"), baseline=known, status=1)
    assert "code.py:8: y[0] = 1" in ask.errors
    ask(function("y[1] = 1"), baseline=known, status=1)
    ask(function("y[::-1]"), baseline=known, update_baseline=True, required=["torch"])
    assert known.read_text().splitlines()[1:] == [
        "# ours",
        JAX,
        f"{JAX} code.f __setitem__ y[0] = 1",
        TORCH,
        f"{TORCH} code.f __getitem__ y[::-1]",
    ]


def test_an_update_loses_nothing(ask, tmp_path):
    other = tmp_path / "notes.txt"
    other.write_text("my notes")
    with pytest.raises(XcompatError, match=r"notes\.txt:1 is no entry"):
        ask(function("y[0] = 1"), baseline=other, update_baseline=True)
    other.write_text(before := f"{JAX} code.f __setitem__ y[0] = 1")
    with pytest.raises(XcompatError, match="left as it is"):
        ask("def (", baseline=other, update_baseline=True)
    assert other.read_text() == before
