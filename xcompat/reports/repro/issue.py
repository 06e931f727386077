"""A bug report around a reproducer, in Markdown."""

from collections import defaultdict
from urllib.parse import quote

from xcompat.reports import formatting, terminal
from xcompat.reports.repro.script import script
from xcompat.scorecard.causes import workaround
from xcompat.scorecard.findings import VERBS
from xcompat.scorecard.model import Result, Scorecard, Target
from xcompat.standard.names import link

_AUTHORITY = {
    "must": "The Array API standard requires this",
    "should": "The Array API standard recommends this",
    "extra": "The Array API standard does not cover this",
}


def expectation(result: Result) -> str:
    example = result.example
    if example is None or example.check == "runs":
        return "the call returns a result"
    allowed = " or ".join(example.expected)
    margin = f", within {example.tolerance:.2g}" if example.tolerance else ""
    return {
        "raises": f"the call raises {allowed}",
        "unchanged": "the input is left as it was",
        "fresh": "the result shares memory with no other array",
        "state": "global state is left as it was",
        "value": f"{allowed}{margin}",
        "equals": allowed,
    }.get(example.check, f"{example.check} {allowed}")


def _sides(results: dict[str, Result]) -> str:
    places: dict[str, list[str]] = defaultdict(list)
    for place, result in results.items():
        if result.status != "skipped":
            places[VERBS[result.status]].append(place)
    return "; ".join(f"{verb} for {', '.join(at)}" for verb, at in places.items())


def issue(card: Scorecard, result: Result, target: Target, *, trusted: bool = False) -> str:
    same = [r for r in card.results if r.function == result.function and r.topic == result.topic]
    by_dtype = {"+".join(r.dtypes): r for r in same if r.target == result.target and r.dtypes}
    by_target = {terminal.short(r.target): r for r in same if r.dtypes == result.dtypes}
    name = target.parts
    where = "".join(
        f" {word} {part}"
        for word, part in (("on", name.device), ("under", name.mode))
        if part not in ("cpu", "eager")
    )
    dtypes = f" for {' with '.join(result.dtypes)}" if result.dtypes else ""
    page = link(result.function, result.section, card.suite.api_version)
    cited = f": <{quote(page, safe=':/')}>" if page and result.level != "extra" else "."
    sections = {
        "Reproducer": formatting.fenced(script(result, target, trusted=trusted), "python"),
        "Observed": formatting.fenced(formatting.printable(result.reason)),
        "Expected": formatting.fenced(formatting.printable(expectation(result)))
        + f"\n\n{_AUTHORITY[result.level]}{cited}",
        "Where else": "\n".join(
            f"- {label}: {formatting.markdown(text)}"
            for label, text in (
                ("Dtypes", _sides(by_dtype)),
                ("Libraries, devices and modes", _sides(by_target)),
                ("Workaround", workaround(result)),
            )
            if text
        ),
        "Versions": "\n".join(
            f"- {formatting.markdown(text)}"
            for text in (
                formatting.versions(target),
                formatting.hardware(target),
                formatting.suite(card),
            )
        ),
    }
    title = formatting.markdown(f"{name.library}: {result.function}{dtypes}{where}: {result.cause}")
    return (
        "\n\n".join([f"# {title}", *(f"## {head}\n\n{body}" for head, body in sections.items())])
        + "\n"
    )
