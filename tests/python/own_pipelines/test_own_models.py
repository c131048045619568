"""Pipelines that users already have, against scikit-learn's own cross-validation."""

import pickle

import nbclient
import nbformat
import numpy as np
import pandas as pd
import polars as pl
import pytest
import skrub
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline as make_sampling_pipeline
from lightgbm import LGBMClassifier
from numpy.testing import assert_allclose
from sklearn import model_selection as selection
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler, TargetEncoder
from sksurv.ensemble import GradientBoostingSurvivalAnalysis
from sksurv.linear_model import CoxPHSurvivalAnalysis, IPCRidge
from sksurv.svm import FastSurvivalSVM
from sksurv.util import Surv
from xgboost import XGBClassifier

import foldwise
from conftest import ROOT
from foldwise import FoldwiseError, Pipeline
from simulated import AMOUNT, FOLDS, NUMBERS, SPLITS, STATUS, Codes, X, encoder, in_order

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.mark.parametrize("n_jobs", [None, 2])
@pytest.mark.parametrize(
    ("model", "table"),
    [
        (make_pipeline(encoder(), LogisticRegression()), X),
        (make_sampling_pipeline(encoder(), SMOTE(random_state=0), LogisticRegression()), X),
        (skrub.tabular_pipeline(LogisticRegression()), X),
        (skrub.tabular_pipeline(LogisticRegression()), pl.from_pandas(X)),
        (LGBMClassifier(n_estimators=10, min_child_samples=5, verbose=-1), X.drop(columns="plan")),
    ],
    ids=["columns", "sampler", "skrub", "polars", "lightgbm"],
)
def test_a_pipeline_gives_the_predictions_of_cross_val_predict(model, table, n_jobs):
    run = foldwise.cv(table, STATUS, steps="none", model=model, folds=FOLDS, n_jobs=n_jobs)
    expected = selection.cross_val_predict(model, table, STATUS, cv=SPLITS, method="predict_proba")
    assert_allclose(in_order(run)[["p_sick", "p_well"]], expected, rtol=1e-6)


def test_xgboost_takes_text_labels():
    model = XGBClassifier(n_estimators=5)
    expected = selection.cross_val_predict(
        model, NUMBERS, STATUS == "well", cv=SPLITS, method="predict_proba"
    )
    run = foldwise.cv(NUMBERS, STATUS, steps="none", model=model, folds=FOLDS)
    assert_allclose(in_order(run).p_well, expected[:, 1], rtol=1e-6)


def test_a_survival_estimator_agrees_with_our_cox_and_verifies():
    y = Surv.from_arrays(np.arange(120) % 5 > 0, np.exp(-AMOUNT))
    theirs, ours = (
        foldwise.cv(NUMBERS, y, steps="none", model=model, folds=FOLDS, horizon=1)
        for model in (CoxPHSurvivalAnalysis(), "cox(penalty=0)")
    )
    assert_allclose(theirs.predictions.survival_1, ours.predictions.survival_1, atol=1e-5)
    assert_allclose(theirs.scores[["c_index", "brier"]], ours.scores[["c_index", "brier"]], atol=1e-5)
    assert foldwise.verify(theirs)
    assert foldwise.cv(NUMBERS, y, model=FastSurvivalSVM(), folds=FOLDS).scores.c_index.mean() > 0.6
    with pytest.raises(FoldwiseError, match="no survival at a horizon"):
        foldwise.cv(NUMBERS, y, model=FastSurvivalSVM(), horizon=1)


@pytest.mark.parametrize(
    "model",
    [
        IPCRidge(),
        selection.GridSearchCV(make_pipeline(StandardScaler(), IPCRidge()), {"ipcridge__alpha": [1]}, cv=2),
        FastSurvivalSVM(rank_ratio=0, fit_intercept=True),
        GradientBoostingSurvivalAnalysis(loss="ipcwls", n_estimators=10, random_state=0),
    ],
)
def test_a_survival_estimator_that_predicts_times_has_its_own_concordance(model):
    y = Surv.from_arrays(np.arange(120) % 5 > 0, np.exp(9 - AMOUNT))
    run = foldwise.cv(NUMBERS, y, steps="none", model=model, folds=FOLDS)
    assert_allclose(run.scores.c_index, selection.cross_val_score(model, NUMBERS, y, cv=SPLITS))


