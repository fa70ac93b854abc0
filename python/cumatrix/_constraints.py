"""Constraints as text or in SciPy's forms, which are known by their attributes."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ._arrays import numpy_array
from ._libraries import Array


class _Limited:
    """The constraint that low <= function(point) <= high, for each of the function's values."""

    def __init__(self, label: str, function: Callable[[Array], Any], low: Any, high: Any) -> None:
        self._label, self._function = label, function
        low, high = np.ravel(np.asarray(low, float)), np.ravel(np.asarray(high, float))
        if low.size != high.size and 1 not in (low.size, high.size):
            raise ValueError(f"{label} has {low.size} lower limits and {high.size} upper ones")
        self._limits = [(float(lb), float(ub)) for lb, ub in np.broadcast(low, high)]
        for lb, ub in self._limits:
            if not (lb <= ub and lb < math.inf and ub > -math.inf):
                raise ValueError(f"{label} has the limits {lb} and {ub}, which no number is within")

    def add_misses(self, point: Array, inequalities: list[float], equalities: list[float]) -> None:
        found = self._function(point)
        if found is None:
            raise TypeError(f"{self._label} gave None, and must return numbers")
        values = [float(found)] if isinstance(found, float) else numpy_array(found).ravel().tolist()
        limits = self._limits * len(values) if len(self._limits) == 1 else self._limits
        if len(values) != len(limits):
            raise ValueError(f"{self._label} has {len(limits)} limits for {len(values)} values")
        for value, (low, high) in zip(values, limits, strict=True):
            if low == high:
                equalities.append(value - low)
                continue
            if low > -math.inf:
                inequalities.append(low - value)
            if high < math.inf:
                inequalities.append(value - high)


def _from_dict(label: str, given: Mapping[str, Any]) -> _Limited:
    kind, function, args = str(given.get("type")).lower(), given.get("fun"), given.get("args", ())
    if kind not in ("eq", "ineq"):
        raise ValueError(f"the type of {label} must be 'eq' or 'ineq', not {given.get('type')!r}")
    if not callable(function):
        raise TypeError(f"the fun of {label} must be callable, not {function!r}")
    if not np.iterable(args):
        raise TypeError(f"the args of {label} must be a tuple, not {args!r}")
    return _Limited(label, lambda x: function(x, *args), 0, 0 if kind == "eq" else math.inf)


def _limited_from(label: str, given: Any) -> _Limited:
    if isinstance(given, Mapping):
        return _from_dict(label, given)
    if not (hasattr(given, "lb") and hasattr(given, "ub")):
        raise TypeError(
            f"{label} must be text, a dict, or SciPy's NonlinearConstraint, LinearConstraint or "
            f"Bounds, not {given!r}"
        )
    if not hasattr(given, "A"):
        return _Limited(label, getattr(given, "fun", np.asarray), given.lb, given.ub)
    matrix = given.A if hasattr(given.A, "toarray") else np.atleast_2d(numpy_array(given.A))

    def product(x: Array) -> Array:
        if matrix.shape[-1] != len(x):
            raise ValueError(f"A in {label} has the shape {matrix.shape}, for {len(x)} variables")
        return matrix.dot(x)

    return _Limited(label, product, given.lb, given.ub)


class Constraints:
    """Those in `text` are the library's to work out, and `misses_at` gives the others."""

    def __init__(self, given: Any) -> None:
        each = () if given is None else given if isinstance(given, list | tuple) else (given,)
        self.text = "\n".join(one for one in each if isinstance(one, str))
        self.functions = [
            _limited_from(f"constraints[{n}]" if each is given else "the constraint", one)
            for n, one in enumerate(each)
            if not isinstance(one, str)
        ]

    def misses_at(self, point: Array) -> tuple[list[float], list[float]]:
        """The values that must be at most 0, and those that must be 0."""
        misses: tuple[list[float], list[float]] = [], []
        for function in self.functions:
            function.add_misses(point.copy(), *misses)
        return misses
