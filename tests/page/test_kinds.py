"""The pages of other scorecards: with history, of a search or a check, released, and hostile."""

import re
from pathlib import Path

from helpers import HOSTILE, card, hostile_card, result
from playwright.sync_api import expect

import xcompat
from xcompat.scorecard import history

from .browsing import fact, publish, visit
from .cards import (
    EAGER,
    JAX,
    NUMPY,
    check_card,
    raising,
    search_card,
    wrong,
)


def test_history_shows_which_version_brought_or_fixed_a_fault(page, tmp_path):
    def version(number, **failing):
        results = [
            result(f"{EAGER}/{name}/float32/t", **failing.get(name, {}))
            for name in ("take", "max", "sum", "sin")
        ]
        return card(*results, version=number)

    error, silent = raising("xp.take(x, x)", "float32"), wrong("xp.max(x)")
    old, new = version("1.9", take=error), version("1.11", max=silent)
    combined = history.combine([new, old, version("1.10", take=error, max=silent)])
    visit(page, publish(combined, tmp_path), "view=history")
    expect(page.get_by_label("Score by version").locator(".value")).to_have_text(
        ["75.0%", "50.0%", "75.0%"]
    )
    expect(page.locator("h3:has-text('Fixed in 1.11') + ul")).to_contain_text(old.faults[0].title)
    page.locator("h3:has-text('Brought by 1.10') + ul a").click()
    expect(page.locator("h1")).to_have_text(new.faults[0].title)
    expect(fact(page, "Versions")).to_contain_text("Brought by 1.10")


def test_history_shows_a_fault_that_was_fixed_in_part(page, tmp_path):
    def version(number, outcome):
        failing = (
            result(f"{EAGER}/abs/uint16/t", "error"),
            result(f"{EAGER}/sort/uint16/t", outcome),
        )
        passing = (result(f"{EAGER}/{name}/int8/t") for name in ("abs", "sort"))
        return card(*failing, *passing, version=number)

    combined = history.combine([version("1.0", "error"), version("2.0", "pass")])
    visit(page, publish(combined, tmp_path), "view=history")
    expect(page.locator("h3:has-text('Fixed in part by 2.0') + ul")).to_contain_text("In sort")


def test_a_search_has_faults_and_no_score(page, tmp_path):
    page.goto(publish(search_card(), tmp_path))
    expect(page.locator(".targets td")).to_have_text(["1,234", "1", "1"])
    expect(page.locator("main")).not_to_contain_text("%")
    page.get_by_role("searchbox").fill("np.amax")
    page.get_by_role("link", name="max is wrong").click()
    expect(page.locator("#reproducer")).to_contain_text("torch.compile")


def test_a_check_is_a_table_of_function_dtype_and_target(page, tmp_path):
    page.goto(publish(check_card(), tmp_path))
    expect(page.get_by_label(f"clip, float64, on {NUMPY}: Yes")).to_be_visible()
    note = page.locator("[data-list=notes] li")
    for words in ("mine.py:7", "Use xp.where.", "jax (eager, jit)"):
        expect(note).to_contain_text(words)
    page.get_by_label(f"clip, float32, on {JAX}: No").click()
    page.get_by_role("link", name="clip/float32/example-1").click()
    expect(fact(page, "Fault")).to_have_text("assignment")
    expect(page.locator("main")).not_to_contain_text("standard")


def follow_links(page, url, depth):
    """Draws each view that is within so many clicks of the overview, and yields its text."""
    seen, addresses = set(), ["#"]
    for _ in range(depth + 1):
        addresses, earlier = [], addresses
        for address in earlier:
            visit(page, url, address[1:])
            yield page.locator("main").text_content()
            links = page.locator("a[href^='#']").evaluate_all("all => all.map(a => a.hash)")
            for link in filter(None, links):
                if (kind := tuple(re.findall(r"view=\w+|\w+=", link))[-1:]) not in seen:
                    seen.add(kind)
                    addresses.append(link)


def test_a_released_scorecard_opens(page, tmp_path):
    released = xcompat.load(Path(__file__).parents[1] / "released" / "scorecard.json.gz")
    texts = list(follow_links(page, publish(released, tmp_path), 3))
    assert any("# A reproducer from xcompat" in text for text in texts)
    assert not any(re.search(r"undefined|NaN%|\[object|No such", text) for text in texts)


def test_hostile_text_stays_text(page, tmp_path):
    made = hostile_card()
    made.faults[0].link = "javascript:alert(1)"
    made.faults[0].title = made.faults[0].owner = made.faults[0].rule = HOSTILE
    showing = 0
    for text in follow_links(page, publish(made, tmp_path), 3):
        showing += "</script><img" in text
        assert page.locator("img, a[href^=javascript]").count() == 0
    assert showing >= 6
