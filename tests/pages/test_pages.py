"""Every kind of page, opened in headless Chromium."""

import base64
import shutil
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

from conftest import ROOT, foldwise

SCRIPT = "<script>alert(1)<"
IMAGE = '"><img src=x onerror=alert(1)>'

# What sticks out of the window or of its figure, and the labels in a figure that cover one another.
FAULTS = """() => {
  const faults = [], page = document.documentElement;
  if (page.scrollWidth > page.clientWidth) faults.push(`the page is ${page.scrollWidth} wide`);
  for (const table of document.querySelectorAll("table"))
    if (table.offsetWidth > table.parentElement.clientWidth + 1) faults.push(table.innerText);
  for (const svg of document.querySelectorAll("svg")) {
    const frame = svg.getBoundingClientRect();
    const labels = [...svg.querySelectorAll("text")].filter(text => text.textContent);
    const boxes = labels.map(text => text.getBoundingClientRect());
    boxes.forEach((a, i) => {
      const beyond = [frame.left - a.left, a.right - frame.right, frame.top - a.top, a.bottom - frame.bottom];
      if (Math.max(...beyond) > 2)
        faults.push(`cut off: ${labels[i].textContent}`);
      boxes.slice(0, i).forEach((b, j) => {
        if (a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 2 && b.top < a.bottom - 2)
          faults.push(`${labels[i].textContent} covers ${labels[j].textContent}`);
      });
    });
  }
  return faults;
}"""


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium")
    if path is None:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


def visit(browser, path):
    """The page's text, once it is known to be sound in a wide window, a narrow one, and print."""
    assert path.stat().st_size < 2_000_000
    page, events = browser.new_page(), []
    for event in ["console", "pageerror", "dialog"]:
        page.on(event, lambda seen: events.append(str(seen)))
    page.on("request", lambda request: events.append(request.url))
    page.goto(path.as_uri())
    for width, media in [(1200, "screen"), (340, "screen"), (700, "print")]:
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(media=media)
        assert page.evaluate(FAULTS) == [], width
    assert events == [path.as_uri()]
    assert page.locator("script, img, iframe").count() == 0
    for link in page.eval_on_selector_all("a", "links => links.map(link => link.href)"):
        saved = ElementTree.fromstring(base64.b64decode(link.removeprefix("data:image/svg+xml;base64,")))
        assert saved.tag == "{http://www.w3.org/2000/svg}svg"
    text = page.locator("body").text_content()
    page.close()
    assert "NaN" not in path.read_text(encoding="utf-8").split("base64,")[0] + text
    return text


def report(browser, tmp_path, *arguments):
    foldwise("cv", *arguments, "--out", tmp_path / "run")
    return visit(browser, tmp_path / "run" / "report.html")


def test_a_report_of_two_classes_has_every_part_in_order(browser, tmp_path):
    text = report(
        browser,
        tmp_path,
        *[ROOT / "examples" / "simulated_cohort.csv", "--target", "status", "--group", "subject"],
        *["--drop", "batch", "--steps", "cpm, log2(offset=1), zscore, select(k=10|50)", "--permutations", 4],
    )
    parts = [
        "95% interval",
        "Warnings",
        "Scores by fold",
        "Permutation test",
        "ROC",
        "Calibration",
        "Confusion",
    ]
    parts += ["Choice of select", "Feature stability", "least stable", "Design and shift", "Methods"]
    assert sorted(parts, key=text.index) == parts
    methods = text.partition("Methods")[2]
    assert "selection of the 10 or 50 features" in methods
    assert "learned from that fold's training samples alone" in methods
    assert "with disease as the positive class" in methods
    assert "select(" not in methods


@pytest.mark.parametrize(
    ("options", "part"),
    [
        (["--target", "mean area", "--time", "mean texture", "--target-steps", "log"], "Residuals"),
        (["--target", "diagnosis", "--folds", "loo", "--model", "knn"], "leave-one-out cross-validation"),
        (["--target", "mean area", "--holdout", "diagnosis=benign", "--model", "tree"], "one split"),
        (["--target", "diagnosis", "--model", "svm", "--repeats", 1, "--no-checks"], "Tuned c"),
    ],
)
def test_a_report_of_each_design_is_sound(browser, tmp_path, options, part):
    assert part in report(browser, tmp_path, ROOT / "examples" / "breast_cancer.csv", *options)


