"""The commands, as a user calls them."""

import gzip
import json
import subprocess
import sys

import jsonschema
import pytest
from helpers import card, result, statuses

import xcompat
from xcompat import machine
from xcompat.commands.gate import Gate
from xcompat.scorecard import files
from xcompat.scorecard.model import REVISION
from xcompat.standard.dtypes import parse_dtype
from xcompat.targets import parse_target

SOME = ["-k", "sin", "-k", "sqrt", "-k", "take", "-k", "linalg.qr"]


def test_a_run_writes_every_report(cli, tmp_path):
    done = cli("run", "numpy", "-k", "pow", "--out", "out")
    assert "numpy:cpu:eager" in done.stdout
    assert "Partial: only pow" in done.stdout
    written = {path.name for path in (tmp_path / "out").iterdir()}
    assert written == {
        "scorecard.json",
        "scorecard.schema.json",
        "scorecard.md",
        "scorecard.csv",
        "junit.xml",
        "index.html",
    }
    data, schema = (
        json.loads((tmp_path / "out" / name).read_text())
        for name in ("scorecard.json", "scorecard.schema.json")
    )
    jsonschema.validate(data, schema)
    assert data["schema"] == 1
    assert data["targets"][0]["versions"].keys() - {"scipy"} == {
        "numpy",
        "array_api_compat",
        "python",
    }
    assert (
        data["targets"][0]["runs"][0]["command"]
        == "xcompat run numpy:cpu:eager --api-version 2025.12 --seed 0 -k pow"
    )


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["nunpy"], "nearest: numpy"),
        (["torch:cpu:inducter"], "nearest: inductor"),
        (["numpy:cpu:jit"], "choose from: eager"),
        (["torch:inductor"], "write torch:cpu:inductor"),
        (["numpy:cuda"], "no device 'cuda'"),
        (["json"], "not an array library"),
        (["numpy", "--dtype", "flaot32"], "nearest: float32"),
        (["numpy", "-k", "sinn"], "nearest: sin"),
        (["numpy", "-k", "isin", "--api-version", "2023.12"], "not in version 2023.12"),
        (["numpy", "-k", "sin", "--dtype", "bool"], "no case matches"),
        (["numpy", "--api-version", "2021.12"], "unknown standard version"),
        (["numpy", "--shard", "0/4"], "bad shard"),
        (["numpy", "--jobs", "0"], "bad number of jobs"),
        (["numpy", "--timeout", "nan"], "bad time-out"),
        (["numpy", "--cases", "nowhere"], "no case files"),
        (["numpy", "--baseline", "nowhere"], "cannot read nowhere"),
    ],
)
def test_bad_input_gets_one_line(cli, tmp_path, arguments, words):
    [line] = cli("run", *arguments, status=2).stderr.splitlines()
    assert words in line
    assert not (tmp_path / "xcompat-out").exists()


@pytest.mark.skipif(bool(machine.cuda_driver()), reason="there is a GPU")
@pytest.mark.parametrize("target", ["torch:cuda", "jax:gpu", "cupy"])
def test_cuda_never_falls_back_on_the_cpu(cli, tmp_path, target):
    assert ":cuda:eager cannot run: " in cli("run", target, "-k", "sin", status=2).stderr
    assert not (tmp_path / "xcompat-out").exists()


def test_targets_says_why_not(cli):
    lines = cli("targets", "numpy", "strict:device9", status=2).stdout.splitlines()
    assert lines[1].split()[:3] == ["numpy:cpu:eager", "yes", "numpy"]
    assert "it lists: cpu, device1" in lines[2]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("PyTorch:GPU", "torch:cuda:eager"),
        (" TORCH:cpu:AOT-Eager", "torch:cpu:aot_eager"),
        ("cupy", "cupy:cuda:eager"),
        ("np_native", "numpy-native:cpu:eager"),
        ("jax::jit", "jax:cpu:jit"),
        ("array_api_strict", "strict:cpu:eager"),
        ("My.Lib", "My.Lib:cpu:eager"),
    ],
)
def test_target_names(typed, meant):
    assert str(parse_target(typed)) == meant


def test_dtype_names():
    typed = ["F16", "bf16", "torch.float32", "Double", "u8", "c128"]
    assert [*map(parse_dtype, typed)] == [
        "float16",
        "bfloat16",
        "float32",
        "float64",
        "uint8",
        "complex128",
    ]


