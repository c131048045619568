"""The warnings about a target, its predictions and new rows, as Python raises and spells them."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import foldwise
from foldwise import FoldwiseWarning, Pipeline

pytestmark = pytest.mark.filterwarnings("ignore::foldwise.FoldwiseWarning")

IS_CASE = np.arange(200) % 10 == 0
LABELS = np.where(IS_CASE, "case", "control")


@pytest.fixture
def features():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 3)), columns=list("abc"))
    return table.assign(a=table.a + 1.5 * IS_CASE)


def messages(run):
    return {warning["code"]: warning["message"] for warning in run.summary["warnings"]}


@pytest.mark.parametrize("model", ["logistic(penalty=1)", LogisticRegression(C=0.005)])
def test_the_positive_class_and_the_threshold_are_questioned_until_they_are_given(features, model):
    raised = messages(foldwise.cv(features, LABELS, model=model, repeats=1))
    assert 'give positive="case"' in raised["doubtful-positive"]
    assert 'threshold="youden"' in raised["one-sided-predictions"]
    assert (
        messages(foldwise.cv(features, LABELS, model=model, repeats=1, positive="case", threshold=0.1)) == {}
    )


def test_a_pipeline_warns_of_a_feature_that_new_rows_lack(features):
    fitted = Pipeline(positive="case").fit(features, LABELS)
    with pytest.warns(FoldwiseWarning, match="`a` is missing in 100%") as raised:
        fitted.predict(features.assign(a=np.nan))
    assert [warning.message.code for warning in raised] == ["missing-in-new"]


def test_the_advice_on_subjects_is_keywords_that_run(features):
    table = features.assign(Individual=[f"03-{row // 2}{'AB'[row % 2]}" for row in range(200)], y=IS_CASE)
    table.loc[:3, "Individual"] = None
    advice = messages(foldwise.cv(table, "y", repeats=1))["ungrouped-subjects"]
    keywords = eval(f"dict({re.search(r'give (.*)[.] That leaves', advice)[1]})")
    assert foldwise.cv(table, "y", repeats=1, **keywords).summary["design"]["groups"] == 98
