"""The network in JAX, on whichever device that has: its answers, and steps of AdamW."""

from __future__ import annotations

import os
from typing import Any

import numpy as np

from plywise.engines.networks.policy import forward
from plywise.learn.replay import Arrays
from plywise.support.errors import Unsupported

try:
    import jax
    import jax.numpy as jnp
    import optax
except ImportError:
    raise Unsupported(
        "Training by alphazero needs JAX and Optax: pip install 'plywise[train]'"
    ) from None

_DECAY, _LARGEST_GRADIENT = 0.02, 2.0


def _convolve(planes: Any, weights: Any) -> Any:
    return jax.lax.conv_general_dilated(
        planes, weights, (1, 1), "SAME", dimension_numbers=("NHWC", "HWIO", "NHWC")
    )


def start_devices(threads: int) -> bool:
    """True if there is an accelerator. JAX chooses its threads once in a process."""
    os.environ.setdefault("PJRT_NPROC", str(threads))
    return bool(jax.default_backend() != "cpu")


class Learner:
    def __init__(self, weights: Arrays, fixed: Arrays) -> None:
        optimiser = optax.chain(
            optax.clip_by_global_norm(_LARGEST_GRADIENT),
            optax.scale_by_adam(),
            optax.add_decayed_weights(_DECAY),
        )

        def answer(weights: Any, features: Any, movers: Any) -> Any:
            return forward(weights | fixed, features, movers, jnp, _convolve)

        def loss(weights: Any, features: Any, movers: Any, policy: Any, values: Any) -> Any:
            logits, value_logits = answer(weights, features, movers)
            of_policy = optax.softmax_cross_entropy(
                jnp.where(policy < 0, -1e9, logits), policy.clip(0)
            )
            return (
                of_policy.mean() + optax.sigmoid_binary_cross_entropy(value_logits, values).mean()
            )

        def step(state: Any, rate: Any, batch: Any) -> Any:
            found, gradient = jax.value_and_grad(loss)(state[0], *batch)
            change, moments = optimiser.update(gradient, state[1], state[0])
            return (
                jax.tree.map(lambda own, pull: own - rate * pull, state[0], change),
                moments,
            ), found

        self._answer, self._step = jax.jit(answer), jax.jit(step, donate_argnums=0)
        self._state = jax.tree.map(jnp.array, (weights, optimiser.init(weights)))

    def logits(self, features: Any, movers: Any, size: int) -> Any:
        """Each size of batch is compiled anew, so batches are filled up to one."""
        spare = size - len(features)
        given = (
            np.pad(features, ((0, spare), (0, 0))) if spare else features,
            np.resize(movers, size).astype(np.int32),
        )
        return [np.asarray(each)[: len(features)] for each in self._answer(self._state[0], *given)]

    def step(self, rate: float, batch: tuple[Any, ...]) -> float:
        self._state, loss = self._step(self._state, np.float32(rate), batch)
        return float(loss)

    @property
    def weights(self) -> Arrays:
        return {name: np.array(array) for name, array in self._state[0].items()}

    def state(self) -> Arrays:
        weights, (_, adam, _) = self._state
        parts = {
            "weights": weights,
            "mean": adam.mu,
            "square": adam.nu,
            "steps": {"": adam.count[None]},
        }
        return {
            f"{part}/{name}": np.array(array)
            for part, own in parts.items()
            for name, array in own.items()
        }

    def restore(self, arrays: Arrays) -> None:
        def part(name: str) -> Any:
            return {key: jnp.array(arrays[f"{name}/{key}"]) for key in self._state[0]}

        before, adam, after = self._state[1]
        adam = adam._replace(
            count=jnp.array(arrays["steps/"][0]), mu=part("mean"), nu=part("square")
        )
        self._state = part("weights"), (before, adam, after)
