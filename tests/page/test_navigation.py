"""Links, the back button, the keyboard and a small screen."""

import re

from playwright.sync_api import expect

from .browsing import fact, visit
from .cards import (
    ADD,
    EAGER,
    JAX,
    TAKE,
    TARGETS,
)

PHONE = {"width": 360, "height": 700}
VIEWS = [
    "",
    *(f"view={name}" for name in ("faults", "matrix", "differences", "accuracy", "method")),
    *("q=take", "q=float16", "q=torch", "function=take", f"target={EAGER}", f"result={TAKE}"),
    f"results=take&on={EAGER}",
]


def test_back_keeps_the_place(page, url):
    visit(page, url, "view=matrix&level=must")
    cell = page.get_by_label(f"unstack on {JAX}")
    cell.scroll_into_view_if_needed()
    place = page.evaluate("() => scrollY")
    cell.click()
    expect(page.locator("h1")).to_have_text(f"unstack on {JAX}")
    page.go_back()
    expect(cell).to_be_focused()
    assert page.evaluate("() => scrollY") == place > 1000
    expect(page.get_by_label("Level")).to_have_value("must")

    visit(page, url, f"target={EAGER}")
    page.get_by_role("button", name="Show more").click()
    page.locator(".fault .title").last.click()
    page.go_back()
    expect(page.locator(".fault .title").last).to_be_in_viewport()


def test_a_link_with_a_plus_is_found_and_copied(page, url):
    for written in (ADD, ADD.replace("+", "%2B")):
        visit(page, url, f"result={written}")
        expect(fact(page, "Call")).to_have_text("x + x")
    page.get_by_role("button", name="Copy link").click()
    assert page.evaluate("() => navigator.clipboard.readText()") == page.url


def test_a_bad_link_says_so(page, url):
    for view in ("result=a/b/c/%", "fault=x", "target=x", "function=constructor", "results=take"):
        visit(page, url, view)
        expect(page.locator("h1")).to_contain_text("No such")
    visit(page, url, "view=matrix&fails=gone:cpu:eager")
    page.get_by_role("link", name="Clear the filters").click()
    expect(page.locator("tr[data-function=take]")).to_be_visible()


def test_the_matrix_is_one_tab_stop_and_focus_stays_in_sight(page, url):
    visit(page, url, "view=matrix")
    assert page.locator("table a:not([tabindex='-1'])").count() == 1
    page.get_by_text("Choose columns").focus()
    focused = page.locator(":focus")
    for key in ("Tab", "ArrowRight", "ArrowRight", "ArrowDown"):
        page.keyboard.press(key)
    expect(focused).to_have_attribute("title", re.compile(f"asarray on {EAGER}"))
    for key in ["PageDown"] * 4 + ["PageUp"] * 2 + ["ArrowUp"] * 3:
        page.keyboard.press(key)
        header, box = page.locator("thead").bounding_box(), focused.bounding_box()
        assert header["y"] + header["height"] <= box["y"] <= 721 - box["height"]
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_be_focused()


def test_every_view_fits_a_phone_with_all_targets_in_sight(page, url, planted):
    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme="dark")
    for view in [*VIEWS, f"fault={planted.faults[0].id}", "view=matrix"]:
        visit(page, url, view)
        assert page.evaluate("() => document.documentElement.scrollWidth") <= PHONE["width"], view
    cells = page.locator("tr[data-function=take] td")
    cells.first.scroll_into_view_if_needed()
    for at in range(len(TARGETS)):
        expect(cells.nth(at)).to_be_in_viewport(ratio=0.9)
    expect(page.locator("body")).to_have_css("background-color", "rgb(18, 22, 29)")
