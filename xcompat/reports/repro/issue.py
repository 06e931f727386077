"""A short bug report around a reproducer, in Markdown, for the project that owns the fault."""

import re
import shlex
from collections import defaultdict
from urllib.parse import quote

from xcompat.reports import formatting
from xcompat.reports.repro.lookup import Subject
from xcompat.scorecard import history
from xcompat.scorecard.faults import wording
from xcompat.scorecard.faults.rules import rule
from xcompat.scorecard.findings import verb, workaround
from xcompat.scorecard.model import Result, Scorecard
from xcompat.standard.names import link

#: A script with more lines has its lists of numbers put on one line each.
_TIDY_LINES = 34
#: A script that still has more lines, or more characters, is left for the reader to attach.
_MOST_LINES, _MOST_CHARACTERS = 44, 12_000
_NAMED = 12


def expectation(result: Result) -> str:
    example = result.example
    if result.status == "missing":
        return "it exists"
    if example is None or example.check == "runs":
        return "the call returns a result"
    allowed = " or ".join(example.expected)
    is_inexact = example.tolerance and "nan" not in allowed and "inf" not in allowed
    margin = f", within {example.tolerance:.2g}" if is_inexact else ""
    return {
        "raises": f"the call raises {allowed}",
        "unchanged": "the input is left as it was",
        "fresh": "the result shares memory with no other array",
        "state": "global state is left as it was",
        "value": f"{allowed}{margin}",
        "equals": allowed,
    }.get(example.check, f"{example.check} {allowed}")


def _title(subject: Subject) -> str:
    result, fault, name = subject.result, subject.fault, subject.target.parts
    owner = fault.owner if fault else name.library
    where = "".join(
        f" {word} {part}"
        for word, part in (("on", name.device), ("under", name.mode))
        if part not in ("cpu", "eager") and part not in owner
    )
    if fault and subject.is_fault:
        return f"{owner}: {fault.title}{where}"
    dtypes = f" for {' with '.join(result.dtypes)}" if result.dtypes else ""
    return f"{owner}: {result.function}{dtypes}{where}: {result.cause}"


def _sides(results: dict[str, Result]) -> str:
    places: dict[str, list[str]] = defaultdict(list)
    for place, result in results.items():
        if result.status != "skipped":
            places[verb(result)].append(place)
    if sum(map(len, places.values())) < 2:
        return ""
    return "; ".join(f"{does} for {formatting.some(at, _NAMED)}" for does, at in places.items())


def _elsewhere(card: Scorecard, result: Result) -> dict[str, str]:
    """How the same check goes in other dtypes and on other targets."""
    same = [r for r in card.results if r.function == result.function and r.topic == result.topic]
    if not any(r.id == result.id and r.failed for r in same):  # It is of an earlier version.
        return {}
    by_dtype = {"+".join(r.dtypes): r for r in same if r.target == result.target and r.dtypes}
    by_target = {formatting.short(r.target): r for r in same if r.dtypes == result.dtypes}
    return {"This check by dtype": _sides(by_dtype), "By target": _sides(by_target)}


def _about_fault(card: Scorecard, subject: Subject) -> dict[str, str]:
    fault = subject.fault
    if fault is None:
        return {}
    lives = history.fault_histories(card, fault.target) if card.history else []
    life = next((life for life in lives if life.fault.id == fault.id), None)
    functions = sorted(fault.functions, key=lambda name: name.startswith("_"))
    trigger = fault.trigger
    if not subject.is_fault:  # One function of the fault may need more than the others.
        own = (t for t in fault.triggers if subject.name in t.results)
        trigger = next((wording.conditions(t.conditions, t.unless) for t in own), "") or trigger
    return {
        "Part of": "" if subject.is_fault else fault.title,
        "Trigger": trigger,
        "Functions": formatting.some(functions, _NAMED) if len(functions) > 1 else "",
        "New in": life.brought if life else "",
        "Fixed in": life.fixed if life else "",
    }


def _rule(card: Scorecard, subject: Subject) -> str:
    result, fault = subject.result, subject.fault
    words = rule(result.function, result.level, result.section, result.example)
    page = link(result.function, result.section, card.suite.api_version)
    if result.level == "extra":
        page = None
    if fault and fault.rule and (subject.is_fault or card.suite.check):
        words = fault.rule
        # A scorecard may come from anyone, so only links into the standard are made live.
        page = fault.link if fault.link.startswith("https://data-apis.org/") else None
    cited = f" See <{quote(page, safe=':/#')}>." if page else ""
    return formatting.markdown(words) + cited


def _reproducer(subject: Subject, trusted: bool) -> str:
    text = subject.script(trusted=trusted)
    if text.count("\n") > _TIDY_LINES:
        text = re.sub(r"(?m)^values = .*(\n    .*)*(\nvalues\[.*)*", _on_one_line, text)
    if text.count("\n") <= _MOST_LINES and len(text) <= _MOST_CHARACTERS:
        return formatting.fenced(text, "python")
    command = f"xcompat repro SCORECARD {shlex.quote(formatting.printable(subject.name))}"
    return "The reproducer is too long to quote. Attach the output of:\n\n" + formatting.fenced(
        command, "sh"
    )


def _on_one_line(statements: re.Match[str]) -> str:
    return statements[0].replace("\n    ", " ").replace("\n", "; ")


def _items(facts: dict[str, str]) -> list[str]:
    return [f"- **{label}:** {formatting.markdown(text)}" for label, text in facts.items() if text]


def issue(card: Scorecard, subject: Subject, *, trusted: bool = False) -> str:
    """The report for a fault, or for one result and the fault that it is part of."""
    result, target = subject.result, subject.target
    reproducer = _reproducer(subject, trusted)
    summary = {"Observed": result.reason, "Expected": expectation(result)}
    context = {
        **_elsewhere(card, result),
        "Workaround": workaround(result),
        "Versions": "; ".join(
            filter(None, (formatting.versions(target), formatting.hardware(target)))
        ),
        "Found by": formatting.suite(card),
    }
    blocks = [
        f"# {formatting.markdown(_title(subject))}",
        _rule(card, subject),
        "\n".join(_items(summary | _about_fault(card, subject))),
        reproducer,
        "\n".join(_items(context)),
    ]
    return "\n\n".join(blocks) + "\n"
