"""Pipelines to export, and what the engine itself makes of their rows."""

from functools import cache

import numpy as np
import pandas as pd

from foldwise import Pipeline

HOSTILE = 'a"; DROP TABLE t; --'


@cache
def simulated():
    """Numbers with ties, gaps and both signs, and targets of each kind. The last 60 rows lie further out."""
    random, rows = np.random.default_rng(1), 260
    wider = np.where(np.arange(rows) < 200, 1, 2.5)
    features = pd.DataFrame(
        {
            "dose": np.exp(random.normal(size=rows) * wider),
            "visits": random.poisson(3, rows),
            "year": random.integers(2006, 2011, rows),
            "change": random.normal(size=rows) * wider,
            "debt": -np.exp(random.normal(2, 1, rows)).round(1) + 2,
            "flat": np.where(wider == 1, 7.0, 9.0),
        }
    )
    signal = np.log(features.dose) + features.change + features.visits / 3 + random.normal(size=rows) / 2
    for name in ("dose", "change"):
        features.loc[random.random(rows) < 0.1, name] = np.nan
    features.loc[[205, 231], "debt"] = np.nan
    targets = {
        "two": np.where(signal > 1, "it's", "no\\"),
        "three": np.array(["low", "mid", "high"])[np.digitize(signal, [0, 2])],
        "signed": signal.to_numpy(),
        "positive": np.exp(signal.to_numpy() / 2),
    }
    targets["survival"] = np.rec.fromarrays([features.visits != 2, np.exp(-signal / 2)], names="event,time")
    return features, targets


def fitted(steps, model="none", target="two", features=None, **options):
    features = simulated()[0] if features is None else features
    pipeline = Pipeline(steps, model, checks=False, threads=1, **options)
    return pipeline.fit(features[:200], simulated()[1][target][:200])


def expected(pipeline, features):
    if pipeline.model_ == "none":
        return pipeline.transform(features).reset_index(drop=True)
    if pipeline.horizon is not None:
        survival = pipeline.predict_survival(features).T
        columns = {
            f"survival_{time}": chances for time, chances in zip(pipeline.horizon, survival, strict=True)
        }
        return pd.DataFrame({"risk": pipeline.predict(features)} | columns)
    columns = {"prediction": pipeline.predict(features)}
    if hasattr(pipeline, "predict_proba"):
        columns |= zip("p_" + pipeline.classes_, pipeline.predict_proba(features).T, strict=True)
    elif hasattr(pipeline, "decision_function") and len(pipeline.classes_) == 2:
        columns["decision"] = pipeline.decision_function(features)
    elif hasattr(pipeline, "decision_function"):
        columns |= zip("decision_" + pipeline.classes_, pipeline.decision_function(features).T, strict=True)
    return pd.DataFrame(columns)


def assert_same(given, wanted, where=""):
    assert list(given) == list(wanted), where
    for name, column in wanted.items():
        if column.dtype.kind == "f":
            np.testing.assert_allclose(
                given[name].astype(float), column, 1e-11, 1e-9, err_msg=f"{where} {name}"
            )
        else:
            assert given[name].fillna("").tolist() == column.astype(object).fillna("").tolist(), (
                f"{where} {name}"
            )


def check(runtimes, pipeline, features):
    wanted = expected(pipeline, features)
    for runtime in runtimes:
        assert_same(runtime.run(pipeline, features), wanted, getattr(runtime, "dialect", "onnx"))
