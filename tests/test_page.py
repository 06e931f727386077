"""The HTML scorecard, in a real browser. The scorecards are built here, with planted faults."""

import os
import re
import shutil
from pathlib import Path

import pytest
from helpers import HOSTILE, card, hostile_card, result
from msgspec.structs import replace
from page_cards import (
    ADD,
    CUDA,
    DYNAMO,
    EAGER,
    INDUCTOR,
    JAX,
    NUMPY,
    TAKE,
    TARGETS,
    check_card,
    planted_card,
    raising,
    search_card,
    wrong,
)
from playwright.sync_api import expect, sync_playwright

import xcompat
from xcompat.scorecard import history
from xcompat.scorecard.model import Target

STANDARD = "https://data-apis.org/array-api/2025.12"
PHONE = {"width": 360, "height": 700}
VIEWS = [
    "",
    *(f"view={name}" for name in ("faults", "matrix", "differences", "accuracy", "method")),
    *("q=take", "q=float16", "q=torch", "function=take", f"target={EAGER}", f"result={TAKE}"),
    f"results=take&on={EAGER}",
]


@pytest.fixture(scope="module")
def planted():
    return planted_card()


def publish(scorecard, folder):
    xcompat.save(scorecard, folder)
    return (folder / "index.html").as_uri()


@pytest.fixture(scope="module")
def url(planted, tmp_path_factory):
    return publish(planted, tmp_path_factory.mktemp("site"))


@pytest.fixture(scope="module")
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


def test_the_overview_says_what_each_target_is_and_leads_to_it(page, url, planted):
    page.goto(url)
    expect(page.locator(".lead")).to_contain_text("Measured on 2027-01-01")
    row = page.locator(".targets tr", has_text=INDUCTOR)
    expect(row).to_contain_text("lib 2.0 with array-api-compat, on the CPU, compiled by torch")
    faults = [fault for fault in planted.faults if fault.target == INDUCTOR]
    score, count, silent = row.locator("td").all_inner_texts()[:3]
    assert (int(count), int(silent)) == (len(faults), sum(fault.silent for fault in faults))
    assert re.fullmatch(r"99\.\d%", score.strip())
    row.get_by_role("link").click()
    expect(page.locator("h1")).to_have_text(INDUCTOR)
    expect(page.locator("#citation")).to_contain_text(f"scored {score.strip()}")


def test_the_first_bug_reports_are_answered_by_the_results(page, url):
    page.goto(url)
    row = page.locator(".origin", has_text="take in uint16")
    expect(row.locator(".no b")).to_have_text(["eager", "dynamo"])
    row.get_by_role("link", name="inductor").click()
    expect(page.locator(".lead")).to_contain_text(f"pass must on {INDUCTOR}")


def test_the_method_and_the_data_are_linked(page, url):
    page.goto(url)
    page.get_by_role("link", name="Method and data").click()
    expect(page.locator("main")).to_contain_text("averaged over functions")
    files = page.locator("a[href^=scorecard]").evaluate_all("all => all.map(a => a.pathname)")
    assert {"scorecard.json", "scorecard.csv"} <= {Path(file).name for file in files}
    assert all(Path(file).is_file() for file in files)


def test_a_wrong_value_comes_before_loud_faults_that_cost_more(page, url, planted):
    silent = fault_of(planted, ADD)
    visit(page, url, f"target={EAGER}")
    first = page.locator(".fault").first
    for words in (silent.title, silent.reason, silent.id):
        expect(first).to_contain_text(words)
    gains = page.locator("[data-list=to-do] .gain:has-text('points') b").all_inner_texts()
    assert len(set(gains)) > 1
    assert list(map(float, gains)) == sorted(map(float, gains), reverse=True)


