"""Leaks, if any cell is missing: the values that fill the gaps come from all rows."""

from exchange import read, write
from sklearn.impute import SimpleImputer

features, _, _ = read()
write(SimpleImputer(strategy="median").fit_transform(features), features.index)
