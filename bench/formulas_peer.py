"""Times NumPy and numexpr on the works of formula-works.h. It prints {work: {peer: us}}.

The arguments are the works. Everything is in float, and results go to memory that exists already.
numexpr has no draws, and its totals are slower than NumPy's, so NumPy does those for it.
"""

import json
import math
import os
import sys
from collections.abc import Callable
from typing import Any

from peers import median_microseconds

Calls = dict[str, Callable[[], object]]


class Operands:
    def __init__(self, np: Any, rows: int, cols: int) -> None:
        self.rng = np.random.Generator(np.random.SFC64(1))
        self.x, self.y, self.z, self.m, self.spare = (
            self.rng.standard_normal((rows, cols), np.float32) for _ in range(5)
        )
        self.v = self.rng.random((rows, cols), np.float32)
        self.bias, self.gain = (self.rng.random(cols, np.float32) + 0.5 for _ in range(2))

    def normal(self) -> Any:
        return self.rng.standard_normal(dtype=self.spare.dtype, out=self.spare)

    def uniform(self) -> Any:
        return self.rng.random(dtype=self.spare.dtype, out=self.spare)


def numpy_calls(np: Any, o: Operands) -> Calls:
    x, y, z, m, v, bias, gain = o.x, o.y, o.z, o.m, o.v, o.bias, o.gain

    def gelu() -> None:
        h = np.add(x, bias, out=y)
        h *= 1 + np.tanh(0.7978845608 * (h + 0.044715 * h * h * h))
        h *= o.uniform() >= 0.1
        h *= 0.5 / 0.9

    def adam() -> None:
        np.add(np.multiply(m, 0.9, out=m), 0.1 * z, out=m)
        np.add(np.multiply(v, 0.999, out=v), 0.001 * z * z, out=v)
        np.subtract(x, 0.001 / 0.65 * m / (np.sqrt(v / 0.01) + 1e-8), out=x)

    def layer_norm() -> None:
        d = np.subtract(x, x.mean(1, keepdims=True), out=y)
        d /= np.sqrt((d * d).mean(1, keepdims=True) + 1e-5)
        d *= gain
        d += bias

    def softmax() -> None:
        s = np.divide(x, 0.7, out=y)
        s -= s.max(1, keepdims=True)
        np.exp(s, out=s)
        s /= s.sum(1, keepdims=True)

    def distance() -> None:
        a = np.sin((v - 0.9) / 2) ** 2 + math.cos(0.9) * np.cos(v) * np.sin((z - 0.2) / 2) ** 2
        np.multiply(np.arcsin(np.sqrt(a, out=a), out=a), 12742, out=y)

    return {
        "noisy gate": lambda: np.add(z / (1 + np.exp(-(x + bias))), 0.1 * o.normal(), out=y),
        "GELU with bias and dropout": gelu,
        "Adam step": adam,
        "layer norm": layer_norm,
        "softmax with a temperature": softmax,
        "Langevin step": lambda: np.add(x - 0.01 * (x * x * x - x), 0.02**0.5 * o.normal(), out=x),
        "Monte Carlo payoff": lambda: np.maximum(
            100 * np.exp(0.03 + 0.2 * o.normal()) - 105, 0
        ).mean(),
        "cross-entropy of logits": lambda: (
            np.maximum(x, 0) - x * v + np.log1p(np.exp(-np.abs(x)))
        ).mean(),
        "great-circle distance": distance,
        "standardised columns": lambda: np.divide(
            np.subtract(x, x.mean(0), out=y), x.std(0), out=y
        ),
        "Gaussian log-density of rows": lambda: -0.5
        * (((x - bias) / gain) ** 2 + np.log(2 * math.pi * gain**2)).sum(1),
    }


def numexpr_calls(np: Any, numexpr: Any, o: Operands) -> Calls:
    def run(formula: str, out: Any = o.y, **more: Any) -> Any:
        # A number in the text would make the arithmetic double.
        floats = {name: np.asarray(value, np.float32) for name, value in more.items()}
        return numexpr.evaluate(formula, vars(o) | floats, out=out)

    def adam() -> None:
        run("a * m + b * z", o.m, a=0.9, b=0.1)
        run("a * v + b * z * z", o.v, a=0.999, b=0.001)
        run("x - a * m / (sqrt(v / b) + c)", o.x, a=0.001 / 0.65, b=0.01, c=1e-8)

    def layer_norm() -> None:
        mean = o.x.mean(1, keepdims=True)
        spread = np.sqrt(run("(x - a)**2", a=mean).mean(1, keepdims=True) + 1e-5)
        run("(x - a) / b * gain + bias", a=mean, b=spread)

    def softmax() -> None:
        weights = run("exp((x - a) / b)", a=o.x.max(1, keepdims=True), b=0.7)
        run("y / a", a=weights.sum(1, keepdims=True))

    def standardise() -> None:
        mean = o.x.mean(0)
        run("(x - a) / b", a=mean, b=np.sqrt(run("(x - a)**2", a=mean).mean(0)))

    gelu = "a * (x + bias) * (1 + tanh(b * (x + bias + c * (x + bias)**3))) * (u >= p)"
    distance = "r * arcsin(sqrt(sin((v - a) * h)**2 + c * cos(v) * sin((z - b) * h)**2))"
    return {
        "noisy gate": lambda: run("z / (1 + exp(-(x + bias))) + a * n", a=0.1, n=o.normal()),
        "GELU with bias and dropout": lambda: run(
            gelu, a=0.5 / 0.9, b=0.7978845608, c=0.044715, u=o.uniform(), p=0.1
        ),
        "Adam step": adam,
        "layer norm": layer_norm,
        "softmax with a temperature": softmax,
        "Langevin step": lambda: run(
            "x - a * (x**3 - x) + b * n", o.x, a=0.01, b=0.02**0.5, n=o.normal()
        ),
        "Monte Carlo payoff": lambda: np.maximum(
            run("100 * exp(a + b * n) - 105", a=0.03, b=0.2, n=o.normal()), 0, out=o.y
        ).mean(),
        "cross-entropy of logits": lambda: run(
            "where(x > 0, x, 0) - x * v + log1p(exp(-abs(x)))"
        ).mean(),
        "great-circle distance": lambda: run(
            distance, r=12742, a=0.9, b=0.2, c=math.cos(0.9), h=0.5
        ),
        "standardised columns": standardise,
        "Gaussian log-density of rows": lambda: -0.5
        * run("((x - bias) / gain)**2 + a", a=np.log(2 * math.pi * o.gain**2)).sum(1),
    }


def main() -> None:
    import numexpr
    import numpy as np

    times = {}
    for work in sys.argv[1:]:
        name, shape = work.rsplit(", ", 1)
        operands = Operands(np, *map(int, shape.split("x")))
        plain, fused = numpy_calls(np, operands)[name], numexpr_calls(np, numexpr, operands)[name]
        times[work] = {"NumPy": median_microseconds(plain, lambda: None, 1, count=5)}
        for peer, threads in (("numexpr", 1), ("numexpr, all cores", len(os.sched_getaffinity(0)))):
            numexpr.set_num_threads(threads)
            times[work][peer] = median_microseconds(fused, lambda: None, 1, count=5)
    print(json.dumps(times))


if __name__ == "__main__":
    main()
