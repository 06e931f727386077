"""Stored plans are the calls that were made, and cannot bring code with them."""

import os
import time
from dataclasses import replace

import msgspec
import numpy as np
import pytest

from xcompat.authoring import Call, registry
from xcompat.authoring.context import Traits
from xcompat.inputs.arrays import Array
from xcompat.paths import shipped
from xcompat.reference import cache
from xcompat.runner import pruning
from xcompat.runner.plans.planner import Planner
from xcompat.runner.protocol import Settings, Task
from xcompat.standard.names import LATEST

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.fixture
def plan(tmp_path, monkeypatch):
    monkeypatch.setenv("XCOMPAT_CACHE_DIR", str(tmp_path))
    planner = Planner(registry.load(shipped("cases"))[0], Settings((), LATEST))

    def calls(function):
        [entry] = [entry for entry in planner.catalogue() if entry.function == function]
        groups = planner.groups(Task("t", function, entry.dtypes), Traits())
        assert not any(group.problems for group in groups)
        return [planned.call for group in groups for planned in group.planned]

    return calls


def plain(value):
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.shape, value.tobytes()
    if isinstance(value, Array):
        return plain((value.values, value.dtype, value.layout, value.base))
    if isinstance(value, tuple | list):
        return list(map(plain, value))
    if isinstance(value, dict):
        return plain(list(value.items()))
    if isinstance(value, Call):
        value = replace(value, written=sorted(value.written))
    if hasattr(value, "__dataclass_fields__"):
        return [
            plain(getattr(value, name)) for name in value.__dataclass_fields__ if name != "text"
        ]
    return repr(value.item() if isinstance(value, np.generic) else value)


@pytest.mark.parametrize(
    "function", "__sub__ __setitem__ asarray unstack var __int__ argsort linalg.svd".split()
)
def test_stored_calls_are_those_that_were_made(plan, function):
    made, stored = plan(function), plan(function)
    assert [call.source for call in stored] == [call.source for call in made]
    assert plain(stored) == plain(made)
    assert any(not x.values.flags.owndata for call in stored for x in call.inputs.values())


@pytest.mark.parametrize("place", ["function", "argument", "keyword", "result", "input"])
def test_source_in_a_stored_plan_is_never_used(plan, tmp_path, place):
    sources = [call.source for call in plan("flip")]
    [path] = (tmp_path / "plans").iterdir()
    tables, turns = msgspec.msgpack.decode(cache.read(path))
    step, code = tables[3][0][0][0], "print('hacked')"
    if place == "input":
        tables[-1][0][1] = {code: 0}
    else:
        at = ["function", "argument", "keyword", "result"].index(place)
        step[at] = [code, ["tuple", ["Variable", code]], {code: 1}, code][at]
    cache.write(path, msgspec.msgpack.encode((tables, turns)))
    assert [call.source for call in plan("flip")] == sources


@pytest.mark.parametrize("forged", ["print('hacked')", [0, []], [None, ["print('hacked')"]]])
def test_a_stored_plan_can_only_name_a_formula_of_our_own(plan, tmp_path, forged):
    made = plan("argsort")
    [path] = (tmp_path / "plans").iterdir()
    tables, turns = msgspec.msgpack.decode(cache.read(path))
    number, _ = tables[4][-1]
    tables[4][-1] = [number, forged[1]] if forged[0] is None else forged
    cache.write(path, msgspec.msgpack.encode((tables, turns)))
    assert plain(plan("argsort")) == plain(made)


@pytest.mark.parametrize("shared", [False, True])
def test_the_oldest_files_go_but_only_from_a_folder_of_our_own(tmp_path, shared):
    if shared:
        (tmp_path / "thesis.tex").touch()
    pruning.claim(tmp_path, is_default=False)
    (tmp_path / "plans").mkdir()
    for name, age in {"oldest": 9, "old": 5, "in use": 0}.items():
        (tmp_path / "plans" / name).write_bytes(bytes(100))
        os.utime(tmp_path / "plans" / name, (time.time() - 3600 * age,) * 2)
    for limit, left in ((250, {"old", "in use"}), (0, {"in use"})):
        for tag in tmp_path.glob("*.TAG"):
            os.utime(tag, (0, 0))
        pruning.prune(tmp_path, limit)
        names = {path.name for path in (tmp_path / "plans").iterdir()}
        assert names == ({"oldest", "old", "in use"} if shared else left)
