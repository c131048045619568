"""Leaks: the held-out rows are scaled by their own means and standard deviations."""

import numpy as np
from exchange import read, write
from sklearn.preprocessing import StandardScaler

features, _, train = read()
scaled = np.empty(features.shape)
scaled[train] = StandardScaler().fit_transform(features[train])
scaled[~train] = StandardScaler().fit_transform(features[~train])
write(scaled, features.index)
