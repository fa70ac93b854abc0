"""The variables of a minimisation: their names, their bounds, and which are integers."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ._arrays import numpy_array
from ._libraries import Array


def names_of(bounds: Any, variables: Iterable[str] | None) -> list[str]:
    if isinstance(bounds, Mapping):
        if variables is not None:
            raise ValueError(
                "the keys of bounds name the variables already, so leave out variables"
            )
        variables = bounds
    if isinstance(variables, str):
        raise TypeError(f"variables must be a list of names, not the one text {variables!r}")
    names = [] if variables is None else list(variables)
    for name in names:
        if not isinstance(name, str):
            raise TypeError(f"a variable's name must be text, not {name!r}")
        if names.count(name) > 1:
            raise ValueError(f"two variables are called {name!r}")
    return names


def box_of(bounds: Any, x0: Any, names: list[str], dtype: str) -> Array:
    """The lower bounds, the upper ones and the starting points, in rows."""
    if isinstance(x0, Mapping):
        if x0.keys() != set(names):
            raise ValueError(f"x0 has the keys {list(x0)}, and the variables are {names or 'x'}")
        x0 = np.transpose([x0[name] for name in names])
    starts = None if x0 is None else np.atleast_2d(numpy_array(x0))
    if isinstance(bounds, Mapping):
        for name, pair in bounds.items():
            if np.shape(pair) != (2,):
                raise ValueError(f"the bounds of {name!r} must be (low, high), not {pair!r}")
        bounds = list(bounds.values())
    elif hasattr(bounds, "lb"):
        dim = len(names) or (1 if starts is None else starts.shape[-1])
        like = np.empty(dim if np.size(bounds.lb) == np.size(bounds.ub) == 1 else ())
        bounds = np.stack(np.broadcast_arrays(bounds.lb, bounds.ub, like)[:2], -1)
    pairs: Array = np.array(
        bounds if isinstance(bounds, list | tuple) else numpy_array(bounds), float
    )
    if pairs.ndim != 2 or pairs.shape[1] != 2 or len(pairs) == 0:
        raise ValueError(
            f"bounds needs a (low, high) for each dimension, not the shape {pairs.shape}"
        )
    if starts is None:
        starts = np.empty((0, len(pairs)))
    if starts.shape[1:] != (len(pairs),):
        raise ValueError(f"x0 has the shape {starts.shape}, and bounds {len(pairs)} dimensions")
    return np.concatenate([pairs.T, starts]).astype(dtype)


def integers_of(integrality: Any, names: list[str], dim: int) -> list[int]:
    """The dimensions that a mask or a list of names picks."""
    if integrality is None:
        return []
    if isinstance(integrality, Mapping):
        raise TypeError("integrality must be a mask or a list of names, not a mapping")
    chosen = [integrality] if isinstance(integrality, str) else integrality
    if np.iterable(chosen) and all(isinstance(name, str) for name in chosen):
        for name in chosen:
            if name not in names:
                known = f"they are {', '.join(names)}" if names else "they have no names"
                raise ValueError(f"integrality has {name!r}, which is not a variable; {known}")
        return [names.index(name) for name in chosen]
    mask = numpy_array(chosen)
    if mask.shape not in ((), (1,), (dim,)):
        raise ValueError(f"integrality has the shape {mask.shape}, and bounds {dim} dimensions")
    return [int(i) for i in np.flatnonzero(np.broadcast_to(mask, dim))]
