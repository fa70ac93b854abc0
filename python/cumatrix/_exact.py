"""Sums that are rounded once."""

from __future__ import annotations

from collections.abc import Iterator, Set, ValuesView
from typing import Any

from . import _core
from ._arrays import FIT_FLOAT32, Site, dtype_name, site_of
from ._core import Tensor
from ._libraries import Array
from ._ranks import over_ranks, ranks_of


@over_ranks
def exact_sum(values: Any, *, dtype: Any = "float64", comm: Any = None) -> float:
    """Return the sum of all the elements, rounded once, as `math.fsum` does.

    >>> exact_sum([1e100, 1, -1e100])
    1.0

    The result is the same on any device and in any order. Infinities and NaN follow IEEE's rules.

    Args:
        values: An array of any shape. Integers count as the nearest doubles.
        dtype: The type to round to, which is float64 or float32.
        comm: An mpi4py communicator. Each rank then gives its own part, and all get the sum of the
            parts.
    """
    if isinstance(values, Iterator | Set | ValuesView):
        values = list(values)
    site = site_of([values])
    with site.library.with_64_bits():
        (lent,) = _alike(site, [site.array(values)])
    return _core.exact_sum(lent, None, _is_float32(dtype), ranks_of(comm))


@over_ranks
def exact_dot(a: Any, b: Any, *, dtype: Any = "float64", comm: Any = None) -> float:
    """Return the sum of the elementwise products of two arrays, rounded once.

    >>> exact_dot([1e8 + 1, 1e16], [1e8 - 1, -1])
    -1.0

    Args:
        a, b: Arrays of the same shape. None of their products is rounded.
        dtype, comm: As for `exact_sum`.
    """
    site = site_of([a, b])
    with site.library.with_64_bits():
        a, b = site.array(a), site.array(b)
        if tuple(a.shape) != tuple(b.shape):
            raise ValueError(f"the shapes {tuple(a.shape)} and {tuple(b.shape)} differ")
        first, second = _alike(site, [a, b])
    return _core.exact_sum(first, second, _is_float32(dtype), ranks_of(comm))


def _is_float32(dtype: Any) -> bool:
    if dtype_name(dtype) not in ("float32", "float64"):
        raise TypeError(f"the dtype must be float32 or float64, not {dtype_name(dtype)}")
    return dtype_name(dtype) == "float32"


def _alike(site: Site, arrays: list[Array]) -> list[Tensor]:
    """As matrices of one shape and one real type."""
    rank, lent = arrays[0].ndim, [site.library.lend(array) for array in arrays]
    dtype = "float32" if {tensor.dtype for tensor in lent} <= FIT_FLOAT32 else "float64"
    if all(tensor.dtype == dtype for tensor in lent):
        for axes in range(rank, -1, -1):
            folds = [fold for t in lent if (fold := t.folded(axes)) and fold.is_target]
            if len(folds) == len(arrays):
                return folds
        # The order does not matter, so a matrix in Fortran's order serves as its transpose.
        if rank == 2 and all(tensor.is_operand for tensor in lent):
            return [site.matrix(array.T, dtype) for array in arrays]
    return [site.matrix(array, dtype, rank) for array in arrays]