def test_a_fault_has_a_page_with_its_own_example(page, planted, tmp_path, cli):
    fault = replace(fault_of(planted, TAKE), trigger="a Tuesday", owner="someone", points=0.25)
    fault.example = replace(fault.example, source="xp.take(x, x, axis=0)")
    faults = [fault if other.id == fault.id else other for other in planted.faults]
    visit(page, publish(replace(planted, faults=faults), tmp_path), f"fault={fault.id}")
    expect(page.locator("h1")).to_have_text(fault.title)
    told = {"Trigger": "a Tuesday", "Owner": "someone", "Rule": fault.rule, "A fix gains": "+0.25"}
    for name, words in (told | {"Call": "axis=0"}).items():
        expect(fact(page, name)).to_contain_text(words)
    expect(page.locator("[data-list=results] li")).to_have_count(len(fault.results))
    expect(page.locator(".elsewhere", has_text=DYNAMO)).to_contain_text("fail")
    expect(page.locator(".elsewhere", has_text=INDUCTOR)).not_to_contain_text("fail")
    page.get_by_role("button", name="Copy", exact=True).click()
    assert (
        page.evaluate("() => navigator.clipboard.readText()") == cli("repro", ".", fault.id).stdout
    )


def test_an_error_shows_its_call_and_what_the_standard_requires(page, url):
    visit(page, url, f"result={TAKE}")
    expect(fact(page, "Call")).to_have_text("xp.take(x, x)")
    expect(fact(page, "Input")).to_contain_text("uint16")
    expect(fact(page, "What happens")).to_have_text("TypeError: no code for uint16")
    expect(fact(page, "Rule")).to_contain_text("take must")
    expect(page.locator("#reproducer")).to_contain_text("result = xp.take(x, x)")
    page.get_by_role("link", name=INDUCTOR).click()
    expect(page.locator(".lead")).to_contain_text("pass")
    expect(fact(page, "Rule")).to_contain_text("take must")


def test_links_to_the_standard(page, url, planted):
    pages = {
        f"result={TAKE}": "API_specification/generated/array_api.take",
        f"result={ADD}": "API_specification/type_promotion",
        f"fault={fault_of(planted, ADD).id}": "API_specification/type_promotion",
        "function=linalg.solve": "extensions/generated/array_api.linalg.solve",
        "function=__add__": "API_specification/generated/array_api.array.__add__",
    }
    link = page.get_by_role("link", name="Read it in the standard")
    for view, path in pages.items():
        visit(page, url, view)
        expect(link).to_have_attribute("href", f"{STANDARD}/{path}.html")
    visit(page, url, "function=triangular_solve")
    expect(page.locator(".lead")).to_have_text("Outside the standard")


def test_yes_partly_or_no_for_a_function_and_dtype(page, url, planted):
    visit(page, url, "function=take")
    for dtype, target, answer in [
        ("int8", EAGER, "Yes"),
        ("uint16", EAGER, "Partly"),
        ("uint32", EAGER, "No"),
        ("float16", NUMPY, "Not offered"),
    ]:
        expect(page.get_by_label(f"take, {dtype}, on {target}: {answer}")).to_be_visible()
        expect(page.get_by_label("Legend")).to_contain_text(answer)
    cell = page.get_by_label(f"take, uint16, on {EAGER}")
    note = page.locator("[data-list=notes] li").nth(int(cell.locator("small").inner_text()) - 1)
    expect(note).to_contain_text(fault_of(planted, TAKE).title)
    cell.click()
    expect(page.locator("[data-list=results] .badge")).to_have_text(["✕ error", "✓ pass"])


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


def test_the_figures_come_with_what_they_are_of(page, tmp_path):
    made = card(
        result(TAKE, "wrong", newer_standard=True),
        result(f"{EAGER}/sin/float32/t", "unjudged"),
        about={"claimed_api_version": "2024.12"},
        problems=["a case is broken"],
    )
    made.targets.append(Target(JAX, {}, unavailable="jax is not installed"))
    url = publish(made, tmp_path)
    page.goto(url)
    notes = ("1 result unjudged", "1 failure only under", "jax is not installed", "case is broken")
    for words in notes:
        expect(page.locator("main")).to_contain_text(words)
    for view in (f"result={TAKE}", f"fault={made.faults[0].id}"):
        visit(page, url, view)
        expect(fact(page, "Newer standard")).to_contain_text("It would not fail under 2024.12")
    visit(page, url, "function=sin")
    expect(page.get_by_label(f"sin, float32, on {EAGER}: Not judged")).to_be_visible()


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
    released = xcompat.load(Path(__file__).parent / "released" / "scorecard.json.gz")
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