def test_names_stay_text_on_every_page(browser, tmp_path):
    random, long = np.random.default_rng(0), "W" * 300
    table = pd.DataFrame(random.lognormal(size=(60, 4)), columns=[SCRIPT, IMAGE, long, "列" * 40])
    table[IMAGE] *= 1e250
    table["y"] = np.resize([SCRIPT, IMAGE, long], 60)
    table["site"] = np.resize([IMAGE, SCRIPT], 60)
    path = tmp_path / f"{IMAGE}.csv"
    table.set_axis([f"{IMAGE}{row}" for row in range(60)]).to_csv(path, index_label="id")
    study = [path, "--target", "y", "--fold-column", "site"]
    foldwise("inspect", path, "--out", tmp_path / "inspect.html")
    foldwise("leaks", *study, "--out", tmp_path / "leaks.html")
    pages = [visit(browser, tmp_path / name) for name in ["inspect.html", "leaks.html"]]
    for text in [*pages, report(browser, tmp_path, *study)]:
        assert SCRIPT in text
        assert f"{IMAGE}.csv" in text


@pytest.mark.parametrize(("rows", "columns", "classes"), [(30, 5_000, 2), (30_000, 80, None), (600, 5, 40)])
def test_pages_of_large_tables_stay_small(browser, tmp_path, rows, columns, classes):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.lognormal(size=(rows, columns))).add_prefix("x")
    table["y"] = [f"c{row % classes}" for row in range(rows)] if classes else random.normal(size=rows)
    table.to_parquet(tmp_path / "table.parquet")
    foldwise("inspect", tmp_path / "table.parquet", "--target", "y", "--out", tmp_path / "inspect.html")
    assert "yeojohnson" in visit(browser, tmp_path / "inspect.html")
    assert "Methods" in report(
        browser, tmp_path, tmp_path / "table.parquet", "--target", "y", "--model", "ridge(penalty=1)"
    )


def test_the_pages_of_a_decision_a_validation_and_a_comparison(browser, tmp_path):
    table = pd.read_csv(ROOT / "examples" / "breast_cancer.csv").iloc[:, :6]
    table = table.assign(diagnosis=pd.read_csv(ROOT / "examples" / "breast_cancer.csv").diagnosis)
    table = table.rename(columns={"mean radius": SCRIPT, "mean texture": "a long name " * 9})
    table = table.assign(w=table.index % 9, gaps=table[SCRIPT].where(table.index % 5 > 0))
    table.to_csv(path := tmp_path / "table.csv", index=False)
    study = [path, "--target", "diagnosis", "--weights", "w", "--repeats", 1]
    decision = ["--steps", "impute, zscore, select(k=1|2|4)", "--calibrate", "sigmoid", "--threshold", "f1"]
    text = report(browser, tmp_path, *study, *decision, "--importance", 2, "--tune-rule", "one-se")
    for part in ["Decision curve", "Precision and recall", "panel size", "importance", "Missing values"]:
        assert part in text
    assert "weight" in text.partition("Methods")[2]

    foldwise("fit", "--config", tmp_path / "run" / "study.toml", "--out", tmp_path / "model.json")
    foldwise("cv", *study, "--model", "tree", "--out", tmp_path / IMAGE)
    for number, (part, *line) in enumerate(
        [
            ("Decision curve", "predict", tmp_path / "model.json", path, "--target", "diagnosis"),
            ("Residuals", "score", path, "--target", SCRIPT, "--prediction", "mean perimeter"),
            (IMAGE, "compare", tmp_path / "run", tmp_path / IMAGE),
        ]
    ):
        foldwise(*line, "--report", tmp_path / f"{number}.html")
        assert part in visit(browser, tmp_path / f"{number}.html")
