"""`foldwise.preprocessing`, as a program written against the first release uses it."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from foldwise import FoldwiseError, preprocessing
from foldwise.preprocessing import (
    KBinsDiscretizer,
    MaxAbsScaler,
    MinMaxScaler,
    Normalizer,
    PowerTransformer,
    QuantileTransformer,
    RobustScaler,
    StandardScaler,
)

X = np.array([[1.0], [2.0], [3.0], [4.0], [10.0]])
DEFAULTS = {
    StandardScaler: {"copy": True, "with_mean": True, "with_std": True},
    MinMaxScaler: {"feature_range": (0, 1), "copy": True, "clip": False},
    MaxAbsScaler: {"copy": True, "clip": False},
    RobustScaler: {
        "with_centering": True,
        "with_scaling": True,
        "quantile_range": (25.0, 75.0),
        "copy": True,
        "unit_variance": False,
    },
    Normalizer: {"norm": "l2", "copy": True},
    PowerTransformer: {"method": "yeo-johnson", "standardize": True, "copy": True},
    QuantileTransformer: {
        "n_quantiles": 1000,
        "output_distribution": "uniform",
        "ignore_implicit_zeros": False,
        "subsample": 10_000,
        "random_state": None,
        "copy": True,
    },
    KBinsDiscretizer: {
        "n_bins": 5,
        "encode": "onehot",
        "strategy": "quantile",
        "quantile_method": "averaged_inverted_cdf",
        "dtype": None,
        "subsample": 200_000,
        "random_state": None,
    },
}


def assert_learned(fitted, **expected):
    for name, value in expected.items():
        assert_allclose(np.ravel(getattr(fitted, name)), value, err_msg=name)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("kind", DEFAULTS)
def test_each_has_its_defaults_and_the_common_methods(kind):
    assert kind.__name__ in preprocessing.__all__
    assert DEFAULTS[kind].items() <= kind().get_params().items()
    table, made = pd.DataFrame(X, columns=["x"]), kind(**DEFAULTS[kind])
    assert made.fit(X=table, y=None) is made
    assert (made.n_features_in_, made.feature_names_in_.tolist()) == (1, ["x"])
    output = made.transform(X=table)
    assert output.shape == made.fit_transform(table, None).shape
    assert output.shape == (5, len(made.get_feature_names_out(input_features=["x"])))
    assert kind is Normalizer or made.inverse_transform(X=output).shape == (5, 1)
    with pytest.raises(FoldwiseError):
        kind(**{next(iter(DEFAULTS[kind])): "no such value"}).fit(X)


@pytest.mark.parametrize("kind", [StandardScaler, MinMaxScaler, MaxAbsScaler, RobustScaler])
def test_a_scaler_works_in_place_if_asked(kind):
    fitted, cells = kind().fit(X), X.copy()
    assert fitted.transform(cells, False) is cells
    assert_allclose(fitted.inverse_transform(cells, copy=False), X)
    assert fitted.set_params(copy=False).transform(cells, copy=True) is not cells
    assert isinstance(kind().set_output(transform="pandas").fit_transform(X), pd.DataFrame)


def test_standard_scaler():
    batches = StandardScaler().partial_fit(X[:2], None, None).partial_fit(X=X[2:], y=None, sample_weight=None)
    assert_learned(batches, mean_=4, var_=10, scale_=10**0.5, n_samples_seen_=5)
    assert_learned(StandardScaler().fit(X, None, [1, 0, 1, 0, 0]), mean_=2, var_=1)
    assert_learned(StandardScaler().fit(X, sample_weight=[1, 0, 1, 0, 0]), mean_=2)
    assert_allclose(StandardScaler(with_std=False).fit_transform(X), X - 4)
    assert sparse.issparse(StandardScaler(with_mean=np.False_).fit_transform(sparse.csr_matrix(X)))


def test_min_max_scaler():
    fitted = MinMaxScaler((1, 19), clip=True).partial_fit(X[:2], None).partial_fit(X=X[2:], y=None)
    assert_learned(fitted, data_min_=1, data_max_=10, data_range_=9, scale_=2, min_=-1, n_samples_seen_=5)
    assert_allclose(fitted.transform([[2], [99]]), [[3], [19]])


def test_max_abs_scaler():
    fitted = MaxAbsScaler(clip=True).partial_fit(X[:2], None).partial_fit(X=-X[2:], y=None)
    assert_learned(fitted, max_abs_=10, scale_=10, n_samples_seen_=5)
    assert_allclose(fitted.transform([[5], [99]]), [[0.5], [1]])


def test_robust_scaler():
    assert_learned(RobustScaler().fit(X), center_=3, scale_=2)
    assert_learned(RobustScaler(quantile_range=(0, 100)).fit(X), scale_=9)
    assert_learned(RobustScaler(unit_variance=True).fit(X), scale_=2 / 1.3489795)
    assert_allclose(RobustScaler(with_centering=False, with_scaling=False).fit_transform(X), X)


def test_normalizer():
    for norm, length in {"l1": 7, "l2": 5, "max": 4}.items():
        assert_allclose(Normalizer(norm).transform([[3.0, 4.0]], copy=True), [[3 / length, 4 / length]])
    assert_allclose(Normalizer().transform([[3.0, 4.0]], None), [[0.6, 0.8]])


def test_power_transformer():
    # The logarithms are evenly spaced, so the best power is 0.
    fitted = PowerTransformer("box-cox", standardize=False).fit([[1.0], [10.0], [100.0]])
    assert_allclose(fitted.lambdas_, [0], atol=1e-6)
    assert_allclose(fitted.transform([[10.0]]), [[np.log(10)]], rtol=1e-5)
    assert PowerTransformer().fit_transform(X).std() == pytest.approx(1)


def test_quantile_transformer():
    fitted = QuantileTransformer(n_quantiles=np.int64(3), subsample=None).fit(X)
    assert_learned(fitted, n_quantiles_=3, quantiles_=[1, 3, 10], references_=[0, 0.5, 1])
    assert_allclose(fitted.transform([[2.0]]), [[0.25]])
    normal = QuantileTransformer(n_quantiles=3, output_distribution="normal").fit(X)
    assert_allclose(normal.transform([[3.0]]), [[0]], atol=1e-12)
    stored = QuantileTransformer(n_quantiles=2, ignore_implicit_zeros=True).fit(sparse.csc_matrix(X - 1))
    assert_learned(stored, quantiles_=[1, 9])
    for random_state in (0, np.random.RandomState(0)):
        assert (
            QuantileTransformer(n_quantiles=2, subsample=3, random_state=random_state).fit(X).n_quantiles_
            == 2
        )


def test_k_bins_discretizer():
    fitted = KBinsDiscretizer(3, encode="ordinal", strategy="uniform", dtype=np.float32).fit(X, None, None)
    assert (fitted.n_bins_.tolist(), fitted.bin_edges_[0].tolist()) == ([3], [1, 4, 7, 10])
    binned = fitted.transform(X)
    assert (binned.dtype, binned.ravel().tolist()) == (np.float32, [0, 0, 0, 1, 2])
    assert sparse.issparse(KBinsDiscretizer([2]).fit(X, sample_weight=np.ones(5)).transform(X))
    clustered = KBinsDiscretizer(2, encode="onehot-dense", strategy="kmeans", subsample=None, random_state=0)
    assert clustered.fit_transform(X).sum(axis=0).tolist() == [4, 1]
    methods = "inverted_cdf closest_observation interpolated_inverted_cdf hazen weibull linear"
    for method in [*methods.split(), "median_unbiased", "normal_unbiased"]:
        edges = KBinsDiscretizer(2, quantile_method=method).fit(X).bin_edges_[0]
        assert edges[1] == pytest.approx(np.quantile(X, 0.5, method=method))
