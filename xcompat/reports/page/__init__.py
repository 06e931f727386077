"""The HTML scorecard: one file, with its data, style and script inside.

The data is in three parts, and the browser parses each only when a view needs it: the summary
(targets and faults), the results (a status for each), and the details (reasons and reproducers).
"""

import base64
import hashlib
import re
from pathlib import Path

import msgspec

from xcompat.reports import formatting
from xcompat.reports.analysis import Analysis
from xcompat.reports.page.details import details
from xcompat.reports.page.results import Grid, results
from xcompat.reports.page.summary import summary

_HERE = Path(__file__).parent
_SHARED = ("dom.js", "address.js", "data.js", "widgets.js", "tables.js", "spelling.js")


def _script() -> str:
    views = sorted(_HERE.glob("views/*.js"))
    paths = [*(_HERE / name for name in _SHARED), *views, _HERE / "main.js"]
    return "\n".join(path.read_text("utf-8") for path in paths)


def _json(data: object) -> bytes:
    # With no "<" in it, the data cannot end its element.
    return msgspec.json.encode(data).replace(b"<", b"\\u003c")


def render(analysis: Analysis) -> bytes:
    script, grid = _script().encode(), Grid(analysis)
    parts = {
        b"mark": formatting.MARK.encode(),
        b"style": (_HERE / "style.css").read_text("utf-8").encode(),
        b"script": script,
        b"hash": base64.b64encode(hashlib.sha256(script).digest()),
        b"summary": _json(summary(analysis, grid)),
        b"results": _json(results(analysis.card, grid)),
        b"details": _json(details(analysis.card, grid)),
    }
    template = (_HERE / "index.html").read_text("utf-8").encode()
    return re.sub(rb"\{\{(\w+)\}\}", lambda match: parts[match[1]], template)
