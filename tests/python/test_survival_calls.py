"""Survival outcomes through the Python package."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sksurv.util import Surv

import foldwise
from conftest import ROOT
from foldwise import FoldwiseError, Pipeline

pytestmark = pytest.mark.filterwarnings("ignore::foldwise.FoldwiseWarning")

PATH = ROOT / "examples" / "simulated_survival.csv"
COHORT = pd.read_csv(PATH, index_col="id")
X = COHORT.drop(columns=["years", "died"])
Y = Surv.from_arrays(COHORT.died == 1, COHORT.years)
QUICK = {"model": "cox(penalty=0.1)", "horizon": [5, 2.5], "repeats": 1}


def test_every_way_to_give_the_outcome_gives_one_run(tmp_path):
    run = foldwise.cv(X, Y, **QUICK)
    names = ["repeat", "fold", "id", "time", "event", "risk", "survival_5", "survival_2.5"]
    assert list(run.predictions) == names
    run.save(tmp_path / "run")
    assert foldwise.verify(tmp_path / "run")
    labelled = COHORT.assign(died=COHORT.died.map({0: "alive", 1: "dead"}))
    for other in [
        foldwise.cv(X, COHORT.years, event=COHORT.died, **QUICK),
        foldwise.cv(X, list(COHORT.years), event=list(COHORT.died == 1), **QUICK),
        foldwise.cv(COHORT, COHORT.years, event=COHORT.died, **QUICK),
        foldwise.cv(COHORT, "years,died", **QUICK),
        foldwise.cv(labelled, "years", event="died=dead", **QUICK),
        foldwise.cv(PATH, "years", event="died", **QUICK),
        foldwise.load_run(tmp_path / "run"),
        pickle.loads(pickle.dumps(run)),
    ]:
        pd.testing.assert_frame_equal(other.predictions, run.predictions, check_exact=True)
        assert foldwise.compare(run, other, metric="integrated_brier").comparisons[0]["difference"] == 0


def test_a_custom_score_of_several_folds_together_is_given_ranks():
    pooled = []

    def spread(truth, predicted):
        if len(predicted) == len(X):
            pooled.append(predicted)
        return -np.mean(predicted * truth[truth.dtype.names[1]])

    foldwise.cv(X, Y, metric=spread, **QUICK)
    assert pooled
    assert all(ranks.min() >= 0 and ranks.max() <= 1 for ranks in pooled)


def test_a_stratified_splitter_balances_the_events():
    run = foldwise.cv(X, Y, folds=StratifiedKFold(4), **QUICK)
    assert np.ptp(run.predictions.groupby("fold").event.sum()) <= 1


def test_a_pipeline_is_saved_cloned_and_scored_as_scikit_survivals_are(tmp_path):
    pipeline = foldwise.cv(X, Y, **QUICK).fit()
    pipeline.save(tmp_path / "model.json")
    for other in (foldwise.load(tmp_path / "model.json"), clone(pipeline).fit(X, Y)):
        assert other.predict_survival(X).tolist() == pipeline.predict_survival(X, [5, 2.5]).tolist()
    assert pipeline.predict_survival(X, [2.5, 1, 2.5]).shape == (240, 3)
    assert not hasattr(pipeline, "predict_proba")
    assert pipeline.score(X, Y) == foldwise.score(Y, pipeline.predict(X)).scores["c_index"]["mean"]
    assert cross_val_score(Pipeline(model="cox"), X, Y, cv=3).min() > 0.6
    with pytest.raises(FoldwiseError, match="horizon="):
        Pipeline().fit(X, Y).predict_survival(X)


def test_a_structured_array_of_another_kind_is_refused():
    with pytest.raises(FoldwiseError, match="boolean field"):
        foldwise.cv(X, COHORT[["years", "died"]].to_records(index=False))


@pytest.mark.parametrize("column", ["years", "died"])
def test_probe_finds_a_script_that_reads_held_out_times_or_events(column):
    def centre(table, rows):
        return table.assign(age=table.age - table[column][rows].mean())[["id", "years", "died", "age"]]

    roles = {"y": "years", "event": "died"}
    assert foldwise.probe(lambda table: centre(table, table.split == "train"), COHORT, **roles)
    leaky = foldwise.probe(lambda table: centre(table, table.index), COHORT, **roles)
    assert [finding["code"] for finding in leaky.findings] == ["held-out-labels"]


def test_selection_and_tuning_on_noise_score_as_chance():
    def score(seed):
        random = np.random.default_rng(seed)
        times, events = random.exponential(size=60), random.random(60) < 0.6
        options = {"steps": "zscore, select(k=5|20)", "repeats": 1, "checks": False}
        run = foldwise.cv(random.normal(size=(60, 300)), times, event=events, **options)
        return run.summary["scores"]["c_index"]["mean"]

    assert abs(np.mean([score(seed) for seed in range(40)]) - 0.5) < 0.03


def test_nki70_has_the_concordance_that_glmnet_finds(public):
    """`cv.glmnet(family = "cox", alpha = 0)`, fitted in each of the same folds, has a C of 0.757."""
    run = foldwise.cv(public("nki70/nki70.csv"), "time", event="event")
    assert run.summary["scores"]["c_index"]["mean"] == pytest.approx(0.757, abs=0.01)


def test_score_refuses_what_it_has_no_use_for():
    with pytest.raises(FoldwiseError, match="one risk a row"):
        foldwise.score(Y, np.ones((len(Y), 2)))
    with pytest.raises(TypeError, match="permutations"):
        foldwise.score(Y, np.arange(len(Y)), permutations=9)


def test_events_that_are_given_as_values_are_not_read_by_the_training_code():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"a": random.normal(size=80), "event": random.integers(2, size=80)})
    table["time"] = random.exponential(np.exp(-table.a))
    pipeline = Pipeline("none", "ridge(penalty=0.1)", checks=False).fit(table, "time", event="event=0")
    by_name = pipeline.validate(table, "time")
    events = table.event == 0
    by_value = pipeline.validate(table[["a"]], table.time, event=events.to_numpy())
    assert by_name.events == by_value.events == events.sum()
    for ambiguous in (events, events.astype(int), table.event):
        with pytest.raises(foldwise.FoldwiseError, match="or be made from it"):
            pipeline.validate(table[["a"]], table.time, event=ambiguous)

    table["event"] = np.where(events, 2, 1)
    pipeline.fit(table, "time", event="event=2")
    for given in (table.event, table.event == 2):
        assert pipeline.validate(table[["a"]], table.time, event=given).events == events.sum()
