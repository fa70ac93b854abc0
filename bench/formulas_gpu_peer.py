"""Times torch.compile or JAX on the works of formula-works.h. It prints {work: us}.

The arguments are the peer, and then the works. Each work is compiled for its own shape.
"""

import json
import math
import sys
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from peers import compiled, median_microseconds

MATRICES = ("x", "z", "m", "v")
# The operands that a work's results replace.
UPDATES = {"Adam step": ("m", "v", "x"), "Langevin step": ("x",)}
CALLS, ROUNDS = 10, 3


def formulas(f: Any, o: Any) -> dict[str, Callable[[], Any]]:
    """f has the peer's functions, and o the operands."""
    x, z, m, v, bias, gain = o.x, o.z, o.m, o.v, o.bias, o.gain

    def adam() -> Any:
        m1, v1 = 0.9 * m + 0.1 * z, 0.999 * v + 0.001 * z**2
        return m1, v1, x - 0.001 * (m1 / 0.65) / (f.sqrt(v1 / 0.01) + 1e-8)

    def distance() -> Any:
        across = math.cos(0.9) * f.cos(v) * f.sin((z - 0.2) / 2) ** 2
        return 12742 * f.arcsin(f.sqrt(f.sin((v - 0.9) / 2) ** 2 + across))

    return {
        "noisy gate": lambda: f.sigmoid(x + bias) * z + 0.1 * f.normal(),
        "GELU with bias and dropout": lambda: f.dropout(f.gelu(x + bias), 0.1),
        "Adam step": adam,
        "layer norm": lambda: f.layer_norm(x, gain, bias),
        "softmax with a temperature": lambda: f.softmax(x / 0.7, 1),
        "Langevin step": lambda: (x - 0.01 * (x**3 - x) + 0.02**0.5 * f.normal(),),
        "Monte Carlo payoff": lambda: f.relu(100 * f.exp(0.03 + 0.2 * f.normal()) - 105).mean(),
        "cross-entropy of logits": lambda: (f.relu(x) - x * v + f.log1p(f.exp(-abs(x)))).mean(),
        "great-circle distance": distance,
        "standardised columns": lambda: (x - x.mean(0)) / f.column_std(x),
        "Gaussian log-density of rows": lambda: -0.5
        * (((x - bias) / gain) ** 2 + f.log(2 * math.pi * gain**2)).sum(1),
    }


def functions_of(module: Any, activations: Any, **own: Callable[..., Any]) -> SimpleNamespace:
    names = ("sqrt", "sin", "cos", "arcsin", "exp", "log", "log1p")
    shared = {name: getattr(module, name) for name in names}
    shared |= {name: getattr(activations, name) for name in ("sigmoid", "relu", "softmax")}
    return SimpleNamespace(**shared, **own)


def time_torch(name: str, rows: int, cols: int) -> float:
    import torch

    nn = torch.nn.functional
    o = SimpleNamespace(**{key: torch.randn(rows, cols, device="cuda") for key in MATRICES})
    o.v.uniform_()
    o.bias, o.gain = (torch.rand(cols, device="cuda") + 0.5 for _ in range(2))
    f = functions_of(
        torch,
        nn,
        normal=lambda: torch.randn_like(o.x),
        gelu=lambda h: nn.gelu(h, approximate="tanh"),
        dropout=nn.dropout,
        layer_norm=lambda x, gain, bias: nn.layer_norm(x, (cols,), gain, bias),
        column_std=lambda x: x.std(0, correction=0),
    )
    formula = formulas(f, o)[name]

    def step() -> Any:
        results = formula()
        if name not in UPDATES:
            return results
        return [getattr(o, key).copy_(new) for key, new in zip(UPDATES[name], results, strict=True)]

    return median_microseconds(compiled(step), torch.cuda.synchronize, CALLS, ROUNDS)


def time_jax(name: str, rows: int, cols: int) -> float:
    import jax

    jnp = jax.numpy
    keys = iter(jax.random.split(jax.random.key(1), 7))
    fixed = {key: jax.random.normal(next(keys), (rows, cols)) for key in MATRICES}
    fixed["v"] = jax.random.uniform(next(keys), (rows, cols))
    fixed |= {key: jax.random.uniform(next(keys), (cols,)) + 0.5 for key in ("bias", "gain")}
    updated = [fixed.pop(key) for key in UPDATES.get(name, ())]

    def step(key: Any, old: list[Any], others: dict[str, Any]) -> Any:
        f = functions_of(
            jnp,
            jax.nn,
            normal=lambda: jax.random.normal(key, (rows, cols)),
            gelu=jax.nn.gelu,
            dropout=lambda h, p: jnp.where(jax.random.bernoulli(key, p, h.shape), 0, h / (1 - p)),
            layer_norm=lambda x, gain, bias: jax.nn.standardize(x) * gain + bias,
            column_std=lambda x: x.std(0),
        )
        given = dict(zip(UPDATES.get(name, ()), old, strict=True))
        return formulas(f, SimpleNamespace(**others, **given))[name]()

    # Donating an operand lets XLA update it in place.
    jitted = jax.jit(step, donate_argnums=1)
    key, results = jax.random.key(2), None

    def call() -> None:
        nonlocal updated, results
        results = jitted(key, updated, fixed)
        updated = list(results) if updated else []

    return median_microseconds(call, lambda: jax.block_until_ready(results), CALLS, ROUNDS)


PEERS = {"torch.compile": time_torch, "JAX": time_jax}


def main() -> None:
    times = {}
    for work in sys.argv[2:]:
        name, shape = work.rsplit(", ", 1)
        times[work] = PEERS[sys.argv[1]](name, *map(int, shape.split("x")))
    print(json.dumps(times))


if __name__ == "__main__":
    main()
