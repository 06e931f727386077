"""The HTML scorecard, in a real browser."""

import shutil

import pytest
from helpers import card, hostile_card, result
from playwright.sync_api import expect, sync_playwright

import xcompat
from xcompat.paths import shipped
from xcompat.reports.repro.script import script

CHROMIUM = (
    shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on the PATH")
TAKE = "torch:cpu:eager/take/uint16/rank-1"


@pytest.fixture(scope="module")
def published():
    return xcompat.load(shipped("docs/scorecards") / "cpu.json.gz")


@pytest.fixture(scope="module")
def url(published, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    xcompat.save(published, folder)
    return (folder / "index.html").as_uri()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser):
    """A page that may raise no error, and fetch nothing but itself."""
    page, trouble = browser.new_page(), []
    page.on("pageerror", trouble.append)
    page.on(
        "request", lambda request: request.url.startswith("file:") or trouble.append(request.url)
    )
    yield page
    page.close()
    assert not trouble


def test_filter_drill_down_and_copy(page, url, published):
    page.goto(url)
    expect(page.locator("#comparison tbody tr")).to_have_count(len(published.targets))
    page.get_by_role("searchbox").fill("take")
    expect(page.locator("#matrix tbody tr")).to_have_count(2)
    page.get_by_role("button", name="Dtypes of take", exact=True).click()
    page.get_by_label("take uint16 on torch:cpu:eager").click()
    page.get_by_role("link", name="take uint16 rank-1").click()
    assert page.url.endswith(f"result={TAKE}")
    failure = next(r for r in published.results if r.id == TAKE)
    target = next(t for t in published.targets if t.name == failure.target)
    assert page.locator("#reproducer").text_content() == script(failure, target)
    expect(page.locator("dialog").get_by_role("link", name="array_api.take")).to_be_visible()


def test_a_link_opens_its_result_function_or_filter(page, url):
    page.goto(f"{url}#result=torch:cpu:eager/__add__/int8%2Bint16/promotion-rank-0")
    expect(page.locator("dialog")).to_contain_text("dtype is int8, expected int16")
    page.keyboard.press("Escape")
    page.goto(f"{url}#function=trace")
    expect(
        page.get_by_label("trace float16 on numpy:cpu:eager", exact=False).first
    ).to_be_in_viewport()
    page.goto(f"{url}#only=strict:cpu:eager&level=must&dtype=int8")
    expect(page.get_by_label("Level")).to_have_value("must")
    expect(page.locator("#matrix tr[data-function=isin]")).to_be_visible()
    expect(page.locator("#matrix tr[data-function=add]")).to_have_count(0)


def test_differs_hides_what_all_targets_share(page, url):
    page.goto(f"{url}#q=newaxis")
    expect(page.locator("#matrix tbody tr")).to_have_count(1)
    page.get_by_label("Differs between targets").check()
    expect(page.locator("#matrix tbody tr")).to_have_count(0)


def test_the_keyboard_reaches_a_result(page, url):
    page.goto(f"{url}#q=take_along")
    page.locator("#matrix").focus()
    for key in ("Tab", "Enter", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#detail-title")).to_contain_text("take_along_axis")
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_be_hidden()
    expect(page.locator("#matrix .nested").first).to_be_visible()


def test_a_phone_in_the_dark(page, url):
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    page.goto(url)
    assert page.evaluate("() => document.documentElement.scrollWidth") <= 360
    expect(page.locator("body")).to_have_css("background-color", "rgb(18, 22, 27)")


def test_the_figures_come_with_what_they_are_of(page, tmp_path):
    about = {
        "versions": {"torch": "2.0", "array_api_compat": "1.0"},
        "claimed_api_version": "2024.12",
    }
    made = card(
        result(TAKE, "wrong", newer_standard=True),
        result("torch:cpu:eager/fft.fft/complex64/t"),
        result("torch:cpu:eager/sin/float32/t", "unjudged"),
        about=about,
    )
    xcompat.save(made, tmp_path)
    page.goto(f"{(tmp_path / 'index.html').as_uri()}#result={TAKE}")
    row = page.locator("#comparison tbody tr")
    expect(row.locator("td")).to_have_text(
        ["2024.12", "0.0%", "", "0.0%", "-", "100%", "-", "-", "1 of 1"]
    )
    for words in ("torch 2.0 with array-api-compat", "1 result unjudged", "1 failure only under"):
        expect(row).to_contain_text(words)
    expect(page.locator("dialog")).to_contain_text("It would not fail under 2024.12")


def test_hostile_text_stays_text(page, tmp_path):
    xcompat.save(hostile_card(), tmp_path)
    page.goto((tmp_path / "index.html").as_uri())
    page.locator("#causes li a").click()
    expect(page.locator("dialog")).to_contain_text("</script><img")
    expect(page.locator("img")).to_have_count(0)
