"""Registers the parts of the plugin that a pytest run has asked for."""

import importlib.util
from pathlib import Path

import pytest

from xcompat.errors import XcompatError
from xcompat.runner.options import Options, items
from xcompat.scorecard.gates import text
from xcompat.scorecard.gates.comparison import suite_gaps
from xcompat.scorecard.model import REVISION
from xcompat.targets import TargetName, parse_target
from xcompat.testing.example_items import ExampleItems
from xcompat.testing.fixture import Fixtures
from xcompat.testing.items import CaseItems
from xcompat.testing.recording import Recording


def _read_baseline(path: Path, targets: list[TargetName], api_version: str) -> text.Baseline:
    baseline = text.read(path)
    for target in targets:
        if gaps := suite_gaps(baseline, str(target), api_version, REVISION):
            raise XcompatError("; ".join(gaps))
    return baseline


def _plugins(config: pytest.Config, names: list[str]) -> list[object]:
    record, known = config.getoption("--xcompat-record"), config.getoption("--xcompat-baseline")
    targets = list(dict.fromkeys(map(parse_target, items(names or ["strict"]))))
    options = Options.parse(
        api_version=config.getoption("--xcompat-api-version"),
        dtypes=config.getoption("--xcompat-dtype"),
        jobs=1,
    )
    baseline = _read_baseline(known, targets, options.api_version) if known else None
    plugins = [Fixtures(targets, options.api_version), CaseItems(targets, options, baseline)]
    plugins.append(ExampleItems(targets, options, baseline))
    if not record:
        return plugins
    if not importlib.util.find_spec("array_api_strict"):
        raise XcompatError("--xcompat-record needs array-api-strict: pip install array-api-strict")
    return [*plugins, Recording(record)]


def configure(config: pytest.Config, names: list[str]) -> None:
    try:
        for plugin in _plugins(config, names):
            config.pluginmanager.register(plugin)
    except XcompatError as error:
        raise pytest.UsageError(f"xcompat: {error}") from error
