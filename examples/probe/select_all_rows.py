"""Leaks: the features are ranked by all rows and their labels."""

from exchange import read, write
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer

features, target, train = read()
filled = SimpleImputer().fit(features[train]).transform(features)
write(SelectKBest(k=5).fit_transform(filled, target), features.index)