def test_later_fits_use_the_table_as_it_was():
    table = NUMBERS.assign(status=STATUS, id=np.arange(120) + 500)
    run = foldwise.cv(table, "status", id="id", steps="none", model=LogisticRegression(), folds=FOLDS)
    ours = foldwise.cv(table, "status", id="id", model="baseline", folds=FOLDS)
    folds = foldwise.prepare(table, "status", id="id", steps=[FunctionTransformer()], folds=FOLDS)
    table.sort_values("status", ascending=STATUS[0] != "sick", inplace=True)
    table["dose"] = 0.0
    assert_allclose(run.fit().coef_, LogisticRegression().fit(NUMBERS, STATUS).coef_)
    assert_allclose(folds[0].held_out.dose, NUMBERS.dose[FOLDS == 0])
    assert in_order(ours).truth.tolist() == STATUS.tolist()


def test_a_model_that_learned_from_a_file_gets_new_rows_in_the_same_form(tmp_path):
    table = pd.DataFrame({"grade": np.arange(120) % 3 + 1, "dose": NUMBERS.dose})
    y = table.grade == 2
    table.assign(y=y).to_csv(tmp_path / "t.csv", index=False)
    model = make_pipeline(make_column_transformer((OneHotEncoder(), ["grade"])), LogisticRegression())
    run = foldwise.cv(tmp_path / "t.csv", "y", steps="none", model=model, categorical="grade", repeats=1)
    assert run.fit().score(table, y) == 1


GRADES = pd.DataFrame(
    {
        "grade": pd.Categorical(["low", "mid", "high"] * 10, ["low", "mid", "high"], ordered=True),
        "size": ["S", "M", "L"] * 10,
    }
)
SIZES = {"size": ["S", "M", "L"]}


@pytest.mark.parametrize(
    "before",
    [
        [],
        [FunctionTransformer()],
        ["impute", FunctionTransformer()],
        [make_column_transformer(("passthrough", ["grade", "size"]))],
    ],
)
def test_every_declared_order_reaches_ordinal(before):
    pipeline = Pipeline([*before, "ordinal"], ordered=SIZES).fit(GRADES)
    assert pipeline.transform(GRADES[:3]).to_numpy().tolist() == [[0, 0], [1, 1], [2, 2]]


def test_a_clone_of_the_final_model_keeps_the_declared_order():
    table = GRADES.assign(unused=GRADES.grade)
    run = foldwise.cv(table, AMOUNT[:30], steps="ordinal", ordered=SIZES, drop="unused", repeats=1)
    assert clone(run.fit()).fit(GRADES, AMOUNT[:30]).transform(GRADES[:3])["size"].tolist() == [0, 1, 2]


@pytest.mark.parametrize("steps", ["none", "impute"])
@pytest.mark.parametrize(("column", "codes"), [("grade", [0, 1, 2]), ("size", [2, 1, 0])])
def test_a_level_has_one_code_whichever_rows_come_with_it(steps, column, codes):
    table = GRADES[[column]]
    pipeline = Pipeline(steps, Codes(), categorical=[column]).fit(table, AMOUNT[:30])
    assert pipeline.predict(table[:3]).tolist() == codes
    assert [pipeline.predict(table[row : row + 1]).item() for row in range(3)] == codes


def test_an_alternative_of_several_steps_is_refused():
    with pytest.raises(FoldwiseError, match="an alternative is one step"):
        foldwise.cv(NUMBERS, AMOUNT, steps=[["sqrt, zscore", PCA(1)]])
    foldwise.cv(NUMBERS, AMOUNT, steps=[["zscore(on=[age, dose])|none", PCA(1)]], folds=FOLDS)


def test_the_steps_of_a_pipeline_may_be_empty():
    steps = [("a", StandardScaler()), ("b", "passthrough"), ("c", None)]
    assert_allclose(Pipeline(steps).fit_transform(NUMBERS), StandardScaler().fit_transform(NUMBERS))


def test_a_run_claims_nothing_about_the_inside_of_a_model():
    run = foldwise.cv(
        NUMBERS, AMOUNT, steps="none", model=make_pipeline(StandardScaler(), Ridge()), folds=FOLDS
    )
    assert "not preprocessed" not in run._repr_html_()
    assert "Verified in part" in repr(foldwise.verify(run))
    assert "not preprocessed" in foldwise.cv(NUMBERS, AMOUNT, steps="none", folds=FOLDS)._repr_html_()


def test_transformers_stand_among_our_steps():
    cross_fitted = make_column_transformer(
        (TargetEncoder(random_state=0), ["plan"]), (StandardScaler(), ["dose"])
    )
    steps = [cross_fitted, "zscore(ddof=0)", PCA(1)]
    run = foldwise.cv(X, AMOUNT, steps=steps, model="linear", folds=FOLDS)
    peer = make_pipeline(cross_fitted, StandardScaler(), PCA(1), Ridge(0))
    assert_allclose(
        in_order(run).prediction, selection.cross_val_predict(peer, X, AMOUNT, cv=SPLITS), rtol=1e-5
    )
    assert run.summary["outside"] == ["ColumnTransformer", "PCA"]
    assert "Unchecked" in repr(run)


