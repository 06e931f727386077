"""Publishes a scorecard: ``python docs/publish.py NAME SCORECARD...``.

Several are merged as by ``xcompat report``, so earlier versions of a library become its history.
It goes to ``docs/scorecards/NAME.json.gz``, with an extract for advice beside it. For ``cpu``, the
README's tables and picture follow.
"""

import gzip
import shutil
import sys
import tempfile
from pathlib import Path

import xcompat
from xcompat.reports import formats, formatting, origins
from xcompat.reports.tables import markdown_table
from xcompat.scorecard import files, history
from xcompat.usage import published

DOCS = Path(__file__).parent


def summary(card: xcompat.Scorecard) -> list[str]:
    """The scores that fit on the README's first screen."""
    rows = [["Library", "Score", "Faults", "Silently wrong"]]
    for target in card.targets:
        if not target.parts.native and target.parts.mode in ("eager", "inductor", "jit"):
            counts = formatting.fault_counts(target, card.faults)
            rows.append(
                [formatting.short(target.name), formatting.percent(target, "must"), *counts]
            )
    return markdown_table(rows, right=range(1, 4))


def update_readme(card: xcompat.Scorecard) -> None:
    # NumPy scores much the same alone. PyTorch and JAX do not, so both forms of each are shown.
    shown = [target for target in card.targets if target.parts.library != "numpy-native"]
    tables = {
        "summary": summary(card),
        "scores": formats.score_table(shown, card.faults),
        "origins": origins.markdown(card),
    }
    readme = DOCS.parent / "README.md"
    text = readme.read_text("utf-8")
    for name, lines in tables.items():
        start, end = f"<!-- {name} -->", f"<!-- /{name} -->"
        if start not in text or end not in text:
            sys.exit(f"README.md lacks the lines {start} and {end}")
        text = "\n".join([text.partition(start)[0] + start, *lines, end + text.partition(end)[2]])
    readme.write_text(text, "utf-8")


def take_picture(card: xcompat.Scorecard) -> None:
    from playwright.sync_api import sync_playwright

    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        xcompat.save(card, folder)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.goto(Path(folder, "index.html").as_uri())
        # The picture ends below the third fault.
        box = page.locator(".fault").nth(2).bounding_box()
        clip = {"x": 0, "y": 0, "width": 1280, "height": box["y"] + box["height"]}
        page.screenshot(path=DOCS / "scorecard.png", full_page=True, clip=clip)


def main(name: str, *paths: str) -> None:
    card = history.combine([xcompat.load(path) for path in paths])
    targets = [*card.targets, *(release.target for release in card.history)]
    if gaps := [target.name for target in targets if target.partial or target.unavailable]:
        sys.exit(f"not published, since these are not whole: {', '.join(gaps)}")
    path = DOCS / "scorecards" / f"{name}.json.gz"
    path.write_bytes(gzip.compress(files.encode(card), mtime=0))
    published.write_extract(path)
    if name == "cpu":
        update_readme(card)
        take_picture(card)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    try:
        main(*sys.argv[1:])
    except xcompat.XcompatError as error:
        sys.exit(f"not published: {error}")
