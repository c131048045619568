"""`foldwise.preprocessing` against scikit-learn's classes, and against arithmetic where those are wrong."""

import inspect

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn import preprocessing as sk

from foldwise import FoldwiseError, preprocessing

pytestmark = pytest.mark.filterwarnings("ignore")

CASES = [
    ("StandardScaler", {}),
    ("StandardScaler", {"with_mean": False}),
    ("StandardScaler", {"with_std": False}),
    ("StandardScaler", {"with_mean": False, "with_std": False}),
    ("MinMaxScaler", {}),
    ("MinMaxScaler", {"feature_range": (-2, 5), "clip": True}),
    ("MaxAbsScaler", {}),
    ("MaxAbsScaler", {"clip": True}),
    ("RobustScaler", {}),
    ("RobustScaler", {"quantile_range": (10, 60), "unit_variance": True, "with_centering": False}),
    ("RobustScaler", {"with_scaling": False}),
    *[("Normalizer", {"norm": norm}) for norm in ("l1", "l2", "max")],
    ("PowerTransformer", {}),
    ("PowerTransformer", {"standardize": False}),
    ("PowerTransformer", {"method": "box-cox"}),
    # With 33 or 65 quantiles, scikit-learn's shares are exact, and so break no tie.
    ("QuantileTransformer", {"n_quantiles": 65}),
    ("QuantileTransformer", {"n_quantiles": 33, "output_distribution": "normal"}),
    ("QuantileTransformer", {"n_quantiles": 33, "subsample": 50, "random_state": 0}),
    ("KBinsDiscretizer", {}),
    ("KBinsDiscretizer", {"encode": "ordinal", "strategy": "uniform", "n_bins": [2, 3, 4, 5, 6]}),
    ("KBinsDiscretizer", {"encode": "onehot-dense", "strategy": "kmeans", "dtype": np.float32}),
    ("KBinsDiscretizer", {"quantile_method": "linear", "subsample": 50, "random_state": 0}),
]


def table(seed, rows=90):
    """Skewed, signed, tied, mostly zero and constant columns."""
    random = np.random.default_rng(seed)
    columns = [random.lognormal(size=rows), random.normal(size=rows), random.poisson(3, rows)]
    return np.column_stack(
        [*columns, random.exponential(size=rows) * (random.random(rows) < 0.3), np.full(rows, 2.5)]
    )


def dense(X):
    return X.toarray() if sparse.issparse(X) else X


def assert_alike(ours, theirs, new, rtol):
    for name in (name for name in vars(theirs) if name.endswith("_") and not name.startswith("_")):
        mine, expected = getattr(ours, name), getattr(theirs, name)
        if name == "bin_edges_":
            mine, expected = np.concatenate(mine), np.concatenate(expected)
        assert (mine is None) == (expected is None), name
        assert np.shape(mine) == np.shape(expected), name
        assert_allclose(
            np.array(mine, dtype=float), np.array(expected, dtype=float), rtol, rtol, err_msg=name
        )
    mine, expected = ours.transform(new), theirs.transform(new)
    assert (sparse.issparse(mine), mine.dtype) == (sparse.issparse(expected), expected.dtype)
    assert_allclose(dense(mine), dense(expected), rtol, rtol)
    assert list(ours.get_feature_names_out()) == list(theirs.get_feature_names_out())
    if hasattr(theirs, "inverse_transform"):
        assert_allclose(
            dense(ours.inverse_transform(mine)), dense(theirs.inverse_transform(expected)), rtol, rtol
        )


def named_parameters(method):
    """scikit-learn's `**params` are for callbacks, which are not supported."""
    parameters = inspect.signature(method).parameters.values()
    return {parameter.name for parameter in parameters if parameter.kind != parameter.VAR_KEYWORD}


@pytest.mark.parametrize("name", preprocessing.__all__)
def test_arguments_defaults_and_methods_are_scikit_learns(name):
    ours, theirs = getattr(preprocessing, name), getattr(sk, name)
    assert ours().get_params() == theirs().get_params()
    for method in ("fit", "partial_fit", "transform", "inverse_transform"):
        assert hasattr(ours, method) == hasattr(theirs, method)
        if hasattr(theirs, method):
            assert named_parameters(getattr(ours, method)) >= named_parameters(getattr(theirs, method))


