"""Leaks: the means and standard deviations come from all rows."""

from exchange import read, write
from sklearn.preprocessing import StandardScaler

features, _, _ = read()
write(StandardScaler().fit_transform(features), features.index)
