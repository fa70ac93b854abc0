"""Times one Python peer's distributions, and prints {work: microseconds} as JSON.

Where a peer has several generators, types or ways to do the work, its fastest one counts. It gets
its parameters in the type it wants, so no conversion is timed.
"""

import json
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from peers import Timing, compiled, fastest_of, median_microseconds

GPU_ELEMENTS = 1 << 26
CPU_ELEMENTS = 1 << 22

Floats: TypeAlias = NDArray[np.float32]


def make_cases(elements: int) -> Iterator[tuple[str, list[Floats]]]:
    """The inputs of samples-bench.cc."""
    rng = np.random.default_rng(1)

    def constant(value: float) -> Floats:
        return np.full(elements, value, np.float32)

    def uniform(low: float = 0, high: float = 1) -> Floats:
        return np.asarray(low + (high - low) * rng.random(elements, np.float32), np.float32)

    def powers_of_ten(low: float, high: float) -> Floats:
        return np.power(np.float32(10), uniform(low, high))

    yield "binomial 20, 0.2", [constant(20), constant(0.2)]
    yield "binomial 1000, 0.3", [constant(1000), constant(0.3)]
    yield "binomial mixed", [np.floor(powers_of_ten(0, 6)), uniform()]
    yield "Poisson 4", [constant(4)]
    yield "Poisson 100", [constant(100)]
    yield "Poisson mixed", [powers_of_ten(-1, 4)]
    yield "gamma 0.5", [constant(0.5)]
    yield "gamma 3", [constant(3)]
    yield "gamma mixed", [powers_of_ten(-1, 2)]
    for cols in (16, 1024, 32768):
        yield f"categorical of {cols}", [uniform().reshape(-1, cols)]


def measure(work: str, call: Callable[[], object], wait: Callable[[], object]) -> Timing:
    """A slow call is timed in rounds of one, and one that takes over 0.1 s on a GPU only once."""
    seconds = 0.0
    for _ in range(2):
        start = time.perf_counter()
        call()
        wait()
        seconds = time.perf_counter() - start
    if seconds > 0.1 and wait is not do_nothing:
        return work, seconds * 1e6
    return work, median_microseconds(call, wait, 5 if seconds < 0.01 else 1)


def do_nothing() -> None:
    pass


def time_pytorch() -> Iterator[Timing]:
    import torch

    def search(weights: Any) -> Any:
        sums = weights.cumsum(1)
        return torch.searchsorted(sums, torch.rand_like(sums[:, -1:]) * sums[:, -1:])

    def race(weights: Any) -> Any:
        return (weights / torch.empty_like(weights).exponential_()).argmax(1)

    ways: dict[str, list[Callable[..., Any]]] = {
        "binomial": [torch.binomial],
        "Poisson": [torch.poisson],
        "gamma": [torch._standard_gamma],
        "categorical": [partial(torch.multinomial, num_samples=1), search, race],
    }
    for work, inputs in make_cases(GPU_ELEMENTS):
        tensors = [torch.from_numpy(array).cuda() for array in inputs]
        for way in ways[work.split()[0]]:
            yield measure(work, partial(way, *tensors), torch.cuda.synchronize)
            if way in (search, race):  # For the others, torch.compile calls the eager kernel.
                yield measure(work, partial(compiled(way), *tensors), torch.cuda.synchronize)


def time_cupy() -> Iterator[Timing]:
    import cupy

    legacy = cupy.random.RandomState(1)
    modern = [cupy.random.Generator(b(1)) for b in (cupy.random.XORWOW, cupy.random.Philox4x3210)]

    def search(weights: Any) -> Any:
        sums = weights.cumsum(1)
        return (sums < legacy.random_sample((len(sums), 1), "float32") * sums[:, -1:]).sum(1)

    def race(weights: Any) -> Any:
        return (cupy.log(legacy.random_sample(weights.shape, "float32")) / weights).argmax(1)

    def ways_of(kind: str, floats: list[Any]) -> Iterator[Callable[[], object]]:
        wide = [array.astype("float64") for array in floats]
        if kind == "binomial":
            yield partial(legacy.binomial, floats[0].astype("int32"), floats[1], dtype="float32")
            yield from (partial(g.binomial, wide[0].astype("int64"), wide[1]) for g in modern)
        elif kind == "Poisson":
            yield partial(legacy.poisson, floats[0], dtype="float32")
            yield from (partial(g.poisson, wide[0]) for g in modern)
        elif kind == "gamma":
            yield partial(legacy.standard_gamma, floats[0], dtype="float32")
            yield from (partial(g.standard_gamma, wide[0]) for g in modern)
        else:
            yield from (partial(way, floats[0]) for way in (search, race))

    for work, inputs in make_cases(GPU_ELEMENTS):
        for call in ways_of(work.split()[0], [cupy.asarray(array) for array in inputs]):
            yield measure(work, call, cupy.cuda.Device().synchronize)


def time_jax() -> Iterator[Timing]:
    import jax

    if jax.default_backend() != "gpu":
        sys.exit("JAX has no GPU")

    def search(key: Any, weights: Any) -> Any:
        sums = weights.cumsum(1)
        return (sums < jax.random.uniform(key, (len(sums), 1)) * sums[:, -1:]).sum(1)

    def race(key: Any, weights: Any) -> Any:
        return jax.random.categorical(key, jax.numpy.log(weights))

    def time_step(work: str, step: Callable[..., Any], *arguments: Any) -> Timing:
        result: Any = None

        def call() -> None:
            nonlocal result
            result = step(*arguments)

        return measure(work, call, lambda: result.block_until_ready())

    ways = {
        "binomial": [jax.jit(jax.random.binomial)],
        "Poisson": [jax.jit(jax.random.poisson)],
        "gamma": [jax.jit(jax.random.gamma)],
        "categorical": [jax.jit(search), jax.jit(race)],
    }
    for work, inputs in make_cases(GPU_ELEMENTS):
        kind = work.split()[0]
        arrays = [jax.device_put(array) for array in inputs]
        # With rbg, JAX has no Poisson, and one gamma call takes over half a minute.
        for engine in ["threefry2x32"] + ([] if kind in ("Poisson", "gamma") else ["rbg"]):
            for step in ways[kind]:
                yield time_step(work, step, jax.random.key(1, impl=engine), *arrays)


def time_numpy() -> Iterator[Timing]:
    generators = [np.random.Generator(bits(1)) for bits in (np.random.PCG64, np.random.SFC64)]
    for work, inputs in make_cases(CPU_ELEMENTS):
        wide = [array.astype(np.float64) for array in inputs]
        for g in generators:
            if work.startswith("binomial"):
                yield measure(work, partial(g.binomial, wide[0].astype(int), wide[1]), do_nothing)
            elif work.startswith("Poisson"):
                yield measure(work, partial(g.poisson, wide[0]), do_nothing)
            elif work.startswith("gamma"):
                yield measure(work, partial(g.standard_gamma, wide[0]), do_nothing)
                call = partial(g.standard_gamma, inputs[0], dtype=np.float32)
                yield measure(work, call, do_nothing)


SAMPLERS = {"PyTorch": time_pytorch, "CuPy": time_cupy, "JAX": time_jax, "NumPy": time_numpy}

if __name__ == "__main__":
    print(json.dumps(fastest_of(SAMPLERS[sys.argv[1]]())))
