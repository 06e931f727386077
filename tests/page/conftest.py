"""One browser and one page of planted faults, for all the tests of this folder."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from .browsing import publish
from .cards import planted_card


@pytest.fixture(scope="package")
def planted():
    return planted_card()


@pytest.fixture(scope="package")
def url(planted, tmp_path_factory):
    return publish(planted, tmp_path_factory.mktemp("site"))


@pytest.fixture(scope="package")
def tab():
    """One tab for all the tests, since each new one costs a process."""
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    if not (chromium := next(found, None)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser.new_context(permissions=["clipboard-read", "clipboard-write"]).new_page()


@pytest.fixture
def page(tab):
    """A page that may raise no error, and fetch nothing but itself."""
    trouble = []
    listeners = {
        "pageerror": lambda error: trouble.append(error),
        "request": lambda request: request.url.startswith("file:") or trouble.append(request.url),
    }
    tab.goto("about:blank")
    tab.set_viewport_size({"width": 1280, "height": 720})
    tab.emulate_media(color_scheme="light")
    for event, listener in listeners.items():
        tab.on(event, listener)
    yield tab
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not trouble
