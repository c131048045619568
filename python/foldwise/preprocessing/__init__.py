"""scikit-learn's scalers and transformers, with its arguments, defaults and fitted attributes.

They give its results, except where those are wrong: `docs/reference/python.md` lists the cases.

>>> from foldwise.preprocessing import StandardScaler
>>> StandardScaler().fit([[3.0], [7.0]]).transform([[9.0]])
array([[2.]])
"""

from foldwise.preprocessing._bins import KBinsDiscretizer
from foldwise.preprocessing._normalizer import Normalizer
from foldwise.preprocessing._power import PowerTransformer
from foldwise.preprocessing._quantile import QuantileTransformer
from foldwise.preprocessing._scalers import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler

__all__ = [
    "KBinsDiscretizer",
    "MaxAbsScaler",
    "MinMaxScaler",
    "Normalizer",
    "PowerTransformer",
    "QuantileTransformer",
    "RobustScaler",
    "StandardScaler",
]
