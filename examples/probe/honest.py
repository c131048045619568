"""No leak: every step is fitted on the training rows, and then applied to all rows."""

from exchange import read, write
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

features, target, train = read()
steps = make_pipeline(SimpleImputer(), StandardScaler(), SelectKBest(k=5), PCA(2, svd_solver="full"))
steps.fit(features[train], target[train])
write(steps.transform(features), features.index)
