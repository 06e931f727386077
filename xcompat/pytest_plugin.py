"""The pytest entry point. It only adds options; the rest is loaded when one of them is used."""

from pathlib import Path

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("xcompat", "Array API conformance (xcompat)")
    group.addoption(
        "--xcompat",
        action="append",
        metavar="TARGET",
        help="run examples, case files and tests that take xp on this target; repeatable",
    )
    group.addoption(
        "--xcompat-baseline", type=Path, metavar="FILE", help="known failures, as strict xfails"
    )
    group.addoption(
        "--xcompat-dtype",
        action="append",
        metavar="NAME",
        help="run examples in this dtype; repeatable",
    )
    group.addoption("--xcompat-api-version", metavar="YYYY.MM", help="default: the newest")
    group.addoption(
        "--xcompat-record",
        type=Path,
        metavar="FILE",
        help="record what the tests call on array-api-strict, for `xcompat advise FILE` (.json)",
    )
    parser.addini("xcompat_targets", "targets to use when --xcompat is not given", type="args")


def pytest_configure(config: pytest.Config) -> None:
    targets = config.getoption("--xcompat") or config.getini("xcompat_targets")
    if targets or config.getoption("--xcompat-record"):
        from xcompat.testing.setup import configure

        configure(config, targets)
