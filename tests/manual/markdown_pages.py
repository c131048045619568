"""Finds the manual's pages, and reads their code blocks, links and headings.

docs/contributing/manual.md describes the comments that mark a block.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("[!.]*/README.md")), *sorted(DOCS.rglob("*.md"))]

FENCE = re.compile(
    r"^(?P<comments>(?:<!--[^\n]*-->\n+)*)```(?P<language>\w*)[^\n]*\n(?P<code>.*?)^```$",
    re.MULTILINE | re.DOTALL,
)
MARKS = {"not run", "public data", "exit status"}
# Blocks in these languages are not run here, and nor is their output checked.
OTHER_LANGUAGES = {"rust", "toml", "json"}


@dataclass
class Block:
    """A block of shell, Python or R code, with the output that the page shows for it."""

    where: str
    language: str
    code: str
    marks: dict
    shown: list = field(default_factory=list)


def name(page):
    return page.relative_to(ROOT).as_posix()


def blocks(page):
    """The blocks to run. A `text` block is the output of the block before it."""
    text = page.read_text(encoding="utf-8")
    found, latest = [], None
    for fence in FENCE.finditer(text):
        line = text.count("\n", 0, fence.start("language")) + 1
        where, language = f"{name(page)}:{line}", fence["language"]
        marks = dict(re.findall(r"<!-- (.*?)(?:: (.*?))? -->", fence["comments"]))
        if not marks.keys() <= MARKS:
            raise ValueError(f"{where}: a comment before a block must be one of {sorted(MARKS)}")
        if "not run" in marks:
            latest = None
        elif language in ("sh", "python", "r"):
            latest = Block(where, language, fence["code"], marks)
            found.append(latest)
        elif language in OTHER_LANGUAGES:
            latest = language
        elif language != "text" or latest is None:
            raise ValueError(
                f"{where}: this block is neither code that runs nor its output; mark it `not run`"
            )
        elif isinstance(latest, Block):
            latest.shown.append(fence["code"])
    return found


def is_shown_in(shown, printed):
    """Whether the shown lines were printed, whole and one after another.

    A line of `...` stands for any number of lines, and `...` within a line for any part of it.
    """
    pattern = ""
    for line in shown.splitlines():
        if line == "...":
            pattern += r"(?:.*\n)*?"
        else:
            pattern += ".*".join(map(re.escape, line.rstrip().split("..."))) + r" *\n"
    return re.search(f"^{pattern}", printed + "\n", re.MULTILINE) is not None


def prose(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def links(page):
    """Each relative link and picture, as the file that it leads to and its anchor."""
    without_code = re.sub(r"`[^`\n]*`", "", prose(page))
    for target in re.findall(r"\]\(([^)\s]+)\)", without_code):
        if not re.match(r"[a-z]+:", target):
            path, _, anchor = target.partition("#")
            yield ((page.parent / path).resolve() if path else page), anchor


def anchors(page):
    """The headings' anchors, which GitHub and mdBook spell alike."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