@pytest.mark.parametrize("form", ["plain", "gaps", "single", "sparse"])
@pytest.mark.parametrize(("name", "arguments"), CASES)
def test_results_are_scikit_learns(name, arguments, form):
    ours, theirs = getattr(preprocessing, name)(**arguments), getattr(sk, name)(**arguments)
    X, new = table(0), table(1, 30)
    if arguments.get("method") == "box-cox":
        X, new = abs(X[:, :4]) + 0.5, abs(new[:, :4]) + 0.5
    tags = theirs.__sklearn_tags__().input_tags
    if form == "gaps":
        X[::7, :2] = new[::5, 1] = np.nan
    elif form == "single":
        X, new = X.astype(np.float32), new.astype(np.float32)
    elif form == "sparse":
        X, new = sparse.csr_matrix(abs(X)), sparse.csc_matrix(abs(new))
    if (form == "gaps" and not tags.allow_nan) or (form == "sparse" and not tags.sparse):
        with pytest.raises((ValueError, TypeError), match=r"NaN|[sS]parse"):
            ours.fit(X)
    elif form == "single":
        # The arithmetic is in doubles, where scikit-learn's own rounding could break a tie.
        mine, expected = ours.fit(X).transform(new), theirs.fit(X.astype(float)).transform(new.astype(float))
        assert mine.dtype == np.float32
        assert_allclose(dense(mine), dense(expected), 1e-5, 1e-5)
    elif form == "sparse" and "subsample" in arguments:
        # scikit-learn samples each column's stored cells apart, so only the distribution is the same.
        assert_allclose(ours.fit(X).quantiles_[16], np.median(dense(X), axis=0), atol=0.6)
    else:
        is_rounded = name == "PowerTransformer" or "dtype" in arguments
        assert_alike(ours.fit(X), theirs.fit(X), new, 1e-5 if is_rounded else 1e-9)


@pytest.mark.parametrize("name", ["StandardScaler", "MinMaxScaler", "MaxAbsScaler"])
def test_batches_give_what_all_rows_do(name):
    X, ours = table(0), getattr(preprocessing, name)()
    X[:40, 1] = np.nan
    for batch in np.split(X, [1, 40, 41]):
        ours.partial_fit(batch)
    assert_alike(ours, getattr(sk, name)().fit(X), table(1), 1e-9)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("StandardScaler", {}),
        *[("KBinsDiscretizer", {"strategy": each}) for each in ("quantile", "uniform", "kmeans")],
    ],
)
def test_weights_count_as_in_scikit_learn(name, arguments):
    X, weights = table(0), np.random.default_rng(2).integers(0, 4, 90) * 0.5
    ours, theirs = (
        getattr(module, name)(**arguments).fit(X, sample_weight=weights) for module in (preprocessing, sk)
    )
    assert_alike(ours, theirs, table(1), 1e-9)


def test_implicit_zeros_can_be_ignored():
    X, arguments = sparse.csc_matrix(table(0)), {"n_quantiles": 17, "ignore_implicit_zeros": True}
    assert_alike(
        preprocessing.QuantileTransformer(**arguments).fit(X),
        sk.QuantileTransformer(**arguments).fit(X),
        X,
        1e-9,
    )


@pytest.mark.parametrize("name", preprocessing.__all__)
def test_input_is_changed_only_if_that_is_asked_for(name):
    X, kind = table(0), getattr(preprocessing, name)
    expected = dense(kind().fit_transform(X))
    assert np.array_equal(X, table(0))
    if name != "KBinsDiscretizer":
        assert kind(copy=False).fit_transform(X) is X
        assert np.array_equal(X, expected)


@pytest.mark.parametrize("name", preprocessing.__all__)
def test_a_bad_argument_raises(name):
    kind = getattr(preprocessing, name)
    for argument in kind().get_params().keys() - {"random_state"}:
        with pytest.raises(FoldwiseError, match=argument):
            kind(**{argument: "nonsense"}).fit(table(0))


@pytest.mark.parametrize("unit", [1e-200, 1e-20, 1e200, 1e307])
@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        *[
            (name, {})
            for name in ("StandardScaler", "MinMaxScaler", "MaxAbsScaler", "RobustScaler", "Normalizer")
        ],
        ("PowerTransformer", {"method": "box-cox"}),
        ("QuantileTransformer", {"output_distribution": "normal"}),
        ("KBinsDiscretizer", {"encode": "ordinal"}),
    ],
)
def test_units_change_nothing_where_they_mislead_scikit_learn(name, arguments, unit):
    X = np.random.default_rng(0).uniform(1, 9, (33, 2))
    expected = getattr(sk, name)(**arguments).fit_transform(X)
    assert_allclose(getattr(preprocessing, name)(**arguments).fit_transform(X * unit), expected, atol=1e-6)


def test_a_small_spread_on_a_large_offset_is_kept():
    years = 1e15 + np.arange(100.0)[:, None] % 2
    assert_allclose(abs(preprocessing.StandardScaler().fit_transform(years)), 1)
    collapsing = 1e5 + np.array([0.0, 1, 1, 2, 2, 3, 5, 8, 20, 60])[:, None]
    assert preprocessing.PowerTransformer("box-cox").fit_transform(collapsing).std() == pytest.approx(1)


@pytest.mark.parametrize("unit", [1, 0.25])
def test_weighted_quantiles_are_those_of_repeated_rows(unit):
    X, counts = table(0), np.arange(90) % 4
    X[::7, 0] = np.nan
    fitted = preprocessing.QuantileTransformer(n_quantiles=21).fit(X, sample_weight=counts * unit)
    expected = np.nanquantile(X.repeat(counts, axis=0), np.linspace(0, 1, 21), axis=0)
    assert_allclose(fitted.quantiles_, expected, rtol=1e-12, atol=1e-12)
