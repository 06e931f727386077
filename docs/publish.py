"""Publishes a scorecard: ``python docs/publish.py NAME SCORECARD``.

It goes to ``docs/scorecards/NAME.json.gz``. For ``cpu``, the README's table and picture follow.
"""

import gzip
import re
import shutil
import sys
import tempfile
from pathlib import Path

import xcompat
from xcompat.reports import formats
from xcompat.scorecard import files

DOCS = Path(__file__).parent


def update_readme(card: xcompat.Scorecard) -> None:
    # NumPy scores much the same alone. PyTorch and JAX do not, so both forms of each are shown.
    shown = [target for target in card.targets if target.parts.library != "numpy-native"]
    table = "\n".join(formats.score_table(shown))
    readme = DOCS.parent / "README.md"
    marked = r"(?s)(?<=<!-- scores -->\n).*(?=<!-- /scores -->)"
    readme.write_text(re.sub(marked, lambda _: f"{table}\n", readme.read_text("utf-8")), "utf-8")


def take_picture(card: xcompat.Scorecard) -> None:
    from playwright.sync_api import sync_playwright

    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        xcompat.save(card, folder)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 1700})
        page.goto(Path(folder, "index.html").as_uri())
        page.screenshot(path=DOCS / "scorecard.png")


def main(name: str, path: str) -> None:
    card = xcompat.load(path)
    if gaps := [target.name for target in card.targets if target.partial or target.unavailable]:
        sys.exit(f"not published, since these are not whole: {', '.join(gaps)}")
    (DOCS / "scorecards" / f"{name}.json.gz").write_bytes(
        gzip.compress(files.encode(card), mtime=0)
    )
    if name == "cpu":
        update_readme(card)
        take_picture(card)


if __name__ == "__main__":
    main(*sys.argv[1:])
