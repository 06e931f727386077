"""Opens a page and looks into it."""

from playwright.sync_api import expect

import xcompat


def publish(scorecard, folder):
    xcompat.save(scorecard, folder)
    return (folder / "index.html").as_uri()


def visit(page, url, view):
    """Goes to a view, and waits until it is drawn."""
    page.goto(f"{url}#{view}")
    page.evaluate("() => new Promise(requestAnimationFrame)")


def expect_functions(page, names):
    expect(page.locator("tr[data-function] th a")).to_have_text(names)


def fault_of(scorecard, result_id):
    return next(fault for fault in scorecard.faults if result_id in fault.results)


def fact(page, name):
    return page.locator(f"dt:text-is('{name}') + dd")
