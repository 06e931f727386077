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
from xcompat.reports.page.details import details
from xcompat.reports.page.results import Grid, results
from xcompat.reports.page.summary import summary
from xcompat.scorecard.model import Scorecard

_HERE = Path(__file__).parent
_SHARED = ("dom.js", "address.js", "data.js", "widgets.js", "tables.js", "spelling.js")


def _script() -> str:
    views = sorted(_HERE.glob("views/*.js"))
    paths = [*(_HERE / name for name in _SHARED), *views, _HERE / "main.js"]
    return "\n".join(path.read_text("utf-8") for path in paths)


def _json(data: object) -> str:
    # With no "<" in it, the data cannot end its element.
    return msgspec.json.encode(data).decode().replace("<", "\\u003c")


def render(card: Scorecard) -> str:
    script, grid = _script(), Grid(card)
    parts = {
        "mark": formatting.MARK,
        "style": (_HERE / "style.css").read_text("utf-8"),
        "script": script,
        "hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "summary": _json(summary(card, grid)),
        "results": _json(results(card, grid)),
        "details": _json(details(card, grid)),
    }
    template = (_HERE / "index.html").read_text("utf-8")
    return re.sub(r"\{\{(\w+)\}\}", lambda match: parts[match[1]], template)
