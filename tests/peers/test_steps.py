"""Each step beside its peer, fitted on some rows and applied to others."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pydeseq2.preprocessing import deseq2_norm_fit, deseq2_norm_transform
from rnanorm import CPM, TMM
from scipy import optimize, special, stats
from sklearn import datasets
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.feature_selection import f_classif, r_regression
from sklearn.linear_model import LinearRegression
from sklearn.preprocessing import KBinsDiscretizer, PowerTransformer, QuantileTransformer, normalize, scale

CANCER, DIAGNOSIS = datasets.load_breast_cancer(return_X_y=True, as_frame=True)
POSITIVE = CANCER.loc[:, CANCER.min() > 0]


def halves(table):
    held_out = np.arange(len(table)) % 4 == 0
    return table[~held_out], table[held_out]


def simulated_counts():
    random = np.random.default_rng(0)
    means = random.lognormal(3, 2, 400) * random.uniform(0.3, 3, (24, 1))
    return pd.DataFrame(random.negative_binomial(3, 3 / (3 + means))).add_prefix("g")


@pytest.fixture(params=["simulated", "tb"])
def counts(request, public):
    if request.param == "simulated":
        return simulated_counts()
    return pd.read_csv(public("tb_rnaseq/counts.txt.gz"), sep="\t", index_col=0).T.reset_index(drop=True)


@pytest.fixture(params=["tall", "wide"])
def labelled(request, public):
    if request.param == "tall":
        return CANCER, DIAGNOSIS
    table = pd.read_csv(public("alon/alon.csv.gz"))
    return table.drop(columns="class").select_dtypes("number"), table["class"]


@pytest.mark.parametrize(
    ("step", "method", "table"),
    [
        ("boxcox", "box-cox", POSITIVE),
        ("yeojohnson", "yeo-johnson", CANCER),
        ("yeojohnson", "yeo-johnson", -CANCER),
        ("yeojohnson", "yeo-johnson", (CANCER - CANCER.quantile(0.3)) / CANCER.std()),
        ("yeojohnson", "yeo-johnson", (CANCER.quantile(0.2) - CANCER) * 100),
    ],
)
@pytest.mark.parametrize("standardize", [True, False])
def test_powers(fit, step, method, table, standardize):
    training, new = halves(table)
    fitted = fit(training, f"{step}(ddof=0, standardize={standardize})")
    peer = PowerTransformer(method, standardize=standardize).fit(training)
    assert_allclose(fitted.values("lambda"), peer.lambdas_, rtol=1e-5, atol=1e-6)
    assert_allclose(fitted.transform(new), peer.transform(new), rtol=1e-5, atol=1e-5)
    assert_allclose(fitted.transform(fitted.transform(new), "--inverse"), new, rtol=1e-9, atol=1e-9)


def test_powers_on_raw_intensities_are_at_least_as_likely_as_scipys(fit, public):
    table = pd.read_csv(public("golub/golub.csv.gz")).select_dtypes("number").iloc[:, :300]
    for (_, column), ours in zip(table.items(), fit(table, "yeojohnson").values("lambda"), strict=True):
        theirs = stats.yeojohnson_normmax(column.astype(float))
        assert ours == pytest.approx(theirs, rel=1e-5, abs=1e-6)
        assert stats.yeojohnson_llf(ours, column) >= stats.yeojohnson_llf(theirs, column) - 1e-9


def test_fixed_and_bounded_powers(fit):
    training, new = halves(POSITIVE)
    assert_allclose(
        fit(training, "boxcox(lambda=0.5, standardize=false)").transform(new), special.boxcox(new, 0.5)
    )

    def bounded(loss):
        return optimize.minimize_scalar(loss, bounds=(-0.2, 0.1), method="bounded", options={"xatol": 1e-9})

    theirs = [stats.boxcox_normmax(column, method="mle", optimizer=bounded) for _, column in training.items()]
    assert_allclose(fit(training, "boxcox(bounds=[-0.2, 0.1])").values("lambda"), theirs, atol=1e-6)


@pytest.mark.parametrize("knots", [20, 1000])
def test_quantile(fit, knots):
    # With ties, scikit-learn's result hangs on how its percentiles happen to round.
    training, new = halves(POSITIVE + np.random.default_rng(0).uniform(0, 1e-7, POSITIVE.shape))
    shares = QuantileTransformer(n_quantiles=min(knots, len(training))).fit(training).transform(new)
    assert_allclose(fit(training, f"quantile(knots={knots})").transform(new), shares, atol=1e-7)
    normal = stats.norm.ppf((shares * (len(training) - 1) + 0.5) / len(training))
    assert_allclose(
        fit(training, f"quantile(knots={knots}, output=normal)").transform(new), normal, atol=1e-6
    )


@pytest.mark.parametrize("strategy", ["quantile", "uniform"])
@pytest.mark.parametrize(("encode", "theirs"), [("ordinal", "ordinal"), ("onehot", "onehot-dense")])
def test_bin(fit, strategy, encode, theirs):
    training, new = halves(POSITIVE + np.random.default_rng(0).uniform(0, 1e-7, POSITIVE.shape))
    peer = KBinsDiscretizer(4, encode=theirs, strategy=strategy, quantile_method="linear").fit(training)
    assert_allclose(
        fit(training, f"bin(bins=4, strategy={strategy}, encode={encode})").transform(new),
        peer.transform(new),
    )


def test_kmeans_bins_are_lloyds_from_even_steps(fit):
    column = CANCER[["mean radius"]]
    start = column.min().item() + np.ptp(column) * (np.arange(4)[:, None] + 0.5) / 4
    centres = np.sort(KMeans(4, init=start, n_init=1, tol=0).fit(column).cluster_centers_.ravel())
    assert_allclose(
        fit(column, "bin(bins=4, strategy=kmeans)").parameters.value, (centres[1:] + centres[:-1]) / 2
    )


@pytest.mark.parametrize(
    ("step", "peer"),
    [
        ("sqrt", lambda _, new: np.sqrt(new)),
        ("asinh(cofactor=5)", lambda _, new: np.arcsinh(new / 5)),
        ("clip(low=1, high=50)", lambda _, new: new.clip(1, 50)),
        ("winsorize(lower=0.1)", lambda old, new: new.clip(old.quantile(0.1), old.quantile(0.99), axis=1)),
        ("cpm", lambda _, new: CPM().fit_transform(new)),
        ("clr(offset=1)", lambda _, new: np.log((new + 1).div(stats.gmean(new + 1, axis=1), axis=0))),
        ("normalize", lambda _, new: normalize(new)),
        ("normalize(norm=l1)", lambda _, new: normalize(new, "l1")),
        ("normalize(norm=max)", lambda _, new: normalize(new, "max")),
        ("rowzscore", lambda _, new: stats.zscore(new, axis=1, ddof=1)),
        ("rowrank", lambda _, new: stats.rankdata(new, axis=1)),
        ("topvar(k=7)", lambda old, new: new.loc[:, old.var().rank(ascending=False) <= 7]),
        ("expressed(min=10, fraction=0.5)", lambda old, new: new.loc[:, (old >= 10).mean() >= 0.5]),
    ],
)
def test_simple_steps(fit, step, peer):
    training, new = halves(simulated_counts())
    assert_allclose(fit(training, step).transform(new), peer(training, new), rtol=1e-12, atol=1e-12)


def test_sizefactors(fit, counts):
    training, new = halves(counts)
    theirs, _ = deseq2_norm_transform(new.to_numpy(), *deseq2_norm_fit(training.to_numpy()))
    assert_allclose(fit(training, "sizefactors").transform(new), theirs, rtol=1e-12)


@pytest.mark.parametrize("trims", [{}, {"m_trim": 0.1, "a_trim": 0.2}])
def test_tmm(fit, counts, trims):
    # RNAnorm drops the genes that are zero throughout a batch, so it gets none, and all rows at once.
    counts = counts.loc[:, halves(counts)[0].any()]
    training, _ = halves(counts)
    settings = ", ".join(f"{name}={value}" for name, value in trims.items())
    theirs = TMM(**trims).fit(training).transform(counts)
    assert_allclose(fit(training, f"tmm({settings})").transform(counts), theirs, rtol=1e-10)


def test_quantilenorm(fit, counts):
    training, new = halves(counts)
    reference = np.sort(training, axis=1).mean(axis=0)
    theirs = [
        pd.Series(reference[row.argsort().argsort()]).groupby(row).transform("mean") for row in new.to_numpy()
    ]
    assert_allclose(fit(training, "quantilenorm").transform(new), theirs, rtol=1e-12)


def test_residualize(fit):
    random = np.random.default_rng(0)
    table = CANCER.iloc[:, :5].assign(
        batch=random.choice(list("abc"), len(CANCER)), age=CANCER["worst area"] * 1e6
    )
    table.iloc[::9, 0] = np.nan
    training, new = halves(table)
    fitted = fit(training, "residualize(by=[batch, age])")
    ours, unseen = fitted.transform(new), fitted.transform(new.assign(batch="z"))
    assert list(ours) == list(CANCER.columns[:5])
    terms = pd.get_dummies(table[["batch"]], dtype=float).assign(age=scale(table.age))
    average = terms.loc[new.index].assign(**terms.loc[training.index].drop(columns="age").mean())
    for name in ours:
        present = training[name].dropna()
        peer = LinearRegression().fit(terms.loc[present.index], present)
        assert_allclose(ours[name], new[name] - peer.predict(terms.loc[new.index]), atol=1e-9)
        assert_allclose(unseen[name], new[name] - peer.predict(average), atol=1e-9)


def test_select_by_f(fit, labelled):
    features, target = labelled
    (training, new), scores = halves(features), f_classif(halves(features)[0], halves(target)[0])[0]
    fitted = fit(training, "select(k=10)", halves(target)[0])
    assert_allclose(fitted.values("score"), scores, rtol=1e-8, atol=1e-10)
    best = new.iloc[:, np.sort(np.argsort(-scores, kind="stable")[:10])]
    assert list(fitted.transform(new)) == list(best)


@pytest.mark.parametrize(
    ("by", "numeric", "score"),
    [
        ("f", True, lambda x, y: abs(r_regression(x.to_frame(), y)[0])),
        ("rank", True, lambda x, y: abs(stats.spearmanr(x, y).statistic)),
        ("f", False, lambda x, y: stats.f_oneway(*(x[y == label] for label in set(y))).statistic),
        ("rank", False, lambda x, y: stats.kruskal(*(x[y == label] for label in set(y))).statistic),
    ],
)
def test_select_scores_with_ties_and_gaps(fit, by, numeric, score):
    features, classes = datasets.load_wine(return_X_y=True, as_frame=True)
    target = features.pop("proline") if numeric else classes.map("c{}".format)
    features.iloc[::7, :4] = np.nan
    theirs = [score(column.dropna(), target[column.notna()]) for _, column in features.items()]
    assert_allclose(fit(features, f"select(k=3, by={by})", target).values("score"), theirs, rtol=1e-10)


@pytest.mark.parametrize(("k", "whiten"), [(5, False), (0.9, True)])
def test_pca(fit, labelled, k, whiten):
    training, new = halves(labelled[0] / labelled[0].std())
    peer = PCA(k, whiten=whiten, svd_solver="full").fit(training)
    ours = fit(training, f"pca(k={k}, whiten={whiten})").transform(new)
    assert list(ours) == [f"pc{number + 1}" for number in range(peer.n_components_)]
    assert_allclose(ours, peer.transform(new), atol=1e-8)


def test_kmeans_finds_the_same_clusters(fit):
    training, new = halves(
        pd.DataFrame(datasets.make_blobs(200, 6, centers=4, random_state=0)[0]).add_prefix("x")
    )
    theirs = KMeans(4, n_init=5, random_state=0).fit(training).transform(new)
    assert_allclose(np.sort(fit(training, "kmeans(k=4)").transform(new)), np.sort(theirs))
