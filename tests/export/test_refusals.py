"""What an export cannot express is refused by name."""

import numpy as np
import pandas as pd
import pytest
from pipelines import fitted, simulated

from foldwise import FoldwiseError

pytestmark = pytest.mark.filterwarnings("ignore::foldwise.FoldwiseWarning")


@pytest.mark.parametrize(
    ("steps", "model", "message"),
    [
        ("quantile(output=normal)", "tree", r"step quantile: `quantile\(output=normal\)` cannot"),
        ("tmm(on=[visits, year])", "none", "step tmm"),
        ("clr(on=[visits, year], offset=1)", "tree", "model tree: .* last bits that step clr"),
        ("yeojohnson, rowrank", "none", "step rowrank: .* last bits that step yeojohnson"),
        ("impute", "knn", "model knn"),
        ("impute", "svm(kernel=rbf, c=1)", "model svm: .*kernel=rbf"),
    ],
)
def test_what_cannot_be_expressed_is_refused_by_name(tmp_path, steps, model, message):
    pipeline = fitted(steps, model)
    for export in (pipeline.to_sql, lambda: pipeline.to_onnx(tmp_path / "model.onnx")):
        with pytest.raises(FoldwiseError, match=message):
            export()
    assert not list(tmp_path.iterdir())


def test_text_and_names_that_a_runtime_cannot_take_are_refused(tmp_path):
    genotypes = fitted("onehot", features=pd.DataFrame({"gene": np.resize(["Aa", "aa"], 200)}))
    with pytest.raises(FoldwiseError, match=r"leave column `gene` as text.*`onehot`"):
        fitted("none", features=pd.DataFrame({"gene": np.resize(["Aa", "aa"], 200)})).to_onnx(tmp_path / "m")
    with pytest.raises(FoldwiseError, match="cannot tell `gene=Aa` from `gene=aa`"):
        genotypes.to_sql("duckdb")
    assert '"gene=Aa"' in genotypes.to_sql("postgres")

    def named(*names, model="linear"):
        return fitted("impute", model, "signed", simulated()[0].iloc[:, : len(names)].set_axis(names, axis=1))

    for export, message in [
        (lambda: named("age", "AGE").to_sql("sqlite"), "ignores letter case"),
        (lambda: named("é" * 32 + "1", "é" * 32 + "2").to_sql("postgres"), "reads 63 bytes"),
        (lambda: named("é" * 32, model="none").to_sql("postgres"), "would cut the name"),
        (lambda: named("age").to_sql(keep="prediction"), "two columns named `prediction`"),
        (lambda: named("age").to_sql(table=""), "is empty"),
        (lambda: named("age").to_sql("oracle"), "no dialect `oracle`"),
    ]:
        with pytest.raises(FoldwiseError, match=message):
            export()
