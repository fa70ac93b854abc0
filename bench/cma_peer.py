"""Runs the Python package beside pycma, and prints JSON.

`bbob` gives {dimensions: {who: [the share of targets reached, for each function]}}.
`speed` gives {dimensions: {who: microseconds an evaluation}}.
"""

import json
import os
import sys
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["CUMATRIX_NUM_THREADS"] = "1"
warnings.simplefilter("ignore")

import cma  # noqa: E402
import ioh  # noqa: E402
import numpy as np  # noqa: E402

import cumatrix  # noqa: E402

FUNCTIONS, INSTANCES, EVALUATIONS_EACH = range(1, 25), range(4, 9), 10_000
TARGETS = np.logspace(2, -8, 51)
QUIET = {"verbose": -9, "verb_log": 0}


def with_cumatrix(problem: Any, dim: int, seed: int) -> None:
    cumatrix.minimize(
        problem,
        [(-5, 5)] * dim,
        vectorized=True,
        seed=seed,
        evaluations=EVALUATIONS_EACH * dim,
        target=problem.optimum.y + TARGETS[-1] / 2,
    )


def with_pycma(problem: Any, dim: int, seed: int) -> None:
    """IPOP, as its own BBOB experiments set it up: unbounded, from within 4 of the middle."""
    starts = np.random.default_rng(seed)
    limits = {"maxfevals": EVALUATIONS_EACH * dim, "ftarget": problem.optimum.y + TARGETS[-1] / 2}
    options = QUIET | limits | {"seed": seed}
    cma.fmin2(
        None,
        lambda: starts.uniform(-4, 4, dim),
        2,
        options,
        restarts=20,
        parallel_objective=lambda points: list(problem(points)),
    )


def share_of_targets(case: tuple[Callable[[Any, int, int], None], int, int, int]) -> float:
    solve, dim, function, instance = case
    problem = ioh.get_problem(function, instance, dim)
    solve(problem, dim, 100 * function + instance)
    return float(np.mean(problem.state.current_best.y - problem.optimum.y <= TARGETS))


def bbob(dim: int) -> dict[str, list[float]]:
    shares = {}
    with ProcessPoolExecutor() as pool:
        for who, solve in (("cumatrix", with_cumatrix), ("pycma", with_pycma)):
            cases = [(solve, dim, f, instance) for f in FUNCTIONS for instance in INSTANCES]
            found = np.reshape(list(pool.map(share_of_targets, cases)), (len(FUNCTIONS), -1))
            shares[who] = found.mean(axis=1).tolist()
    return shares


def speed(dim: int) -> dict[str, float]:
    """On an ellipsoid, which costs little, and for too few evaluations for a run to end."""
    scales, evaluations = np.logspace(0, 6, dim), 300 * dim

    def ellipsoid(points: Any) -> Any:
        return np.square(points) @ scales

    def ours(fun: Any) -> None:
        options: dict[str, Any] = {"vectorized": True} if callable(fun) else {"data": {"s": scales}}
        cumatrix.minimize(fun, [(-5, 5)] * dim, method="cma", evaluations=evaluations, **options)

    def theirs() -> None:
        run = cma.CMAEvolutionStrategy(np.ones(dim), 2, QUIET)
        while run.countevals < evaluations:
            points = run.ask()
            run.tell(points, ellipsoid(points))

    def microseconds(call: Callable[[], None]) -> float:
        times = []
        for _ in range(5):
            start = time.perf_counter()
            call()
            times.append(time.perf_counter() - start)
        return float(np.median(times)) / evaluations * 1e6

    return {
        "formula": microseconds(lambda: ours("sum(s * x^2)")),
        "NumPy function": microseconds(lambda: ours(ellipsoid)),
        "pycma": microseconds(theirs),
    }


if __name__ == "__main__":
    measure, dims = (bbob, (10, 20)) if sys.argv[1] == "bbob" else (speed, (3, 10, 40, 100))
    print(json.dumps({dim: measure(dim) for dim in dims}))
