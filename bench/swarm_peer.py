"""Times the ring swarm of swarm-bench.cc in JAX, and prints {work: microseconds an iteration}.

The whole run is one compiled function. The fastest generator, way to fetch the neighbours' best,
and unrolling of the loop counts.
"""

import itertools
import json
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import jax
from peers import Timing, fastest_of, median_microseconds

jnp = jax.numpy
BOUND, CONSTRICTION, PULL = 100.0, 0.72984, 2.05
SIZES = ((400, 50, 2000, (1, 20)), (65536, 1024, 300, (1,)))


def leaders_of(bests: Any, values: Any, gathers: bool) -> Any:
    before, after = jnp.roll(values, 1), jnp.roll(values, -1)
    step = jnp.where(after < jnp.minimum(before, values), 1, jnp.where(before < values, -1, 0))
    if gathers:
        return bests[(jnp.arange(len(values)) + step) % len(values)]
    step = step[:, None]
    return jnp.where(
        step == 0, bests, jnp.where(step < 0, jnp.roll(bests, 1, 0), jnp.roll(bests, -1, 0))
    )


def minimize(key: Any, shape: tuple[int, int], iterations: int, gathers: bool, unroll: int) -> Any:
    def iterate(iteration: Any, state: tuple[Any, ...]) -> tuple[Any, ...]:
        x, v, bests, best_values = state
        first, second = jax.random.split(jax.random.fold_in(key, iteration))
        own = PULL * jax.random.uniform(first, shape) * (bests - x)
        led = (
            PULL * jax.random.uniform(second, shape) * (leaders_of(bests, best_values, gathers) - x)
        )
        v = CONSTRICTION * (v + own + led)
        flown = x + v
        x = jnp.clip(flown, -BOUND, BOUND)
        values = (x * x).sum(1)
        gains = values < best_values
        return (
            x,
            jnp.where(x == flown, v, -0.5 * v),
            jnp.where(gains[:, None], x, bests),
            jnp.where(gains, values, best_values),
        )

    x, other = jax.random.uniform(key, (2, *shape), minval=-BOUND, maxval=BOUND)
    start = (x, (other - x) / 2, x, (x * x).sum(1))
    _, _, bests, values = jax.lax.fori_loop(1, iterations + 1, iterate, start, unroll=unroll)
    return values.min(), bests[values.argmin()]


def finished(run: Any, key: Any) -> Any:
    return jax.block_until_ready(run(key))


def compiled(shape: tuple[int, int], iterations: int, way: tuple[str, bool, int]) -> Any:
    generator, gathers, unroll = way
    run = partial(minimize, shape=shape, iterations=iterations, gathers=gathers, unroll=unroll)
    key = jax.random.key(0, impl=generator)
    return partial(finished, jax.jit(run).lower(key).compile(), key)


def time_jax() -> Iterator[Timing]:
    for particles, dim, iterations, unrolls in SIZES:
        ways = itertools.product(("threefry2x32", "unsafe_rbg"), (True, False), unrolls)
        with ThreadPoolExecutor() as pool:  # Compiling takes far longer than running.
            calls = list(pool.map(partial(compiled, (particles, dim), iterations), ways))
        for call in calls:
            total = median_microseconds(call, lambda: None, calls=1, count=3)
            yield f"{particles} x {dim}", total / iterations


if __name__ == "__main__":
    print(json.dumps(fastest_of(time_jax())))
