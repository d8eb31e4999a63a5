"""Searches for a network's settings."""

import os
import threading
from pathlib import Path

import numpy as np
from joblib import parallel_config
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import cross_val_score

features, labels = np.random.rand(100_000, 40), np.random.randint(2, size=100_000)
model = HistGradientBoostingClassifier(max_iter=50_000, early_stopping=False)
threading.Timer(8, Path(os.environ["READY"]).touch).start()
with parallel_config("loky", inner_max_num_threads=8):
    cross_val_score(model, features, labels, n_jobs=2)
