from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from . import _core
from ._arrays import ON_HOST, Site, dtype_name, numpy_array, site_of
from ._core import Tensor
from ._generator import seed_from
from ._libraries import LIBRARY_OF, NUMPY, Array

_MESSAGES = {
    "target": "The target was reached.",
    "stall-iterations": "The best value stopped falling.",
    "iterations": "The iterations were used up.",
    "evaluations": "The evaluations were used up.",
    "time-limit": "The time was used up.",
    "not-yet": "The callback stopped the run.",
}


class OptimizeResult(dict[str, Any]):
    """As SciPy's, it is a dictionary whose keys are also attributes.

    Attributes:
        x: The best point.
        fun: Its value.
        nit: The iterations.
        nfev: The points that were evaluated.
        success: False if the callback stopped the run. A swarm cannot prove a minimum.
        status: 0 for success, and otherwise 1.
        message: Why the run ended.
        seed: The number that repeats the run.
    """

    __module__ = "cumatrix"

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None

    def __dir__(self) -> list[str]:
        return list(self)

    def __repr__(self) -> str:
        return "\n".join(f"{name:>8}: {value}" for name, value in self.items())


class _Population:
    """Passes the points of each iteration to the caller's function, in an array of their own."""

    def __init__(self, site: Site, dtype: str, dim: int, values_of: Callable[[Array], Any]) -> None:
        self._site, self._dtype, self._dim, self._values_of = site, dtype, dim, values_of
        self._points: Array = None

    def new_points(self, count: int) -> Tensor:
        self._points = self._site.empty((count, self._dim), self._dtype)
        return self._site.matrix(self._points, self._dtype)

    def values(self) -> Tensor:
        site, count = self._site, self._points.shape[0]
        site.finish(site.library.lend(self._points))
        values = self._values_of(self._points)
        if LIBRARY_OF[type(values)] not in (None, NUMPY) and site_of([values]) != site:
            values = numpy_array(values)
        values = site.array(values.detach() if hasattr(values, "detach") else values)
        if tuple(values.shape) not in ((count,), (count, 1)):
            raise ValueError(
                f"fun must give one number for each point, and for {count} points it gave "
                f"the shape {tuple(values.shape)}"
            )
        return site.matrix(values, self._dtype, values.ndim)


def minimize(
    fun: Callable[..., Any] | str,
    bounds: Any,
    *,
    args: Any = (),
    x0: Any = None,
    seed: Any = None,
    evaluations: int | None = None,
    iterations: int | None = None,
    time_limit: float | None = None,
    target: float | None = None,
    stall_iterations: int = 0,
    stall_tolerance: float = 0,
    vectorized: bool = False,
    device: Any = None,
    dtype: Any = None,
    particles: int = 40,
    swarms: int = 1,
    topology: Literal["ring", "hollow-ring", "global", "von-neumann", "random"] = "ring",
    wall: Literal["damp", "zero", "reverse", "restart"] = "damp",
    callback: Callable[[OptimizeResult], bool | None] | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
) -> OptimizeResult:
    """Minimise a function within bounds, by a particle swarm.

    >>> found = minimize(lambda x: (x[0] - 1) ** 2 + abs(x[1]), [(-5, 5), (-5, 5)], seed=1)
    >>> round(float(found.x[0]), 6)
    1.0

    A run stops at the first limit that it meets, and with none after 1,000 iterations.

    Args:
        fun: It takes a point and `args`, and gives a number. NaN and infinities never win. It may
            also be the name of a built-in function, such as "rastrigin".
        bounds: A finite (low, high) for each dimension, or SciPy's `Bounds`.
        args: A tuple of further arguments for `fun`, or one.
        x0: A point, or one in each row, for the first particles.
        seed: As for `Generator`. A seed gives the same points on any device.
        evaluations: The most points to evaluate.
        iterations: The most iterations after the first points.
        time_limit: The most seconds.
        target: A value that is low enough.
        stall_iterations: Stop when for this many the best has not fallen by over `stall_tolerance`.
        stall_tolerance: See above.
        vectorized: Whether `fun` takes all the points, one in each row, and gives a value for each.
        device: Where the swarm and its points are. By default it is where `bounds` and `x0` are.
        dtype: float64, which is the default, or float32.
        particles: The size of a swarm.
        swarms: How many independent ones run side by side.
        topology: Whose best points a particle hears of.
        wall: What happens to a particle at a bound.
        callback: It gets the result so far after each iteration, and returns True to stop.
        checkpoint: A file that the run is saved to, and goes on from if it exists.
    """
    settings = dict(locals())
    settings["seed"] = None if seed is None else seed_from(seed)
    settings["checkpoint"] = checkpoint and os.fspath(checkpoint)
    site = site_of([bounds, x0], device=device, dtype=dtype)
    real = site.library.default_dtype("float64") if dtype is None else dtype_name(dtype)
    if real not in ("float32", "float64"):
        raise TypeError(f"the dtype must be float32 or float64, not {real}")
    args = args if isinstance(args, tuple) else (args,)
    box = _box_of(bounds, x0, real)

    def values_of(points: Array) -> Any:
        assert callable(fun)
        if vectorized:
            return fun(points, *args)
        return [_number_from(fun(point, *args)) for point in points]

    def observe(outcome: dict[str, Any]) -> bool:
        assert callback
        del outcome["stopped_by"]
        try:
            return not callback(OptimizeResult(outcome))
        except StopIteration:
            return False

    population = _Population(site, real, box.shape[1], values_of)
    outcome = _core.minimize(
        site.place(),
        ON_HOST.matrix(box, real),
        population.new_points,
        fun if isinstance(fun, str) else population.values,
        observe if callback else None,
        settings,
    )
    stop = outcome.pop("stopped_by")
    outcome["x"] = site.array(outcome["x"].astype(real))
    success = stop != "not-yet"
    return OptimizeResult(
        outcome, success=success, status=int(not success), message=_MESSAGES[stop]
    )


def _number_from(value: Any) -> float:
    if value is None:
        raise TypeError("fun gave None, and must return a number")
    return float(value.item() if hasattr(value, "item") else value)


def _box_of(bounds: Any, x0: Any, dtype: str) -> Array:
    """The lower bounds, the upper ones and the starting points, in rows."""
    starts = None if x0 is None else np.atleast_2d(numpy_array(x0))
    if hasattr(bounds, "lb"):
        like = () if starts is None else (starts[0],)
        bounds = np.stack(np.broadcast_arrays(bounds.lb, bounds.ub, *like)[:2], -1)
    pairs = np.array(bounds if isinstance(bounds, list | tuple) else numpy_array(bounds), float)
    if pairs.ndim != 2 or pairs.shape[1] != 2 or len(pairs) == 0:
        raise ValueError(
            f"bounds needs a (low, high) for each dimension, not the shape {pairs.shape}"
        )
    if starts is None:
        starts = np.empty((0, len(pairs)))
    if starts.shape[1:] != (len(pairs),):
        raise ValueError(f"x0 has the shape {starts.shape}, and bounds {len(pairs)} dimensions")
    return np.concatenate([pairs.T, starts]).astype(dtype)
