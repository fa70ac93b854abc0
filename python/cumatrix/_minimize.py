from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import partial
from typing import Any, Literal

import numpy as np

from . import _core
from ._arrays import ON_HOST, dtype_name, numpy_array, site_of
from ._constraints import Constraints
from ._core import Tensor
from ._files import file_name
from ._generator import seed_from
from ._objective import DeviceBatches, Workers, over_rows, values_on_host, with_args
from ._ranks import over_ranks, ranks_of
from ._variables import box_of, integers_of, names_of

_MESSAGES = {
    "target": "The target was reached.",
    "stall-iterations": "The best value stopped falling.",
    "iterations": "The iterations were used up.",
    "evaluations": "The evaluations were used up.",
    "time-limit": "The time was used up.",
    "not-yet": "The callback stopped the run.",
}


class OptimizeResult(dict[str, Any]):
    """What `minimize` returns. Like SciPy's, it is a dictionary whose keys are also attributes.

    Attributes:
        x: The best point, with its variables in the order of `bounds`.
        fun: Its value.
        nit: The number of iterations.
        nfev: The number of points that were evaluated.
        feasible: Whether `x` meets the constraints. If not, it is the point that came nearest.
        constr_violation: The sum of the violations at `x`, or 0 if it is feasible.
        converged: Whether a search came to rest at `x`, by its own tolerances.
        starts: The number of independent starts that have ended.
        agreeing_starts: How many of them ended at `x`.
        method: The method that ran.
        seed: The seed that repeats the run.
        success: False if no point was feasible, or if the callback stopped the run. True does not
            prove that the minimum is the global one.
        status: 0 for success, and otherwise 1.
        message: Why the run ended.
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
        width = max(map(len, self), default=0)
        return "\n".join(f"{name:>{width}}: {value}" for name, value in self.items())


@over_ranks
def minimize(
    fun: Callable[..., Any] | str,
    bounds: Any,
    *,
    args: Any = (),
    data: Any = None,
    variables: Iterable[str] | None = None,
    constraints: Any = (),
    constraint_tolerance: float | None = None,
    integrality: Any = None,
    x0: Any = None,
    seed: Any = None,
    evaluations: int | None = None,
    iterations: int | None = None,
    time_limit: float | None = None,
    target: float | None = None,
    stall_iterations: int = 0,
    stall_tolerance: float = 0,
    vectorized: bool = False,
    workers: Workers = 1,
    comm: Any = None,
    device: Any = None,
    dtype: Any = None,
    method: Literal["auto", "cma", "swarm"] | None = None,
    runs: int | None = None,
    population: int | None = None,
    particles: int | None = None,
    swarms: int | None = None,
    topology: Literal["ring", "hollow-ring", "global", "von-neumann", "random"] | None = None,
    wall: Literal["damp", "zero", "reverse", "restart"] | None = None,
    callback: Callable[[OptimizeResult], bool | None] | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    plot: str | os.PathLike[str] | None = None,
) -> OptimizeResult:
    """Minimise a function or a formula, within bounds and constraints.

    >>> found = minimize(lambda x: (x[0] - 1) ** 2 + abs(x[1]), [(-5, 5), (-5, 5)], seed=1)
    >>> round(float(found.x[0]), 6)
    1.0
    >>> line = {"t": [0, 1, 2], "y": [1, 3, 5]}
    >>> minimize("sum((y - a - b * t)^2)", {"a": (0, 9), "b": (0, 9)}, data=line).x.round(6)
    array([1., 2.])

    By default it runs [a portfolio of methods](docs/minimize.md). A run stops at the first limit
    that it reaches. With no limit it makes up to 10,000 evaluations for each variable, or 1,000
    iterations of a swarm.

    Args:
        fun: A function that takes a point and `args`, and returns a number. NaN and infinities
            never become the best value. It may also be the name of a built-in function, such as
            "rastrigin", or a formula. A formula runs inside the library, with exact derivatives as
            long as all of its constraints are text.
        bounds: A finite (low, high) for each dimension, SciPy's `Bounds`, or a dict from each
            variable's name to its (low, high).
        args: A tuple of further arguments for `fun`, or a single one.
        data: A mapping or a DataFrame, with the columns and the numbers that formulas name. Its
            other columns may hold anything.
        variables: A name for each dimension, if `bounds` has none. With no names, formulas call the
            whole point `x`.
        constraints: Text such as `a + b <= 1; a * b == 0.1`; SciPy's `NonlinearConstraint`,
            `LinearConstraint` or `Bounds`; one of its dicts with "type", "fun" and "args"; or a
            list of any of these. A constraint's function is called in this process, once for each
            point, with a NumPy array. `fun` is also called at points that are not feasible,
            whatever `keep_feasible` says.
        constraint_tolerance: By how much a feasible point may miss each constraint. By default it
            is 1e-9, or 1e-5 in float32.
        integrality: The variables that take only whole numbers, as a list of their names, or as a
            mask that is broadcast to the dimensions, as in SciPy's `differential_evolution`.
        x0: A point to start from, several as the rows of a matrix, or a dict of the variables.
        seed: As for `Generator`. A seed gives the same points on any device.
        evaluations: The most points to evaluate.
        iterations: The most iterations, not counting the starting points.
        time_limit: The most seconds to spend.
        target: Stop once a value is this low.
        stall_iterations: Stop when the best value has not improved for this many iterations.
        stall_tolerance: An improvement of at most this much does not count.
        vectorized: Whether `fun` takes a batch of points, as an array on `device` with one in each
            row, and returns a value for each. SciPy's `differential_evolution` has one in each
            column. Otherwise `fun` gets one point at a time.
        workers: How many processes share each batch, or -1 for one on each core. It may also be a
            callable that is used as `workers(function, points)`, such as a pool's `map`. The result
            is the same with any. For processes, only `fun` and `args` must be picklable.
        comm: An mpi4py communicator. All of its ranks make this call with the same arguments, share
            the evaluations, and get the result that one process would. Only rank 0 writes files.
        device: Where the search and its points are. By default that is where the arguments are.
        dtype: float64, which is the default, or float32.
        method: "cma" is CMA-ES, and "swarm" is a particle swarm. "auto" is a portfolio of both,
            with searches along the axes and a local refinement. That is the default, but a
            checkpoint keeps its own method, and setting `particles`, `swarms`, `topology` or `wall`
            chooses the swarm. So do `iterations` and `stall_iterations`, unless `runs` or
            `population` is set.
        runs: How many runs of CMA-ES go side by side. By default there is one.
        population: The population of each run. By default, restarts try both small and large ones.
        particles: The size of a swarm, which is 40 by default.
        swarms: How many independent swarms run side by side. By default there is one.
        topology: A particle's neighbourhood. By default it is "ring".
        wall: What happens to a particle at a bound. By default it is "damp".
        callback: It gets the result so far after each iteration, and returns True to stop.
        checkpoint: A file that the run is saved to, and resumes from if it exists.
        plot: An SVG file in which to plot the data and the fitted formula.

    Returns:
        An `OptimizeResult`. If no point is feasible, its `success` is false, `x` is the point that
        came nearest, and `constr_violation` says by how much it misses.

    Raises:
        ValueError: If no value was finite.
    """
    settings = dict(locals())
    settings["seed"] = None if seed is None else seed_from(seed)
    settings["ranks"] = ranks_of(comm)
    settings["checkpoint"] = checkpoint and os.fspath(checkpoint)
    settings["plot"] = None if plot is None else file_name(plot)
    if plot is not None and os.path.splitext(plot)[1].lower() not in ("", ".svg"):
        raise ValueError("plot is an SVG picture, so end its name in .svg")
    args = args if isinstance(args, tuple) else (args,)
    _check_calling(fun, args, vectorized, workers)
    names, limits = names_of(bounds, variables), Constraints(constraints)
    is_built_in = isinstance(fun, str) and _is_function_name(fun.strip(), names)
    formula = fun if isinstance(fun, str) and not is_built_in else ""
    columns = _columns_of(data, formula, limits.text)
    site = site_of([bounds, x0, *columns.values()], device=device, dtype=dtype)
    real = site.library.default_dtype("float64") if dtype is None else dtype_name(dtype)
    if real not in ("float32", "float64"):
        raise TypeError(f"the dtype must be float32 or float64, not {real}")
    box = box_of(bounds, x0, names, real)
    dim = box.shape[1]
    problem: dict[str, Any] = {
        "function": fun if is_built_in else None,
        "formula": formula,
        "variables": names,
        "integers": integers_of(integrality, names, dim),
        "data": {name: _lent(name, column) for name, column in columns.items()},
        "constraints": limits.text,
        "misses_at": limits.misses_at if limits.functions else None,
        "constraint_tolerance": constraint_tolerance,
    }
    with ExitStack() as stack:
        if callable(fun):
            of_batch = with_args(fun, args)
            if not vectorized:
                of_batch = stack.enter_context(over_rows(of_batch, workers, site))
            if site == ON_HOST:
                problem["values_of"] = partial(values_on_host, of_batch, np.dtype((real, (dim,))))
            else:
                batches = DeviceBatches(site, real, dim, of_batch)
                problem |= {"new_points": batches.new_points, "values_of": batches.values}
        observe = None if callback is None else partial(_goes_on, callback)
        outcome, stop = _core.minimize(
            site.place(), ON_HOST.matrix(box, real), problem, observe, settings
        )
    outcome["x"] = site.array(outcome["x"].astype(real))
    return _with_verdict(outcome, stop)


def _check_calling(fun: Any, args: tuple[Any, ...], vectorized: bool, workers: Workers) -> None:
    if not callable(fun) and not isinstance(fun, str):
        raise TypeError(f"fun must be callable, a function's name or a formula, not {fun!r}")
    if args and not callable(fun):
        raise ValueError("args go with a callable fun; a formula takes its numbers from data")
    if workers != 1 and (vectorized or not callable(fun)):
        raise ValueError("workers go with a callable fun that is not vectorized")


def _is_function_name(text: str, names: list[str]) -> bool:
    """A lone variable is a formula, and any other lone word can only be meant as a function."""
    return not text or (text.isidentifier() and text not in (names or ["x"]))


def _columns_of(data: Any, formula: str, constraints: str) -> dict[str, Any]:
    """Those that no text names are None, and serve only to recognise a misspelling."""
    if data is None:
        return {}
    if not formula and not constraints:
        raise ValueError("data goes with a formula or constraints as text; a callable takes args")
    if hasattr(data, "keys"):
        keys = data.keys()
    elif hasattr(data, "columns"):
        keys = data.columns
    else:
        raise TypeError(f"data must be a mapping or a DataFrame, not {type(data).__name__}")
    columns = {key: None for key in keys if isinstance(key, str)}
    for name in columns.keys() & _core.names_in_problem(formula, constraints):
        if (column := data[name]) is None:
            raise TypeError(f"the data {name!r} is None, and must hold numbers")
        columns[name] = column
    return columns


def _lent(name: str, column: Any) -> Tensor | None:
    if column is None:
        return None
    try:
        array = numpy_array(column)
    except (TypeError, ValueError) as error:
        raise TypeError(f"the data {name!r} must hold numbers: {error}") from None
    if array.ndim > 1:
        raise ValueError(f"the data {name!r} has the shape {array.shape}, and is not one column")
    return ON_HOST.operand(array)


def _goes_on(callback: Callable[[OptimizeResult], bool | None], so_far: dict[str, Any]) -> bool:
    try:
        return not callback(OptimizeResult(so_far))
    except StopIteration:
        return False


def _with_verdict(outcome: dict[str, Any], stop: str) -> OptimizeResult:
    success, message = outcome["feasible"] and stop != "not-yet", _MESSAGES[stop]
    if not outcome["feasible"]:
        message = (
            "No feasible point was found; the nearest misses the constraints by "
            f"{outcome['constr_violation']:g} in all. {message}"
        )
    return OptimizeResult(outcome, success=success, status=int(not success), message=message)
