"""The overview, and the views of a target, a fault, a result and a function."""

import re
from pathlib import Path

from helpers import card, result
from msgspec.structs import replace
from playwright.sync_api import expect

from xcompat.scorecard.model import Target

from .browsing import fact, fault_of, publish, visit
from .cards import (
    ADD,
    DYNAMO,
    EAGER,
    INDUCTOR,
    JAX,
    NUMPY,
    TAKE,
)

STANDARD = "https://data-apis.org/array-api/2025.12"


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
