"""The ``xp`` fixture, which runs a user's test on each chosen target, in pytest's own process."""

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

import pytest

from xcompat.adapters import open_adapter
from xcompat.standard.dtypes import FLOATING, parse_dtype
from xcompat.targets import TargetName

if TYPE_CHECKING:
    from xcompat.adapters.base import Adapter

_current: list["Adapter"] = []
_adapter = cache(open_adapter)


class Fixtures:
    def __init__(self, targets: list[TargetName], api_version: str) -> None:
        self._targets, self._api_version = targets, api_version

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        if "xp_target" in metafunc.fixturenames:
            metafunc.parametrize("xp_target", self._targets, ids=str, indirect=True)

    @pytest.fixture
    def xp_target(self, request: pytest.FixtureRequest) -> Iterator["Adapter"]:
        """The adapter of the target that the test is running on."""
        target: TargetName = request.param
        if target.mode != "eager":
            pytest.skip(f"{target}: xcompat cannot compile a whole test; compile inside it")
        try:
            _current.append(_adapter(target, self._api_version))
        except Exception as error:
            pytest.fail(f"{target} cannot run: {error}", pytrace=False)
        yield _current[-1]
        _current.pop()

    @pytest.fixture
    def xp(self, xp_target: "Adapter") -> Any:
        """The array namespace of each chosen target."""
        return xp_target.xp

    @pytest.fixture
    def xp_device(self, xp_target: "Adapter") -> Any:
        """The target's device, to pass as ``device=`` when making arrays."""
        return xp_target.device


def mismatch(actual: Any, expected: Any, dtype: str | None, ulps: float, scale: Any) -> str:
    """What the judge finds wrong with ``actual``; "" if nothing."""
    import numpy as np

    from xcompat.inputs.arrays import array
    from xcompat.judge.claims import Rule, returns, rule, within
    from xcompat.judge.outcome import Returned
    from xcompat.judge.verdict import judge

    if not _current:
        raise RuntimeError("assert_matches works in a test that takes the xp fixture")
    adapter = _current[-1]
    if not adapter.is_array(actual):
        return f"got a {type(actual).__name__}, expected an array of {adapter.target}"
    got = adapter.download(actual)
    want = adapter.download(expected).wide if adapter.is_array(expected) else np.asarray(expected)
    dtype = parse_dtype(dtype) if dtype else got.dtype
    rules: tuple[Rule, ...]
    with np.errstate(all="ignore"):
        if dtype not in FLOATING or (want.dtype.kind == "c" and got.values.dtype.kind != "c"):
            rules = (rule(want),)
        elif ulps:
            want = want.astype(np.result_type(got.wide, 1.0))
            rules = within(
                want, dtype, ulps, np.abs(want) if scale is None else scale, hard="test"
            )[:1]
        else:
            rules = (rule(array(want, dtype).values, signed=True),)
        outcome = Returned("array", [got], stray_device=adapter.stray_device(actual))
        faults = judge(returns(dtype, want.shape, *rules), outcome, {}).faults
    if not faults:
        return ""
    miss = faults[0].miss
    where = f" at {tuple(map(int, np.unravel_index(miss.position, want.shape)))}" if miss else ""
    return f"{adapter.target}{where}: {faults[0].reason}"
