"""Times the runs of CMA-ES of swarm-bench.cc in JAX, and prints {peer: {work: microseconds}}.

All generations are one compiled function, with the same active update and Cholesky factor. It has
no bounds and no rules for stopping. The fastest generator and way to factor count. The textbook's
form, with eigenvectors, is timed too.
"""

import itertools
import json
import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import jax
import numpy as np
from peers import Timing, fastest_of, median_microseconds

jax.config.update("jax_enable_x64", True)
jnp = jax.numpy
SIZES = ((1024, 10, 200), (1024, 30, 500), (1024, 100, 200))
MOST_SMALL_DIM = 32  # Above it only the library's Cholesky is worth trying.


class Rates:
    def __init__(self, n: int) -> None:
        self.population = 4 + int(3 * math.log(n))
        raw = np.log((self.population + 1) / 2 / np.arange(1, self.population + 1))
        good, bad = raw[raw > 0], raw[raw <= 0]
        self.parents = mu = float(good.sum() ** 2 / (good**2).sum())
        self.step = (mu + 2) / (n + mu + 5)
        self.damping = 1 + self.step
        self.path = (4 + mu / n) / (n + 4 + 2 * mu / n)
        self.one = 2 / ((n + 1.3) ** 2 + mu)
        self.many = 2 * (mu + 1 / mu - 1.75) / ((n + 2) ** 2 + mu)
        negative = min(1 + self.one / self.many, (1 - self.one - self.many) / (n * self.many))
        self.weights = np.where(raw > 0, raw / good.sum(), raw * negative / -bad.sum())
        self.length = math.sqrt(n) * (1 - 1 / (4 * n))
        self.period = max(1, int(0.5 / (n * (self.one + self.many))))


def unrolled_cholesky(matrix: Any) -> Any:
    """Fused kernels, which can beat the library's for small matrices."""
    columns, rows = [], jnp.arange(len(matrix))
    for j in range(len(matrix)):
        column = jnp.where(rows >= j, matrix[j] * jax.lax.rsqrt(matrix[j, j]), 0)
        matrix = matrix - jnp.outer(column, column)
        columns.append(column)
    return jnp.stack(columns, 1)


def root_by_eigenvectors(matrix: Any) -> Any:
    values, vectors = jnp.linalg.eigh(matrix)
    return (vectors * jnp.sqrt(values)) @ vectors.T


def generation(rates: Rates, state: tuple[Any, ...], factor: Any, z: Any) -> tuple[Any, ...]:
    mean, sigma, step_path, path, covariance, best, best_x = state
    y = z @ factor.T
    x = mean + sigma * y
    values = (100 * (x[:, 1:] - x[:, :-1] ** 2) ** 2 + (1 - x[:, :-1]) ** 2).sum(1)
    weights = jnp.asarray(rates.weights, z.dtype)[(values[None] < values[:, None]).sum(1)]
    good = jnp.maximum(weights, 0)
    shift = good @ y

    def followed(old: Any, rate: float, new: Any) -> Any:
        return (1 - rate) * old + math.sqrt(rate * (2 - rate) * rates.parents) * new

    step_path, path = followed(step_path, rates.step, good @ z), followed(path, rates.path, shift)
    active = jnp.where(weights < 0, weights * len(mean) / (z * z).sum(1), weights)
    keep = 1 - rates.one - rates.many * float(rates.weights.sum())
    covariance = keep * covariance + rates.one * jnp.outer(path, path)
    change = rates.step / rates.damping * (jnp.linalg.norm(step_path) / rates.length - 1)
    return (
        mean + sigma * shift,
        sigma * jnp.exp(change),
        step_path,
        path,
        covariance + rates.many * (y.T * active) @ y,
        jnp.minimum(best, values.min()),
        jnp.where(values.min() < best, x[values.argmin()], best_x),
    )


def minimize(key: Any, size: tuple[int, int, int], cholesky: Any) -> Any:
    (runs, n, generations), dtype = size, jnp.float64
    rates = Rates(n)

    def period(index: Any, state: Any) -> Any:
        factor = jax.vmap(cholesky)(state[4])
        shape = (rates.period, runs, rates.population, n)
        for z in jax.random.normal(jax.random.fold_in(key, index), shape, jnp.float32):
            state = jax.vmap(partial(generation, rates))(state, factor, z.astype(dtype))
        return state

    mean = jax.random.uniform(key, (runs, n), dtype, -4, 4)
    identity = jnp.tile(jnp.eye(n, dtype=dtype), (runs, 1, 1))
    each = jnp.ones(runs, dtype)
    start = (mean, 2 * each, 0 * mean, 0 * mean, identity, jnp.inf * each, mean)
    return jax.lax.fori_loop(0, generations // rates.period, period, start)[5:]


def compiled(way: tuple[tuple[int, int, int], str, Any]) -> Any:
    size, generator, cholesky = way
    key = jax.random.key(0, impl=generator)
    run = jax.jit(partial(minimize, size=size, cholesky=cholesky)).lower(key).compile()
    return lambda: jax.block_until_ready(run(key))


def time_jax(*factors: Any) -> Iterator[Timing]:
    every = itertools.product(SIZES, ("threefry2x32", "unsafe_rbg"), factors)
    ways = [way for way in every if way[2] is jnp.linalg.cholesky or way[0][1] <= MOST_SMALL_DIM]
    with ThreadPoolExecutor() as pool:  # Compiling takes far longer than running.
        calls = list(pool.map(compiled, ways))
    for ((runs, n, generations), _, _), call in zip(ways, calls, strict=True):
        done = generations - generations % Rates(n).period
        yield f"{runs} x {n}", median_microseconds(call, lambda: None, calls=1, count=3) / done


if __name__ == "__main__":
    fastest = fastest_of(time_jax(jnp.linalg.cholesky, unrolled_cholesky))
    print(json.dumps({"JAX": fastest, "JAX with eigh": fastest_of(time_jax(root_by_eigenvectors))}))
