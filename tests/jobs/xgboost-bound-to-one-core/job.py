"""Searches for a model's depth and learning rate in two worker processes."""

import multiprocessing
import os
import time
from pathlib import Path

import numpy as np

FIXED = os.environ.get("FIXED") == "1"
if not FIXED:
    os.environ["OMP_PROC_BIND"] = "true"


def score_candidate(seed):
    import xgboost

    began, used = time.monotonic(), time.process_time()
    random = np.random.default_rng(seed)
    features = random.normal(size=(20_000, 20))
    rows = xgboost.DMatrix(features, features[:, 0] * features[:, 1] > 0)
    options = {"max_depth": 6, "eta": random.uniform(0.05, 0.3), "nthread": 1}
    xgboost.train(options, rows, num_boost_round=40)
    share = (time.process_time() - used) / (time.monotonic() - began)
    return f"candidate {seed}: ran {share:.0%} of the time, on cores {os.sched_getaffinity(0)}"


if __name__ == "__main__":
    with multiprocessing.get_context("spawn").Pool(2) as pool:
        for done, result in enumerate(pool.imap_unordered(score_candidate, range(1000))):
            print(result, flush=True)
            if done == 3:
                Path(os.environ["READY"]).touch()
