"""Times one Python peer's fills on the GPU, and prints {work: microseconds} as JSON.

Where a peer has several generators or ways to do the work, its fastest one counts.
"""

import json
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

SIDE = 1 << 14
SMALL_SIDE = 1 << 8
ROUNDS = 9
FILLS = (("float", "float32", SIDE), ("double", "float64", SIDE), ("small", "float32", SMALL_SIDE))

Timing = tuple[str, float]


def median_microseconds(
    call: Callable[[], object], wait: Callable[[], object], calls: int, count: int = ROUNDS
) -> float:
    """Uses the method of cases.h: the median of rounds of calls between two waits."""
    rounds = []
    for _ in range(1 + count):
        start = time.perf_counter()
        for _ in range(calls):
            call()
        wait()
        rounds.append((time.perf_counter() - start) / calls * 1e6)
    return statistics.median(rounds[1:])


def measure(work: str, call: Callable[[], object], wait: Callable[[], object]) -> Timing:
    return work, median_microseconds(call, wait, 1000 if work.endswith("small") else 10)


def compiled(function: Callable[..., object], *, whole: bool = True) -> Callable[..., object]:
    """For one shape. It discards the function that was compiled before, so time each at once."""
    import torch

    torch.compiler.reset()
    result: Callable[..., object] = torch.compile(function, dynamic=False, fullgraph=whole)
    return result


def compiled_into(target: Any, formula: Callable[[], object]) -> Callable[[], object]:
    return compiled(lambda: target.copy_(formula()))


def time_pytorch() -> Iterator[Timing]:
    import torch

    wait = torch.cuda.synchronize
    for suffix, dtype, side in FILLS:
        target = torch.empty(side, side, dtype=getattr(torch, dtype), device="cuda")
        yield measure(f"uniform {suffix}", target.uniform_, wait)
        yield measure(f"normal {suffix}", target.normal_, wait)
        for name, like in (("uniform", torch.rand_like), ("normal", torch.randn_like)):
            yield measure(f"{name} {suffix}", compiled_into(target, partial(like, target)), wait)

    probs, out, noise = (torch.rand(SIDE, SIDE, device="cuda") for _ in range(3))
    bias = torch.rand(SIDE, device="cuda")
    yield measure("binarize float", lambda: torch.bernoulli(probs, out=out), wait)
    yield measure("binarize float", lambda: out.bernoulli_(probs), wait)
    yield measure("add noise float", lambda: out.add_(noise.normal_(), alpha=0.1), wait)
    yield measure(
        "sigmoid binarize float",
        lambda: out.bernoulli_(torch.add(probs, bias, out=noise).sigmoid_()),
        wait,
    )
    formulas = {
        "binarize float": lambda: torch.rand_like(probs) < probs,
        "add noise float": lambda: out + 0.1 * torch.randn_like(out),
        "sigmoid binarize float": lambda: torch.rand_like(probs) < torch.sigmoid(probs + bias),
    }
    for work, formula in formulas.items():
        yield measure(work, compiled_into(out, formula), wait)


def time_cupy() -> Iterator[Timing]:
    import cupy
    from cupy_backends.cuda.libs import curand

    wait = cupy.cuda.Device().synchronize

    def time_generator(uniform: Callable[..., Any], normal: Callable[..., Any]) -> Iterator[Timing]:
        def time_fill(suffix: str, dtype: str, side: int) -> Iterator[Timing]:
            yield measure(f"uniform {suffix}", lambda: uniform((side, side), dtype=dtype), wait)
            yield measure(f"normal {suffix}", lambda: normal((side, side), dtype=dtype), wait)

        for fill in FILLS:
            yield from time_fill(*fill)

        shape = (SIDE, SIDE)
        probs, out = uniform(shape, dtype="float32"), uniform(shape, dtype="float32")
        binarize = cupy.ElementwiseKernel("T u, T p", "T y", "y = u < p")
        add_noise = cupy.ElementwiseKernel("T z", "T y", "y += 0.1f * z")
        yield measure(
            "binarize float", lambda: binarize(uniform(shape, dtype="float32"), probs, out), wait
        )
        yield measure(
            "add noise float", lambda: add_noise(normal(shape, dtype="float32"), out), wait
        )

    for method in (curand.CURAND_RNG_PSEUDO_DEFAULT, curand.CURAND_RNG_PSEUDO_PHILOX4_32_10):
        state = cupy.random.RandomState(1, method=method)
        yield from time_generator(state.random_sample, state.standard_normal)
    for bits in (cupy.random.XORWOW, cupy.random.Philox4x3210):
        generator = cupy.random.Generator(bits(1))
        yield from time_generator(generator.random, generator.standard_normal)


def time_jax() -> Iterator[Timing]:
    import jax

    jax.config.update("jax_enable_x64", True)
    if jax.default_backend() != "gpu":
        sys.exit("JAX has no GPU")

    def time_step(work: str, key: Any, dtype: str, side: int, step: Callable[..., Any]) -> Timing:
        # Donating the target lets XLA write in place.
        jitted = jax.jit(step, donate_argnums=1, keep_unused=True)
        target, probs = (jax.random.uniform(key, (side, side), dtype) for _ in range(2))

        def call() -> None:
            nonlocal target
            target = jitted(key, target, probs)

        return measure(work, call, lambda: target.block_until_ready())

    def uniform(key: Any, y: Any, _: Any) -> Any:
        return jax.random.uniform(key, y.shape, y.dtype)

    def normal(key: Any, y: Any, _: Any) -> Any:
        return jax.random.normal(key, y.shape, y.dtype)

    def binarize(key: Any, y: Any, probs: Any) -> Any:
        return jax.random.bernoulli(key, probs).astype(y.dtype)

    transforms: dict[str, Callable[[Any, Any, Any], Any]] = {
        "binarize float": binarize,
        "add noise float": lambda key, y, x: y + 0.1 * normal(key, y, x),
        "sigmoid binarize float": lambda key, y, x: binarize(key, y, jax.nn.sigmoid(x + x[0])),
    }
    for engine in ("threefry2x32", "rbg"):
        key = jax.random.key(1, impl=engine)
        for suffix, dtype, side in FILLS:
            yield time_step(f"uniform {suffix}", key, dtype, side, uniform)
            yield time_step(f"normal {suffix}", key, dtype, side, normal)
        for work, step in transforms.items():
            yield time_step(work, key, "float32", SIDE, step)


PEERS = {"PyTorch": time_pytorch, "CuPy": time_cupy, "JAX": time_jax}


def fastest_of(timings: Iterator[Timing]) -> dict[str, float]:
    fastest: dict[str, float] = {}
    for work, microseconds in timings:
        fastest[work] = min(microseconds, fastest.get(work, microseconds))
    return fastest


if __name__ == "__main__":
    print(json.dumps(fastest_of(PEERS[sys.argv[1]]())))
