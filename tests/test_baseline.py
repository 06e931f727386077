"""Reading and writing a text baseline."""

import os
import stat
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest
from helpers import SUITE, card, result
from msgspec.structs import replace

import xcompat
from xcompat.scorecard.gates import text
from xcompat.scorecard.gates.comparison import compare
from xcompat.scorecard.gates.update import update

T = "torch:cpu:eager"
STAMP = f"{T} revision={SUITE.revision} standard=2025.12"
KNOWN = f"""\
# Ours.

# See the tracker.
{T} take uint16,uint32 rank-1  # no kernel
# Harmless.
{T} add int8+int16 promotion wrong-dtype@3fa2,error # rare
# The end.
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "known.txt"


def lines(path):
    """Of a line that an update has written by fault, only the extent."""
    own = [line for line in path.read_text().splitlines() if line.startswith(T)]
    return [line.rpartition("# extent: ")[2] for line in own]


def test_an_update_adds_signatures_and_keeps_every_comment(path):
    path.write_text(KNOWN)
    now = card(
        result(f"{T}/take/uint16/rank-1"),
        result(f"{T}/take/uint32/rank-1", "error"),
        result(f"{T}/add/int8+int16/promotion"),
        result(f"{T}/max/any/t", "wrong@b,error@a"),
    )
    for _ in range(2):
        update(path, now)
        *before, written, last = path.read_text().splitlines()
        assert written.endswith("# extent: max/any/t/error@a,wrong@b")
        assert [*before, last] == [
            "# Ours.",
            "",
            STAMP,
            "# Harmless.",
            f"# fixed: {T} add  # rare",
            "# See the tracker.",
            f"{T} take uint32 rank-1 error  # no kernel",
            "# The end.",
        ]


def test_an_update_drops_no_line_that_it_did_not_check(path):
    kept = [f"{T} f int8 t error", f"{T} g int8 t", f"{T} h* * * skipped"]
    path.write_text("\n".join([*kept, "jax:cpu:eager f int8 t"]))
    update(path, card(result(f"{T}/f/int8/t", "unjudged"), functions=["f"]))
    assert set(lines(path)) == {STAMP, *kept, "f/int8/t/skipped"}
    assert "jax:cpu:eager f int8 t\n" in path.read_text()


def test_an_update_blesses_no_broken_run(path):
    unjudged = result(f"{T}/f/int8/t", "unjudged")
    with pytest.raises(xcompat.XcompatError, match="errors in the cases"):
        update(path, card(unjudged, problems=["error in a case"]))
    assert not path.exists()
    update(path, card(unjudged, incomplete="stopped after 1 minutes"))
    assert lines(path) == [STAMP]
    with pytest.raises(xcompat.XcompatError, match="newer xcompat"):
        update(path, card(unjudged, suite=replace(SUITE, revision=1)))


def test_a_target_that_was_not_updated_stays_at_revision_1(path):
    path.write_text(f"{text.FIRST_HEADER}\n\njax f int8 t\n")
    update(path, card(result(f"{T}/f/int8/t")))
    assert text.read(path).revision("jax:cpu:eager") == 1
    update(path, card(result("jax:cpu:eager/f/int8/t")))
    assert text.read(path).head == [text.HEADER]


def absences():
    half = [f"{T}/{f}/{d}/t" for f in ("cos", "sin") for d in ("float16", "float32+float16")]
    return [
        *(result(name, "unsupported", "extra", lacks="float16") for name in half),
        *(result(f"{T}/linalg.{f}/float32/t", "unsupported", lacks="linalg") for f in "ab"),
        *(result(f"{T}/{f}/any/signature", "unobservable") for f in ("cos", "sin")),
        result(f"{T}/sin/float32/layouts", "inapplicable"),
    ]


def test_an_absent_dtype_or_extension_is_one_line(path):
    update(path, card(*absences()))
    assert lines(path) == [
        STAMP,
        f"{T} * float16 * skipped",
        f"{T} linalg.* * * skipped",
        "cos,sin/any/signature/skipped",
    ]
    assert compare(text.read(path), card(*absences())).status == 0


def test_no_wildcard_excuses_a_pass(path):
    update(path, card(*absences()))
    update(path, card(*absences(), result(f"{T}/finfo/float16/t", level="extra")))
    assert f"{T} cos,sin float16 * skipped" in lines(path)
    lost = result(f"{T}/finfo/float16/t", "unsupported", "extra", lacks="float16")
    assert compare(text.read(path), card(*absences(), lost)).regressions == 1


@pytest.mark.parametrize("run", [{"shard": (1, 2)}, {"dtypes": ["float32"]}])
def test_no_wildcard_excuses_what_was_not_run(path, run):
    update(path, card(*absences(), **run))
    elsewhere = result(f"{T}/tan/float16/t", "unsupported", "extra", lacks="float16")
    assert compare(text.read(path), card(*absences(), elsewhere)).regressions == 1


@pytest.mark.parametrize(
    ("line", "allowed"),
    [
        ("* complex128 *", "abd"),
        ("* complex* values", "acd"),
        ("add complex128 values", "a"),
        ("add float64+* *", "b"),
        ("add,sin complex64,complex128 values", "ac"),
        ("linalg.* * *", "d"),
        ("* * *", "abcde"),
        ("* * * wrong-dtype", "abcde"),
        ("* * * missing", ""),
        ("* * * skipped", ""),
    ],
)
def test_wildcards(line, allowed):
    keys = {
        "a": "add/complex128/values",
        "b": "add/float64+complex128/promotion",
        "c": "sin/complex64/values",
        "d": "linalg.det/complex128/values",
        "e": "pi/any/value",
    }
    known = text.parse(f"torch {line}", "")
    statuses = {
        k: compare(known, card(result(f"{T}/{key}", "error"))).status for k, key in keys.items()
    }
    assert "".join(k for k, status in statuses.items() if status == 0) == allowed


def test_a_line_that_matches_nothing_is_reported():
    known = text.parse("torch f int8 t,typo\ntorch * bool *\ntorch g int8 t\ntorch * int8 *", "")
    failure = result(f"{T}/f/int8/t", "error")
    assert compare(known, card(failure)).notes == [
        f"line 1 of the baseline names no result in {T}/f/int8/typo",
        f"line 2 of the baseline matches nothing: {T} * bool *",
        f"line 3 of the baseline matches nothing: {T} g int8 t",
    ]
    assert len(compare(known, card(failure, functions=["f"])).notes) == 1


def update_shard(path, shard):
    for turn in range(10):
        update(path, card(result(f"{T}/f{shard}_{turn}/int8/t", "error"), shard=(shard, 3)))


def test_processes_keep_each_others_lines(path):
    with ProcessPoolExecutor(3, get_context("spawn")) as pool:
        list(pool.map(update_shard, [path] * 3, [1, 2, 3]))
    assert sum(len(e.functions) for line in text.read(path).faults for e in line.extent) == 30
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_replaced_files_keep_their_mode_and_links(path, tmp_path):
    made = card(result(f"{T}/f/int8/t", "error"))
    xcompat.save(made, tmp_path)
    path.touch()
    (link := tmp_path / "link.txt").symlink_to(path)
    modes = {path: 0o664, tmp_path / "scorecard.json": 0o600}
    for file, mode in modes.items():
        file.chmod(mode)
    update(link, made)
    xcompat.save(made, tmp_path)
    assert {file: stat.S_IMODE(file.stat().st_mode) for file in modes} == modes
    assert len(lines(path)) == 2


@pytest.mark.parametrize(
    "saved",
    [
        KNOWN.replace("\n", "\r\n").encode("utf-8-sig"),
        KNOWN.replace("\n", "  \n\n").rstrip().encode(),
        KNOWN.replace(" take ", "\ttake\t").replace(",", ", ").encode(),
        KNOWN.replace(T, "PyTorch").replace("uint16", "U16").encode(),
        KNOWN.replace(" add int8+int16 ", "/add/int8+int16/").encode(),
    ],
)
def test_a_baseline_as_editors_save_it(path, saved):
    path.write_bytes(saved)
    assert [str(entry) for entry in text.read(path).entries] == [
        f"{T} take uint16,uint32 rank-1",
        f"{T} add int8+int16 promotion wrong-dtype@3fa2,error",
    ]


@pytest.mark.parametrize(
    ("saved", "words"),
    [
        (KNOWN.encode("utf-16"), "not UTF-8"),
        (b"\n\ntorch take", "line 3"),
        (b"torch take unit8 t", "nearest: uint8"),
        (b"torch take unit* t", "no dtype matches"),
        (b"torch take int8 t eror", "nor a signature"),
        (b"torch/fault/a-1  # extent: take/int8", "FUNCTIONS/DTYPES"),
        (b"torch/fault/a-1  # extent:", "after '# extent:'"),
        (b"torch revision=two", "revision=NUMBER"),
        (b"torch revision=1\ntorch revision=2", "another revision line"),
    ],
)
def test_a_baseline_that_cannot_be_read_says_why(path, saved, words):
    path.write_bytes(saved)
    with pytest.raises(xcompat.XcompatError, match=words):
        text.read(path)
