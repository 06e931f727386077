"""A baseline has a line for each fault, and allows no more than a list of results would."""

import pytest
from helpers import card, result

import xcompat
from xcompat.commands.gate import Gate
from xcompat.scorecard.gates import text
from xcompat.scorecard.gates.changes import Change
from xcompat.scorecard.gates.comparison import compare
from xcompat.scorecard.gates.update import update

T = "torch:cpu:eager"
KEYS = [
    f"{function}/{dtypes}/{topic}"
    for function in ("add", "multiply", "subtract", "flip")
    for dtypes in ("int8", "uint16", "int8+uint16")
    for topic in ("values", "tail")
]
#: No kernel for uint16 in two functions, and a wrong value in one call of a third.
FAILING = {key: "error" for key in KEYS if "uint16" in key and key.startswith(("add", "multiply"))}
FAILING["flip/int8/tail"] = "wrong-value@a"


def run(changes=None, only="", **filters):
    outcomes = FAILING | (changes or {})
    made = [result(f"{T}/{key}", outcomes.get(key, "pass")) for key in KEYS if only in key]
    for failure in made:
        if failure.status == "wrong":
            failure.cause = "wrong value"
    return card(*made, **filters)


@pytest.fixture
def path(tmp_path):
    update(tmp_path / "known.txt", run())
    return tmp_path / "known.txt"


def gate(path, made):
    return compare(text.read(path), made, all_results=False, all_shards=False)


def test_each_fault_is_a_line_with_its_title(path):
    faults = run().faults
    written = [line.partition("  # extent:")[0] for line in path.read_text().splitlines()[4:]]
    assert len(faults) == 2
    assert sorted(written) == sorted(f"{fault.id}  ## {fault.title}" for fault in faults)
    assert "# extent: add,multiply/uint16/*/error\n" in path.read_text()


@pytest.mark.parametrize(
    ("changes", "change"),
    [
        ({"subtract/uint16/values": "error"}, Change.NEW_FAILURE),
        ({"add/int8/values": "error"}, Change.NEW_FAILURE),
        ({"flip/int8/tail": "wrong-value@a,wrong-value@b"}, Change.OTHER_FAILURE),
        ({"add/int8+uint16/tail": "crash"}, Change.WORSE),
        ({"add/int8/tail": "unsupported"}, Change.LOST_PASS),
        ({"add/uint16/tail": "inapplicable"}, Change.NO_LONGER_CHECKED),
        ({"add/uint16/tail": "pass"}, Change.FIXED),
    ],
    ids=str,
)
def test_a_written_line_allows_only_what_was_seen(path, changes, change):
    [key] = changes
    function = key.partition("/")[0]
    for made in (run(changes), run(changes, only=f"{function}/", functions=[function])):
        found = {
            kind: [r.key for r in own] for kind, own in gate(path, made).results.items() if own
        }
        assert found == {change: [key]}


def test_a_partial_update_keeps_the_rest_of_a_line_and_its_name(path):
    before = path.read_text()
    update(path, run(only="multiply/", functions=["multiply"]))
    update(path, run(only="int8", dtypes=["int8"]))
    assert path.read_text() == before
    fixed = {key: "pass" for key in KEYS if key.startswith("add")}
    update(path, run(fixed, only="add/", functions=["add"]))
    assert path.read_text() == before.replace("add,multiply/", "multiply/")
    assert (gate(path, run(fixed)).status, gate(path, run()).status) == (0, 1)


def test_comments_follow_a_fault_to_its_new_id_and_outlive_it(path):
    path.write_text(path.read_text().replace("/*/error\n", "/*/error  # see #12\n"))
    update(path, run({key: "pass" for key in KEYS if key.startswith("add")}))
    assert "# see #12  # extent: multiply/uint16/*/error" in path.read_text()
    mended = run(dict.fromkeys(KEYS, "pass"))
    assert len([note for note in gate(path, mended).notes if "matches nothing" in note]) == 2
    update(path, mended)
    [left] = path.read_text().splitlines()[4:]
    assert left.startswith("# fixed:")
    assert left.endswith("# see #12")


def test_missing_functions_share_a_line(tmp_path):
    names = [f"{T}/{function}/int8/values" for function in ("abs", "sign", "square")]
    made = card(*(result(name, "missing", cause="missing") for name in names))
    update(tmp_path / "known.txt", made)
    assert [line.name for line in text.read(tmp_path / "known.txt").faults] == ["missing"]
    assert gate(tmp_path / "known.txt", made).status == 0


@pytest.mark.parametrize(("musts", "lines"), [(50, 71), (100, 88)])
def test_among_many_faults_the_least_important_share_a_line(tmp_path, musts, lines):
    levels = ["must"] * musts + ["should"] * 20 + ["extra"] * 50
    made = card(
        *(
            result(f"{T}/f{i}/int8/values", "error", level, cause=f"raises Error{i}")
            for i, level in enumerate(levels)
        )
    )
    update(tmp_path / "known.txt", made)
    names = [line.name for line in text.read(tmp_path / "known.txt").faults]
    assert (len(made.faults), len(names), names[0]) == (len(levels), lines, "extra")
    assert gate(tmp_path / "known.txt", made).status == 0


#: An exception for 0-d input, and a wrong sign of zero.
TWO_FAULTS = """
def negative(x, /):
    if x.ndim == 0:
        raise IndexError("no axes")
    return np.asarray(0 - x)
"""


def test_a_bare_id_allows_its_fault_and_no_other(library, tmp_path):
    made = xcompat.run(library(TWO_FAULTS), functions="negative", dtypes="float32", jobs=1)
    first, second = made.faults
    second.results.append(shared := first.results[0])
    path = tmp_path / "known.txt"
    path.write_text(f"{first.id}  # Ours.\n")
    new = {r.id for r in gate(path, made).results[Change.NEW_FAILURE]}
    assert new == set(second.results) >= {shared}
    path.write_text(f"{first.id}\n{second.id}\n")
    assert gate(path, made).status == 0
    update(path, made)
    assert "fault/" not in path.read_text().replace(f"{first.id}\n", "").replace(
        f"{second.id}\n", ""
    )


def test_a_bare_id_may_share_a_result_with_a_fault_of_a_shared_line(path):
    made = run()
    kernel, flip = sorted(made.faults, key=lambda fault: fault.functions)
    flip.level = "should"
    flip.results.append(kernel.results[0])
    path.write_text(f"{kernel.id}\n{T}/should  # extent: flip/int8/tail/wrong-value@a\n")
    assert gate(path, made).status == 0


def test_an_update_names_the_faults_that_it_newly_allows(path, tmp_path, capsys):
    spread = run({"add/int8/values": "error"})
    assert Gate(path, update=True, out=tmp_path, all_targets=True, whole=True).status(spread) == 0
    [line] = [line for line in capsys.readouterr().out.splitlines() if "/fault/" in line]
    assert "add" in line
    assert line.endswith("(1 result)")


def test_a_bare_id_that_is_gone_is_reported_and_removed(path):
    path.write_text(f"{T}/fault/gone-12345\n")
    assert gate(path, run()).notes == [
        f"line 1 of the baseline matches nothing: {T}/fault/gone-12345"
    ]
    update(path, run(only="add/", functions=["add"]))
    assert "gone" in path.read_text()
    update(path, run())
    assert "gone" not in path.read_text()
