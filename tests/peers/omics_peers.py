"""Writes omics.csv, a simulated table, and omics_peers.json, some expected values of test_omics.py.

Run it in this folder, with robpy 0.0.6 and neuroHarmonize 2.5.2. They need an older NumPy and scikit-learn
than the tests do.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from neuroHarmonize import harmonizationApply, harmonizationLearn
from robpy.preprocessing import RobustPowerTransformer

random, rows = np.random.default_rng(0), 60
lab = np.arange(rows) % 3
age, sex = random.uniform(30, 80, rows).round(), random.integers(2, size=rows)
genes = (
    random.normal(size=(rows, 16)) * random.uniform(0.5, 2, (3, 16))[lab] + random.normal(8, 1, (3, 16))[lab]
)
genes += np.outer(age / 20, random.normal(size=16)) + np.outer(sex, random.normal(size=16))
signal = genes[:, :6] @ np.linspace(1, 0.3, 6) + random.normal(size=rows)
table = pd.DataFrame(genes.round(3)).add_prefix("g")
skewed = pd.DataFrame({"right": random.lognormal(1, 0.7, rows), "even": random.normal(20, 3, rows)})
skewed["left"] = 30 - skewed.right
skewed.iloc[:3, :2] *= 25
others = {"lab": np.array(list("abc"))[lab], "age": age, "sex": np.array(["f", "m"])[sex]}
others |= {"number": signal.round(3), "class": (signal > np.median(signal)).astype(int)}
others |= {"set": np.where(np.arange(rows) < 48, "training", "new")}
table = pd.concat([table, skewed.round(3)], axis=1).assign(**others)
table.to_csv("omics.csv", index=False)

training, new = table[:48], table[48:]
expected = {}
for method in ("boxcox", "yeojohnson"):
    for name in skewed:
        peer = RobustPowerTransformer(method)
        # robpy does arithmetic on this list when it widens the range.
        peer.lambda_range = np.array(peer.lambda_range)
        peer.fit(training[name].to_numpy())
        if method == "boxcox":
            # It then also forgets the median that it divided by.
            peer.scale_pre = training[name].median()
        expected[f"{method} {name}"] = [peer.lambda_rew, *peer.transform(new[name].to_numpy())]
covariates = [rows[["lab", "age"]].rename(columns={"lab": "SITE"}) for rows in (training, new)]
model, _ = harmonizationLearn(training.filter(regex="^g").to_numpy(), covariates[0])
expected["combat"] = harmonizationApply(new.filter(regex="^g").to_numpy(), covariates[1], model).tolist()
Path("omics_peers.json").write_text(json.dumps(expected) + "\n")
