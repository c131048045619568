"""Times robpy, which needs an environment of its own: `robust_powers.py METHOD FOLDER`."""

import sys
from functools import partial
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from robpy.preprocessing import RobustPowerTransformer
from tables import Array, Data
from timing import report


def power(method: str, values: Array) -> float:
    peer = RobustPowerTransformer(method)
    # robpy does arithmetic on this list when it widens the range.
    peer.lambda_range = np.array(peer.lambda_range)
    return float(peer.fit(values).lambda_rew)


def powers(method: str, data: Data) -> Array:
    folds = (data.x[data.fold != fold] for fold in np.unique(data.fold))
    return np.array(Parallel(2)(delayed(power)(method, column) for rows in folds for column in rows.T))


if __name__ == "__main__":
    # This starts the workers, so that no timing includes that.
    Parallel(2)(delayed(power)(sys.argv[1], np.arange(1.0, 50)) for _ in range(8))
    report(partial(powers, sys.argv[1]), Path(sys.argv[2]))
