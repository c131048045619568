"""A study means the same in R as in Python and to the command. scripts/test-r installs the package."""

import numpy as np
import pandas as pd
import pytest

import foldwise
from conftest import ROOT, rscript
from conftest import foldwise as command

pytestmark = pytest.mark.filterwarnings("ignore::foldwise.FoldwiseWarning")

# Each study's table, outcome and options.
STUDIES = {
    "classes": (
        "simulated_cohort.csv",
        "status",
        {
            "group": "subject",
            "drop": "batch",
            "steps": "cpm, expressed, log2(offset=1), zscore, select(k=10|50)",
            "threshold": "youden",
        },
    ),
    "numbers": ("breast_cancer.csv", "mean radius", {"model": "forest(trees=10)", "steps": "onehot"}),
    "survival": (
        "simulated_survival.csv",
        "years",
        {"event": "died", "horizon": 2.1, "model": "elasticnet(path=5)"},
    ),
}


def in_r(code, folder):
    return rscript(f"library(foldwise)\n{code}\n", folder)


def read(path):
    return pd.read_csv(path, float_precision="round_trip")


@pytest.mark.parametrize("study", STUDIES)
def test_a_study_gives_the_same_bits_and_models_in_every_face(study, tmp_path):
    file, target, options = STUDIES[study]
    table = read(ROOT / "examples" / file)
    # Sixty-fourths are exact in decimal, so R's own reader gives the same doubles as the others.
    decimals = table.select_dtypes(float).columns
    table[decimals] = np.ceil(table[decimals] * 64) / 64
    path = tmp_path / "table.csv"
    table.to_csv(path, index=False)
    options = options | {"repeats": 1}

    flags = [text for name, value in options.items() for text in (f"--{name}", value)]
    command("cv", path, "--target", target, *flags, "--out", tmp_path / "command")
    command("fit", "--config", tmp_path / "command" / "study.toml", "--out", tmp_path / "command.json")
    run = foldwise.cv(table, target, **options)
    run.save(tmp_path / "python")
    run.fit().save(tmp_path / "python.json")
    arguments = ", ".join(f"{name} = {value!r}" for name, value in options.items())
    in_r(
        f"""table <- read.csv("table.csv", check.names = FALSE)
        run <- fw_cv(table, "{target}", {arguments})
        fw_save(run, "r")
        fw_save(fw_fit(run), "r.json")
        writeBin(run$predictions[[length(run$predictions)]], "held_out")
        for (face in c("command", "python", "r")) {{
          model <- fw_load(paste0(face, ".json"))
          type <- if (length(model$classes)) "prob" else if (length(model$horizons)) "survival"
          writeBin(rev(as.data.frame(predict(model, table, type)))[[1]], paste0(face, ".bin"))
          stopifnot(fw_verify(face)$passed)
        }}""",
        tmp_path,
    )

    held_out = read(tmp_path / "command" / "predictions.csv")
    np.testing.assert_array_equal(np.fromfile(tmp_path / "held_out"), held_out.iloc[:, -1])
    for face in ("python", "r"):
        for name in ("predictions.csv", "scores.csv"):
            assert (tmp_path / face / name).read_bytes() == (tmp_path / "command" / name).read_bytes()
        assert command("params", tmp_path / face) == command("params", tmp_path / "command")
    assert "Verified" in command("verify", tmp_path / "r")

    command("predict", tmp_path / "command.json", path, "--out", tmp_path / "expected.csv")
    expected = read(tmp_path / "expected.csv")
    for face in ("command", "python", "r"):
        np.testing.assert_array_equal(np.fromfile(tmp_path / f"{face}.bin"), expected.iloc[:, -1])
    command("predict", tmp_path / "r.json", path, "--out", tmp_path / "of_r.csv")
    pd.testing.assert_frame_equal(read(tmp_path / "of_r.csv"), expected, check_exact=True)
    np.testing.assert_array_equal(foldwise.load(tmp_path / "r.json").predict(table), expected.iloc[:, 1])


def test_a_model_and_a_run_from_saverds_work_in_a_new_session(tmp_path):
    fit = "run <- fw_cv(Species ~ ., iris, repeats = 1); model <- fw_fit(run)"
    in_r(f'{fit}; expected <- predict(model, iris, "prob"); save.image("all.RData")', tmp_path)
    printed = in_r(
        'load("all.RData"); cat(identical(predict(model, iris, "prob"), expected), fw_verify(run)$passed)',
        tmp_path,
    )
    assert printed == "TRUE TRUE"


def test_the_first_releases_files_open(tmp_path):
    old = ROOT / "tests" / "formats" / "1"
    printed = in_r(
        f"""models <- lapply(list.files("{old}/models", "json$", full.names = TRUE), fw_load)
        cat(length(models), fw_verify("{old}/run")$passed, nrow(fw_load("{old}/run")$predictions))""",
        tmp_path,
    )
    models, rows = len(list(old.glob("models/*.json"))), len(read(old / "run" / "predictions.csv"))
    assert printed == f"{models} TRUE {rows}"