def test_shards_are_one_run(cli, library, tmp_path):
    run = ["run", library("sin = sinh = np.cos"), "-k", "s[iq]*", "--dtype", "float32"]
    cli(*run, "--out", "whole")
    for i in (1, 2, 3):
        cli(*run, "--shard", f"{i}/3", "--out", i)
    cli("report", 3, 2, 1, "--out", "merged")
    whole, merged = (xcompat.load(tmp_path / name) for name in ("whole", "merged"))
    assert whole.faults
    for field in ("results", "findings", "faults"):
        assert getattr(merged, field) == getattr(whole, field)
    assert merged.targets[0].scores == whole.targets[0].scores


def test_only_all_shards_together_get_a_badge(cli, tmp_path):
    for i, name in enumerate(("sin", "cos", "tan"), 1):
        shard = card(result(f"numpy:cpu:eager/{name}/float32/t"), shard=(i, 3))
        (tmp_path / str(i)).write_bytes(files.encode(shard))
    badges = tmp_path / "xcompat-out" / "badges"
    assert "shard 2/3 absent" in cli("report", 1, 3).stdout
    assert not badges.exists()
    cli("report", 3, 2, 1)
    assert [path.name for path in badges.iterdir()] == ["numpy-cpu-eager.svg"]
    cli("report", 1)
    assert not list(badges.iterdir())


@pytest.mark.parametrize(
    "name", ["index.html", "scorecard.json", "scorecard.md", "junit.xml", ".xcompat-journal"]
)
def test_out_spares_the_files_of_others(cli, tmp_path, name):
    (tmp_path / name).write_text("mine")
    assert name in cli("run", "numpy", "-k", "sin", "--out", ".", status=2).stderr
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "mine")]


GOOD = files.encode(card(result("numpy:cpu:eager/sin/float32/values")))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (GOOD[:-40], "is cut off"),
        (gzip.compress(GOOD)[:-12], "is cut off"),
        (b"", "is empty"),
        (b"<html>", "not JSON"),
        (GOOD.decode().encode("utf-16"), "UTF-8"),
        (b'{"tests": []}', "not an xcompat scorecard"),
        (b'{"schema": 2, "all": "new"}', "has format 2"),
        (b"[" * 10**6, "nested deeper"),
        (b'{"schema":1,"x":' + b'{"a":' * 50 + b"1" + b"}" * 51, "nested deeper"),
        (GOOD[:-2] + b',"x":' + b"[" * 10**6 + b"]" * 10**6 + b"}", "nested deeper"),
        (GOOD.replace(b'"target":"numpy', b'"target":"other'), "is damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_scorecard_gets_one_line(cli, tmp_path, content, words):
    (tmp_path / "card.json").write_bytes(content)
    [line] = cli("report", "card.json", status=2).stderr.splitlines()
    assert words in line


def test_the_size_limit_is_on_unpacked_bytes(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 2**20)
    (tmp_path / "bomb.json.gz").write_bytes(gzip.compress(b" " * 2**25))
    with pytest.raises(xcompat.XcompatError, match="larger than the limit"):
        xcompat.load(tmp_path / "bomb.json.gz")


def test_a_plain_file_has_a_limit_of_its_own(tmp_path, monkeypatch):
    (tmp_path / "card.json").write_bytes(GOOD)
    monkeypatch.setattr(files, "MAX_BYTES", 10)
    assert xcompat.load(tmp_path / "card.json").results
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 10)
    with pytest.raises(xcompat.XcompatError, match="larger than the limit"):
        xcompat.load(tmp_path / "card.json")


def test_a_scorecard_that_was_saved_again_still_opens(tmp_path):
    data = json.loads(GOOD)
    data["results"][0]["reason"] = '[[[{"' * 50
    text = json.dumps(data, indent=2, sort_keys=True).replace("\n", "\r\n")
    (tmp_path / "card.json").write_bytes(text.encode("utf-8-sig"))
    assert statuses(xcompat.load(tmp_path / "card.json")) == {
        "numpy:cpu:eager/sin/float32/values": "pass"
    }


def test_diff_and_baseline_follow_a_library_over_two_versions(cli, library):
    library("sin = np.cos")
    cli("run", "mylib", *SOME, "--out", "old", "--baseline", "known.txt", "--update-baseline")
    cli("run", "mylib", *SOME, "--baseline", "known.txt")
    library("sqrt = np.square\n__version__ = '2.0'")
    for known in ("known.txt", "old/scorecard.json"):
        new, _, fixed = cli(
            "run", "mylib", *SOME, "--out", "new", "--baseline", known, status=1
        ).stdout.partition("now pass")
        assert " sqrt float32 " in new.partition("New failures")[2]
        assert " sin float32 " in fixed
    text = cli("diff", "old", "new", status=1).stdout
    broke, _, fixed = text.partition("New faults")[2].partition("Fixed faults")
    assert "mylib 1.0 -> 2.0" in text
    assert " sqrt " in broke
    assert " sin " in fixed.partition("New failures")[0]
    assert "0 fixed, 0 broke" in cli("diff", "new", "new").stdout
    assert "fixed in 2.0: sin " in cli("report", "new", "old").stdout


