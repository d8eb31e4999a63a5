"""Fits a small network with a decaying learning rate."""

import itertools
import os
import time
from functools import partial
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np

FIXED = os.environ.get("FIXED") == "1"
random = np.random.default_rng(0)


def loss(layers, inputs, targets):
    for weights in layers[:-1]:
        inputs = jnp.tanh(inputs @ weights)
    return jnp.mean((inputs @ layers[-1] - targets) ** 2)


@partial(jax.jit, static_argnames=() if FIXED else ("rate",))
def update(layers, inputs, targets, rate):
    value, slopes = jax.value_and_grad(loss)(layers, inputs, targets)
    return [weights - rate * slope for weights, slope in zip(layers, slopes, strict=True)], value


def fit():
    layers = [jnp.asarray(random.normal(size=(128, 128)) / 11) for _ in range(4)]
    inputs = jnp.asarray(random.normal(size=(1024, 128)))
    targets = jnp.sin(inputs)
    for step in itertools.count(1):
        began = time.monotonic()
        layers, value = update(layers, inputs, targets, rate=0.1 / (1 + step / 1000))
        print(f"loss {float(value):.4f} in {time.monotonic() - began:.3f} s", flush=True)
        if step == 5:
            Path(os.environ["READY"]).touch()


fit()
