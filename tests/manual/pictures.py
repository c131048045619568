"""Takes the tutorials' pictures, from the pages that the tutorials' own commands write."""

import shutil
import tempfile
from pathlib import Path

from markdown_pages import DOCS, blocks
from playwright.sync_api import sync_playwright
from running import run_in

# Each picture's tutorial, the file that the tutorial writes, and the headings at which it starts and ends.
PICTURES = {
    "first-study": ("first-study", "run/report.html", "Predicting", "Held-out predictions"),
    "leaks": ("find-a-leak", "leaks.html", "Gaps", "Warnings"),
    "diagnostic-test": ("diagnostic-test", "test/report.html", "Held-out predictions", "Confusion"),
    "survival": ("survival", "run/report.html", "Held-out predictions", "What the folds chose"),
}
WIDTH = 1000
MARGIN = 12


def top_of(page, heading):
    return page.locator("h1, h2, h3").filter(has_text=heading).first.bounding_box()["y"] - MARGIN


def main():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": WIDTH, "height": 800})
        for picture, (tutorial, file, start, end) in PICTURES.items():
            found = blocks(DOCS / "tutorials" / f"{tutorial}.md")
            with tempfile.TemporaryDirectory() as folder:
                run_in(Path(folder), [block for block in found if not block.marks])
                page.goto(Path(folder, file).as_uri())
                top = top_of(page, start)
                clip = {"x": 0, "y": top, "width": WIDTH, "height": top_of(page, end) - top}
                page.screenshot(path=DOCS / "images" / f"{picture}.png", clip=clip, full_page=True)


if __name__ == "__main__":
    main()
