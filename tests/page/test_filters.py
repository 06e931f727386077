"""The search box, and the filters of the matrix, the differences and the accuracy table."""

import re

from playwright.sync_api import expect

from .browsing import expect_functions, fact, fault_of, visit
from .cards import (
    CUDA,
    EAGER,
    INDUCTOR,
    JAX,
    TAKE,
)


def test_search_knows_the_usual_spellings(page, url):
    page.goto(url)
    spellings = {
        "take": ["xp.take", "TAKE", "torch.index_select", "xp.take(x, indices)", " take "],
        "sum": ["np.sum", "jnp.sum"],
        "triangular_solve": ["solve_triangular", "scipy.linalg.solve_triangular"],
        "linalg.solve": ["solve", "np.linalg.solve"],
        "linalg.matmul": ["linalg.matmul"],
        "acos": ["arccos"],
        "__floordiv__": ["//", "x // y", "//=", "__ifloordiv__"],
        "__setitem__": ["x[i] = 0"],
        "vector_norm": ["vector norm"],
    }
    for name, queries in spellings.items():
        for query in queries:
            page.get_by_role("searchbox").fill(query)
            assert page.locator("h2").first.inner_text() in (name, f"linalg.{name}"), query


def test_search_finds_dtypes_targets_and_faults(page, url, planted):
    page.goto(url)
    page.keyboard.press("/")
    page.keyboard.type("take u16 pytorch dynamo")
    expect(page.locator("td a")).to_have_text([re.compile("Partly")])
    box = page.get_by_role("searchbox")
    box.fill("no code for uint32")
    expect(page.locator(".fault .title")).to_have_text([fault_of(planted, TAKE).title])
    box.fill("inductor")
    expect(page.locator(".targets tbody a")).to_have_text([INDUCTOR])
    box.fill("float16")
    expect(page.get_by_label(f"float16 on {EAGER}: Yes for 2 functions")).to_be_visible()
    page.get_by_label(f"float16 on {EAGER}: Partly for 1 function").click()
    expect_functions(page, ["remainder"])
    box.fill("float16")
    box.press("Enter")
    expect_functions(page, ["remainder", "take", "triangular_solve"])


def test_a_search_that_finds_nothing_gives_a_hint(page, url):
    visit(page, url, "q=0-d")  # It is no subtraction.
    expect(page.get_by_role("status")).to_contain_text("Nothing matches")
    visit(page, url, "q=np.tkae")
    expect(page.get_by_role("status")).to_contain_text("Nothing matches np.tkae")
    page.get_by_role("link", name="take", exact=True).click()
    expect(page.locator("h2").first).to_have_text("take")


def test_fails_on_one_and_passes_on_another_whatever_the_rest_do(page, url):
    visit(page, url, f"target={INDUCTOR}")
    page.get_by_role("link", name="Fails here, passes in eager mode").click()
    expect(page.get_by_role("status")).to_contain_text("3 functions, 4 checks")
    expect(page.locator("thead a")).to_have_count(2)
    page.get_by_label(JAX).check()
    expect(page.locator("thead a")).to_have_count(3)
    expect(page.get_by_role("status")).to_contain_text("4 checks")
    page.get_by_label("Passes on").select_option("all other columns")
    expect(page.get_by_role("status")).to_contain_text("3 checks")
    page.get_by_label(f"min on {INDUCTOR}").click()
    expect(page.locator("[data-list=results] a")).to_have_text(["min/float32/empty"])


def test_a_status_filter_shows_no_other_status(page, url):
    visit(page, url, "view=matrix&status=wrong&name=min")
    expect_functions(page, ["min"])
    expect(page.locator("td a")).to_have_count(2)
    page.get_by_label(f"min on {INDUCTOR}: 1 result with status wrong").click()
    expect(page.locator("[data-list=results] .badge")).to_have_text(["! wrong"])
    page.get_by_role("link", name="Show all 3").click()
    expect(page.locator("[data-list=results] li")).to_have_count(3)


def test_each_difference_opens_a_result_that_says_the_same(page, url):
    visit(page, url, "view=differences")
    page.get_by_label("Function", exact=True).fill("remainder")
    expect_functions(page, ["remainder", "remainder"])
    cells = page.locator("td a").evaluate_all("all => all.map(a => [a.hash, a.title])")
    statuses = [label.rpartition(" ")[2] for _, label in cells]
    assert statuses == ["pass", "pass", "wrong", "error", "pass", "pass"]
    for (address, _), status in zip(cells, statuses, strict=True):
        visit(page, url, address[1:])
        expect(page.locator(".lead .badge").first).to_contain_text(status)


def test_differences_between_devices_and_dtypes(page, url):
    visit(page, url, "view=differences&status=silent")
    expect(page.locator("tr[data-function=sort]")).to_have_count(0)
    page.get_by_label("Between").select_option("devices")
    expect_functions(page, ["sort", "__add__"])
    page.get_by_label(f"sort/float32/ties on {CUDA}: wrong").click()
    expect(fact(page, "Call")).to_have_text("xp.sort(x)")
    visit(page, url, "view=differences&between=dtypes")
    expect(page.locator("[data-list=gaps] li", has_text="uint32")).to_contain_text("take in uint16")


def test_opening_a_difference_keeps_the_filters(page, url):
    visit(page, url, "view=differences")
    page.get_by_label("Dtype", exact=True).select_option("float16")
    page.locator("td.no a").first.click()
    page.reload()
    page.get_by_role("link", name="‹ Differences").click()  # noqa: RUF001
    expect(page.get_by_label("Dtype", exact=True)).to_have_value("float16")
    expect_functions(page, ["remainder", "remainder"])


def test_accuracy_is_coloured_by_the_verdict_and_covers_all_values(page, url):
    visit(page, url, "view=accuracy")
    expect(page.get_by_label("Legend")).to_contain_text("Within budget")
    expect(page.locator("tr[data-function=__pow__] td.no")).to_have_text("✕1inaccurate")
    passing = page.locator("tr[data-function=sum] td.yes")
    expect(passing.locator(".words")).to_have_text("14,790")
    expect(passing.locator("small")).to_have_text("26")  # (300 * 1 + 100 * 101) / 400
    page.get_by_label("Function", exact=True).fill("**")
    expect_functions(page, ["__pow__"])


def test_the_accuracy_dtype_survives_a_reload(page, url):
    visit(page, url, "view=accuracy")
    page.get_by_label("Dtype", exact=True).select_option("float64")
    page.reload()
    expect(page.get_by_label("Dtype", exact=True)).to_have_value("float64")
    expect(page.locator("td .words")).to_have_text(["3"])
