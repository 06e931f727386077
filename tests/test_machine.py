"""The GPU queries, on a mock driver, and the masking of private text."""

import ctypes
import platform
import sys
from typing import NamedTuple

import pytest

from xcompat import machine


class Card(NamedTuple):
    major: int
    minor: int
    gibibytes: int


class MockDriver:
    """It has no call that makes a context."""

    def __init__(self, version, cards):
        self.version, self.cards = version, cards

    def cuInit(self, flags):
        return 0 if self.cards else 100

    def answer(self, pointer, value):
        pointer[0] = value
        return 0

    def cuDriverGetVersion(self, pointer):
        return self.answer(pointer, self.version)

    def cuDeviceGetCount(self, pointer):
        return self.answer(pointer, len(self.cards))

    def cuDeviceGet(self, pointer, ordinal):
        return self.answer(pointer, ordinal)

    def cuDeviceGetAttribute(self, pointer, attribute, device):
        card = self.cards[device]
        return self.answer(pointer, {75: card.major, 76: card.minor}[attribute])

    def cuDeviceTotalMem_v2(self, pointer, device):
        return self.answer(pointer, self.cards[device].gibibytes << 30)


@pytest.mark.parametrize(
    ("version", "cards", "expected"),
    [
        (13000, [Card(9, 0, 80)], (13, 13, 80 << 30)),
        (13000, [Card(7, 5, 16)], (13, 13, 16 << 30)),
        (13000, [Card(9, 0, 80), Card(7, 0, 32)], (13, 12, 32 << 30)),
        (12080, [Card(9, 0, 80)], (12, 12, 80 << 30)),
        (13000, [], (0, 0, 0)),
    ],
)
def test_the_driver(monkeypatch, version, cards, expected):
    monkeypatch.setattr(ctypes, "CDLL", lambda name: MockDriver(version, cards))
    assert (machine.cuda_driver(), machine.cuda_to_install(), machine.gpu_memory()) == expected


@pytest.fixture
def alice(monkeypatch):
    monkeypatch.setenv("USER", "alice")
    monkeypatch.setenv("LOGNAME", "root")
    monkeypatch.setattr(platform, "node", lambda: "labbox7.example.org")


@pytest.mark.parametrize(
    ("message", "masked"),
    [
        ("in torchinductor_bob failed", "in torchinductor_<user> failed"),
        ("cache_alice_2 of Alice@labbox7", "cache_<user>_2 of <user>@<host>"),
        ("joblabbox7x on labbox7.example.org", "job<host>x on <host>"),
        ("run as root", "run as <user>"),
        ("g++ -I/secret/include -L/secret -o x", "g++ -I… -L… -o x"),
        ("g++ -isystem/secret/a /secret/b.cpp", "g++ -isystem… …/b.cpp"),
        ("see file:///secret/a.py now", "see …/a.py now"),
        ("at:/secret/a.py:12", "at:…/a.py:12"),
        ("PATH=/secret/bin:/secret/x", "PATH=…:…"),
        ("no /srv/My Secret Plan/a.so here", "no …/a.so here"),
        ("no '/srv/O'Neil, Inc/My Secret' here", "no '…' here"),
        ("copy /secret/a to /secret/b.", "copy … to …."),
        ("(in /secret/a.py)", "(in …/a.py)"),
        ("in ~bob/secret/a.py or ../secret/b", "in …/a.py or …"),
        (r"no C:\Program Files (x86)\Bob Smith\a.dll here", "no …/a.dll here"),
        (r"cl /IC:\secret\include x", "cl /I… x"),
        (r"'C:\\Users\\Bob Smith'", "'…'"),
        ("at D:/secret/a.py", "at …/a.py"),
        (r"at \\server\secret\a.py", "at …/a.py"),
        ("<object at 0x7f00deadbeef>", "<object at 0x…>"),
    ],
)
def test_private_text_is_masked(alice, message, masked):
    assert machine.publishable(message) == masked


@pytest.mark.parametrize(
    "message",
    [
        "x / y and/or x // y, x/y/z or (a)/b/c",
        "unsupported operand type(s) for /: 'int' and 'str', nor '/' or '//'",
        "f(x, /, *, out) takes the square root, or cube_root, with malice",
        "see https://jax.readthedocs.io/en/latest/errors.html#x",
        r"expected:\n\tfloat32",
        "x[..., 0]/2 is 1./3",
    ],
)
def test_ordinary_text_is_kept(alice, message):
    assert machine.publishable(message) == message


def test_known_folders_are_masked_to_their_end(tmp_path, monkeypatch):
    folders = [tmp_path / f"Secret {name}, Inc" for name in ("work", "cache", "path")]
    folders[0].mkdir()
    monkeypatch.chdir(folders[0])
    monkeypatch.setenv("XCOMPAT_CACHE_DIR", str(folders[1]))
    monkeypatch.setattr(sys, "path", [*sys.path, "", str(folders[2])])
    for folder in folders:
        assert machine.publishable(f"no {folder} here") == "no … here"
        assert machine.publishable(f"-I{folder / 'a.h'}") == "-I…/a.h"


@pytest.mark.parametrize("piece", ["/", "/a ", "'/a", "\\", "-a", "~", "/a b/"])
def test_long_text_is_cut(piece):
    assert len(machine.publishable(f"x/ {piece * 10**4}")) <= machine.MESSAGE_LIMIT
