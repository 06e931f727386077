"""Registers the parts of the plugin that a pytest run has asked for."""

import importlib.util

import pytest

from xcompat.errors import XcompatError
from xcompat.runner.options import Options, items
from xcompat.scorecard import baseline
from xcompat.targets import parse_target
from xcompat.testing.fixture import Fixtures
from xcompat.testing.items import CaseItems
from xcompat.testing.recording import Recording


def configure(config: pytest.Config, names: list[str]) -> None:
    record, known = config.getoption("--xcompat-record"), config.getoption("--xcompat-baseline")
    try:
        targets = list(dict.fromkeys(map(parse_target, items(names or ["strict"]))))
        options = Options.parse(api_version=config.getoption("--xcompat-api-version"))
        failures = baseline.read(known).known if known else set()
        if record and not importlib.util.find_spec("array_api_strict"):
            raise XcompatError(
                "--xcompat-record needs array-api-strict: pip install array-api-strict"
            )
        plugins = [Fixtures(targets, options.api_version), CaseItems(targets, options, failures)]
        for plugin in (*plugins, *([Recording(record)] if record else [])):
            config.pluginmanager.register(plugin)
    except XcompatError as error:
        raise pytest.UsageError(f"xcompat: {error}") from error
