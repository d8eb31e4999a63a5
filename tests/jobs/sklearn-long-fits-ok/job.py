"""Cross-validates a classifier."""

import os
import threading
from pathlib import Path

import numpy as np
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.model_selection import cross_val_score

features, labels = np.random.rand(30_000, 20), np.random.randint(2, size=30_000)
threading.Timer(6, Path(os.environ["READY"]).touch).start()
cross_val_score(GradientBoostingClassifier(n_estimators=5000), features, labels, n_jobs=2)