def test_the_steps_before_a_transformer_are_verified(tmp_path):
    steps = ["zscore", StandardScaler(), "zscore(by=plan)"]
    foldwise.cv(X.drop(columns="site"), AMOUNT, steps=steps, folds=FOLDS).save(tmp_path / "run")
    report = foldwise.verify(tmp_path / "run")
    assert report
    assert "up to the first transformer" in " ".join(report.notes)
    table = pd.read_parquet(tmp_path / "run" / "parameters.parquet")
    table.loc[0, "value"] *= 1.001
    table.to_parquet(tmp_path / "run" / "parameters.parquet")
    assert not foldwise.verify(tmp_path / "run")


def test_inner_folds_choose_between_models_of_both_kinds():
    run = foldwise.cv(NUMBERS, AMOUNT, model=["baseline", Ridge(1e6), Ridge(1)], folds=FOLDS)
    assert [estimator.alpha for estimator in run.estimators] == [1] * 4
    run = foldwise.cv(NUMBERS, AMOUNT, model=["ridge", KNeighborsRegressor(1)], folds=FOLDS)
    assert [fold["model"] for fold in run.summary["tuning"]["folds"]] == ["ridge"] * 4
    assert foldwise.verify(run)


def test_a_pipeline_with_outside_parts_pickles_and_is_not_saved(tmp_path):
    expected = make_pipeline(encoder(), LogisticRegression()).fit(X, STATUS)
    run = foldwise.cv(X, STATUS, steps=[encoder()], model=LogisticRegression(), repeats=1)
    for fitted in (run.fit(), clone(run.fit()).fit(X, STATUS)):
        fitted = pickle.loads(pickle.dumps(fitted))
        assert_allclose(fitted.predict_proba(X[::-1]), expected.predict_proba(X[::-1]), rtol=1e-6)
        assert_allclose(fitted.coef_, expected[-1].coef_, rtol=1e-5)
        records = X[:3].to_dict("records")
        assert fitted.predict(records).tolist() == expected.predict(X[:3]).tolist()
        assert fitted.predict(records[0]).tolist() == expected.predict(X[:1]).tolist()
        with pytest.raises(FoldwiseError, match="never holds code"):
            fitted.save(tmp_path / "model.json")
    assert_allclose(pickle.loads(pickle.dumps(run)).estimators[2].coef_, run.estimators[2].coef_)


@pytest.mark.parametrize(("y", "positive"), [(STATUS, "sick"), (STATUS, "well"), (X.plan, None)])
def test_our_coefficients_have_the_shapes_of_scikit_learns(y, positive):
    ours = Pipeline("none", "logistic(penalty=0.01)", positive=positive).fit(NUMBERS, y)
    theirs = LogisticRegression(C=1 / 1.2, solver="newton-cg", tol=1e-12).fit(NUMBERS, y)
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-5)
    assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-4)
    assert not hasattr(ours, "feature_importances_")


def test_a_forest_has_importances_and_no_coefficients():
    forest = Pipeline("none", "forest(trees=20)").fit(NUMBERS, NUMBERS.dose.to_numpy())
    assert forest.feature_importances_.sum() == pytest.approx(1)
    assert forest.feature_importances_.argmax() == 1
    assert not hasattr(forest, "coef_")


def test_public_tables_give_the_predictions_of_cross_val_predict(public):
    staff = pd.read_csv(public("salaries/salaries.csv.gz"))[:2000]
    salary = staff.pop("current_annual_salary")
    vectorizer = skrub.TableVectorizer(
        high_cardinality=skrub.StringEncoder(random_state=0), low_cardinality=skrub.ToCategorical()
    )
    model = make_pipeline(vectorizer, HistGradientBoostingRegressor(max_iter=10))
    run = foldwise.cv(staff, salary, steps="none", model=model, folds=selection.KFold(3))
    assert_allclose(in_order(run).prediction, selection.cross_val_predict(model, staff, salary, cv=3))


def test_the_example_notebook_runs_and_shows_its_report():
    notebook = nbformat.read(ROOT / "examples" / "your_pipeline.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": ROOT / "examples"}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    pages = [output["data"]["text/html"] for output in outputs if "text/html" in output.get("data", {})]
    assert sum(page.startswith("<iframe") for page in pages) == 2
