"""Every result as JUnit XML and as CSV.

A target has tens of thousands of results, so each file comes a target at a time, and a text that
recurs is escaped once.
"""

import string
from collections import Counter
from collections.abc import Iterator
from functools import cache

from xcompat.reports import formatting
from xcompat.reports.analysis import Analysis
from xcompat.scorecard.model import Accuracy

CSV_COLUMNS = (
    "id,target,function,dtypes,topic,level,status,cause,reason,"
    "max_ulp,mean_ulp,ulp_coverage,worst_input"
)
_JUNIT_TAGS = {"skipped": "skipped", "crash": "error", "timeout": "error"}
#: What ids are made of. Neither format has to escape these.
_PLAIN = f"{string.ascii_letters}{string.digits}_.:/+-".encode()


def _are_plain(texts: list[str]) -> bool:
    return not "".join(texts).encode().translate(None, _PLAIN)


def junit(analysis: Analysis) -> Iterator[str]:
    yield f'<?xml version="1.0" encoding="UTF-8"?>\n<!-- {formatting.MARK} -->\n<testsuites>\n'
    xml = cache(formatting.xml)
    for target, results in analysis.results.items():
        if not results:
            continue
        name, keys = xml(target), analysis.keys[target]
        cases, tags = [], Counter[str]()
        for r, key in zip(results, keys if _are_plain(keys) else map(xml, keys), strict=True):
            end = "/>"
            if r.status != "pass":
                tag = _JUNIT_TAGS.get(r.status, "failure")
                tags[tag] += 1
                end = f'><{tag} message="{r.level}, {r.status}: {xml(r.reason)}"/></testcase>'
            cases.append(f'<testcase classname="{name}.{xml(r.function)}" name="{key}"{end}\n')
        yield (
            f'<testsuite name="{name}" tests="{len(results)}" failures="{tags["failure"]}" '
            f'errors="{tags["error"]}" skipped="{tags["skipped"]}">\n'
        )
        yield "".join(cases)
        yield "</testsuite>\n"
    yield "</testsuites>\n"


def _cell(text: str) -> str:
    """A CSV cell that a spreadsheet will not take for a formula."""
    text = formatting.printable(text)
    if text.lstrip().startswith(("=", "+", "-", "@")):
        text = f"'{text}"
    if '"' in text or "," in text:
        return '"' + text.replace('"', '""') + '"'
    return text


def _accuracy(a: Accuracy) -> str:
    return f"{a.max_ulp},{a.mean_ulp},{a.coverage},{_cell(a.worst_input)}"


def csv(analysis: Analysis) -> Iterator[str]:
    yield f"{CSV_COLUMNS}\r\n"
    cell = cache(_cell)
    for target, results in analysis.results.items():
        name, ids = cell(target), [result.id for result in results]
        # "+" and "-", with which a formula may start, come before the digits and letters.
        if not (_are_plain(ids) and min(ids, default="") >= "0"):
            ids = list(map(_cell, ids))
        rows = [
            f"{id_},{name},{cell(r.function)},{cell('+'.join(r.dtypes))},"
            f"{cell(r.id.rpartition('/')[2])},{r.level},{r.status},"
            f"{r.cause and cell(r.cause)},{r.reason and cell(r.reason)},"
            f"{_accuracy(r.accuracy) if r.accuracy else ',,,'}\r\n"
            for id_, r in zip(ids, results, strict=True)
        ]
        yield "".join(rows)
