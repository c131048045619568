"""Leaks: the components come from all rows, though the imputer and the scaler are honest."""

from exchange import read, write
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

features, _, train = read()
scaled = make_pipeline(SimpleImputer(), StandardScaler()).fit(features[train]).transform(features)
write(PCA(2, svd_solver="full").fit_transform(scaled), features.index)
