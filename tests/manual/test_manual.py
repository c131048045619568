"""The manual's commands run and print what it shows, its links lead somewhere, and it builds as a site."""

import os
import shutil
import subprocess

import pytest
from markdown_pages import DOCS, PAGES, ROOT, anchors, blocks, is_shown_in, links, name
from running import run_in

SUMMARY = DOCS / "SUMMARY.md"
BOOK = [page for page in PAGES if DOCS in page.parents and page != SUMMARY]


def sequences():
    """A page's blocks run in order in one folder. Those in R, or on public data, get their own folder."""
    for page in PAGES:
        by_data = {}
        for block in blocks(page):
            kind = block.marks.get("public data"), "R" if block.language == "r" else None
            by_data.setdefault(kind, []).append(block)
        for kind, sequence in by_data.items():
            yield pytest.param(sequence, kind[0], id=", ".join(filter(None, [name(page), *kind])))


@pytest.mark.filterwarnings("ignore::foldwise.FoldwiseWarning")
@pytest.mark.parametrize(("sequence", "data"), list(sequences()))
def test_the_blocks_run_and_print_what_the_page_shows(sequence, data, public, tmp_path):
    if shutil.which("bash") is None:
        pytest.skip("bash is not installed")
    if data:
        shutil.copytree(public(data), tmp_path, dirs_exist_ok=True, copy_function=shutil.copyfile)
        # The copy takes the mode of a folder that may be read-only.
        tmp_path.chmod(0o700)
    if faults := run_in(tmp_path, sequence):
        pytest.fail("\n".join(faults), pytrace=False)


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        ("auc 0.9512\nrmse 3", True),
        ("Data x\n...\nrmse 3", True),
        ("auc 0.95...", True),
        ("Data x\nrmse 3", False),
        ("rmse 3\n...\nData x", False),
        ("auc 0.95", False),
        ("0.9512", False),
        ("auc 0.96...", False),
    ],
)
def test_output_may_be_elided_but_not_changed(shown, expected):
    assert is_shown_in(shown, "Data x\nauc 0.9512\nrmse 3\n") == expected


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_every_link_leads_somewhere(page):
    faults = []
    for target, anchor in links(page):
        if not target.exists():
            faults.append(f"there is no {target}")
        elif DOCS in page.parents and DOCS not in target.parents:
            faults.append(f"{target} is outside docs/, so the site cannot link to it")
        elif anchor and anchor not in anchors(target):
            faults.append(f"{name(target)} has no heading #{anchor}")
    assert not faults


def test_the_summary_lists_every_page_once():
    assert sorted(target for target, _ in links(SUMMARY)) == BOOK


def test_every_picture_is_on_a_page():
    linked = {target for page in PAGES for target, _ in links(page)}
    assert set((DOCS / "images").iterdir()) <= linked


def test_the_site_builds_with_every_anchor(tmp_path):
    mdbook = shutil.which("mdbook", path=f"{os.environ['PATH']}{os.pathsep}{ROOT / '.venv' / 'book' / 'bin'}")
    if mdbook is None:
        pytest.skip("mdbook is not on the path or in .venv/book/bin")
    done = subprocess.run(
        [mdbook, "build", ROOT, "--dest-dir", tmp_path], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    # mdBook only warns of text that it takes for an HTML tag, and leaves that text out.
    assert "WARN" not in done.stderr
    for target, anchor in {link for page in BOOK for link in links(page) if link[1]}:
        built = tmp_path / target.relative_to(DOCS).with_suffix(".html")
        assert f'id="{anchor}"' in built.read_text(encoding="utf-8"), f"{name(target)}#{anchor}"
