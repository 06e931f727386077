"""The ``xp`` fixture, which runs a user's test on each chosen target, in pytest's own process."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

import pytest

from xcompat.adapters import open_adapter
from xcompat.adapters.compilers import Function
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

    @pytest.fixture
    def xp_compile(self, xp_target: "Adapter") -> Callable[[Function], Function]:
        """Compiles a function in the target's mode; in eager mode, gives it back as it is."""
        return xp_target.compile


def current_adapter() -> "Adapter":
    """The adapter of the test that is running."""
    if not _current:
        raise RuntimeError("assert_matches works in a test that takes the xp fixture")
    return _current[-1]