@pytest.mark.parametrize("command", [["run", "numpy", "-k", "sin"], ["report", "other.json"]])
@pytest.mark.parametrize("known", ["d/scorecard.json", "d", "d/../d/scorecard.json", "link"])
def test_out_never_overwrites_the_baseline(cli, tmp_path, command, known):
    (tmp_path / "d").mkdir()
    for name in ("d/scorecard.json", "other.json"):
        (tmp_path / name).write_bytes(GOOD)
    try:
        (tmp_path / "link").symlink_to(tmp_path / "d" / "scorecard.json")
    except OSError:
        pytest.skip("this user may not make links")
    done = cli(*command, "--out", "d", "--baseline", known, status=2)
    assert "would overwrite the baseline" in done.stderr
    assert [path.read_bytes() for path in (tmp_path / "d").iterdir()] == [GOOD]


def test_report_and_diff_do_not_pass_on_what_was_not_run(cli, tmp_path):
    def save(name, made):
        (tmp_path / name).write_bytes(files.encode(made))

    sin, cos = (result(f"numpy:cpu:eager/{name}/float32/t") for name in ("sin", "cos"))
    save("1.json", card(sin, shard=(1, 2)))
    save("2.json", card(cos, shard=(2, 2)))
    save("errors.json", card(sin, cos, problems=["error in a case"]))
    cli("report", "1.json", "2.json", "--out", "all", "--baseline", "known", "--update-baseline")
    written = (tmp_path / "known").read_text()
    for known in ("known", "all"):
        cli("report", "1.json", "2.json", "--baseline", known)
        assert "2/2 absent" in cli("report", "1.json", "--baseline", known, status=2).stdout
        cli("report", "errors.json", "--baseline", known, status=2)
    for new in ("1.json", "errors.json"):
        assert "Not checked" in cli("diff", "all", new, status=2).stdout
    cli("report", "errors.json", "--baseline", "known", "--update-baseline", status=2)
    assert (tmp_path / "known").read_text() == written


def test_run_gates_the_named_targets_or_else_all(cli, tmp_path):
    (tmp_path / "known").write_text(f"gone revision={REVISION}\n")
    some = ["-k", "bitwise_invert", "--dtype", "int8", "--baseline", "known"]
    cli("run", "numpy", *some)
    gate = Gate(tmp_path / "known", update=False, out=tmp_path, all_targets=True, whole=False)
    assert gate.status(xcompat.load(tmp_path / "xcompat-out")) == 2


@pytest.mark.parametrize("breakage", ["del linalg", "del square"])
def test_deleting_something_is_a_regression(cli, library, breakage):
    run = ["run", library(), "-k", "square", "-k", "linalg.det", "--dtype", "float32"]
    cli(*run, "--out", "old", "--baseline", "known", "--update-baseline")
    cli(*run, "--baseline", "known")
    library(breakage)
    for known in ("known", "old"):
        cli(*run, "--out", "new", "--baseline", known, status=1)
    assert "0 fixed" in cli("diff", "old", "new", status=1).stdout


def test_repro_and_issue(cli, library, tmp_path):
    cli("run", library("log1p = lambda x, /: np.log(1 + x)"), "numpy", "-k", "log1p")
    name = "mylib:cpu:eager/log1p/float32/accuracy"
    (tmp_path / "script.py").write_text(script := cli("repro", "xcompat-out", name).stdout)
    assert len(script.splitlines()) < 25
    report = cli("repro", "xcompat-out", name, "--issue").stdout
    assert report.startswith("# mylib: log1p for float32")
    assert script.strip() in report
    assert "works for numpy" in report

    def status():
        return subprocess.run(
            [sys.executable, tmp_path / "script.py"], capture_output=True
        ).returncode

    assert status() == 1
    library()
    assert status() == 0
    assert "nearest: mylib" in cli("repro", "xcompat-out", name[:-1], status=2).stderr
    assert "is pass" in cli("repro", "xcompat-out", name.replace("mylib", "numpy"), status=2).stderr
