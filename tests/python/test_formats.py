"""What each released format saved still opens, whole. scripts/make_formats.py wrote the files."""

import io
import json
import re

import jsonschema
import pandas as pd
import pytest

from conftest import ROOT, foldwise

FORMATS = sorted((ROOT / "tests" / "formats").iterdir())
MODELS = [model for folder in FORMATS for model in sorted(folder.glob("models/*.json"))]
RUNS = [run for folder in FORMATS for run in (folder / "run", *sorted(folder.glob("runs/*")))]
SCHEMA = jsonschema.Draft202012Validator(json.loads((ROOT / "docs" / "model.schema.json").read_text()))


def table(text):
    return pd.read_csv(io.StringIO(text), float_precision="round_trip")


@pytest.mark.parametrize("model", MODELS, ids=lambda model: f"{model.parents[1].name}-{model.stem}")
def test_a_saved_model_gives_what_it_gave_when_it_was_saved(model):
    saved, expected = json.loads(model.read_text()), table(model.with_suffix(".csv").read_text())
    printed = foldwise("predict" if saved["model"] else "transform", model, model.parents[1] / "table.csv")
    pd.testing.assert_frame_equal(table(printed).head(4), expected, check_dtype=False, rtol=1e-9, atol=1e-12)
    SCHEMA.validate(saved)


def test_every_step_and_model_has_a_fixture():
    listed = re.findall(r"^  (\w+)  ", foldwise("explain").partition("Warnings")[0], re.MULTILINE)
    assert len(listed) > 40
    assert set(listed) <= {model.stem.partition("-")[0] for model in FORMATS[-1].glob("models/*.json")}


@pytest.mark.parametrize("run", RUNS, ids=lambda run: "-".join(run.relative_to(FORMATS[0].parent).parts))
def test_a_saved_run_is_listed_compared_and_verified(run):
    recorded = pd.read_parquet(run / "parameters.parquet")
    assert table(foldwise("params", run)).value.tolist() == recorded.value.tolist()
    assert json.loads((run / "summary.json").read_text())["metric"] in foldwise("compare", run, run)
    assert json.loads(foldwise("verify", run, "--json"))["passed"]


def test_saved_prepared_folds_are_listed():
    folder = FORMATS[1] / "prepared"
    recorded = pd.read_parquet(folder / "parameters.parquet")
    assert table(foldwise("params", folder)).value.tolist() == recorded.value.tolist()


def test_the_schema_fits_what_is_saved_today_and_refuses_what_the_reader_does(fit):
    saved = json.loads(
        fit(pd.DataFrame({"x": [1.0, 2, 4], "t": list("aab")}), "onehot, bin(bins=2)").path.read_text()
    )
    SCHEMA.validate(saved)
    for damaged in ({**saved, "format": 3}, {**saved, "extra": 1}, {**saved, "steps": [{"step": "zscore"}]}):
        assert not SCHEMA.is_valid(damaged)
