"""Products of matrices, and of stacks of them."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from . import _core
from ._arrays import REALS, Site, dtype_name, site_of, widest_real
from ._core import Tensor
from ._libraries import Array, Shape


def matmul(a: Any, b: Any, out: Array | None = None) -> Array:
    """Return the matrix product of two arrays, as `numpy.matmul` does.

    >>> matmul([[1, 2], [3, 4]], [1, 1])
    array([3., 7.])

    It works in float32 if the widest real type of the operands is that or narrower, and otherwise
    in float64, so integers give reals. A new result has that type too. Transposed views, and slices
    of rows or columns, are read without a copy. Within `repeatable()`, the bits of the result do
    not depend on the device, the layout or the other rows.

    Args:
        a: A vector, which counts as a row; a matrix; or a stack of matrices.
        b: Likewise, but a vector counts as a column. The leading axes of stacks are broadcast.
        out: An array of reals to fill, with the shape of the result. It may be an operand.
    """
    site = site_of([a, b], () if out is None else [out])
    a, b = site.array(a), site.array(b)
    shape = _shape_of_product(tuple(a.shape), tuple(b.shape))
    is_wide = widest_real(dtype_name(x.dtype) for x in (a, b)) == "float64"
    dtype = site.library.default_dtype("float64" if is_wide else "float32")
    if out is not None and tuple(out.shape) != shape:
        raise ValueError(f"a result of the shape {shape} does not fit out, of {tuple(out.shape)}")
    if out is not None and dtype_name(out.dtype) not in REALS:
        raise TypeError(f"out must hold reals, not {dtype_name(out.dtype)}")
    left, right = _factor(site, a, dtype), _factor(site, b, dtype)

    def write(target: Tensor) -> None:
        if math.prod(shape) > 0:
            _core.matmul(left, right, target)
        site.finish(target)

    if out is not None:
        site.fill_apart(out, dtype, [left, right], write)
        return out
    result = site.empty(shape, dtype)
    write(site.library.lend(result))
    return site.result(result)


def _shape_of_product(a: Shape, b: Shape) -> Shape:
    if not a or not b:
        raise ValueError("an operand of matmul needs at least one axis")
    if a[-1] != b[-min(len(b), 2)]:
        raise ValueError(f"the shapes {a} and {b} cannot be multiplied: their inner lengths differ")
    try:
        stack = np.broadcast_shapes(a[:-2], b[:-2]) if len(a) > 2 or len(b) > 2 else ()
    except ValueError:
        raise ValueError(f"the stacks of the shapes {a} and {b} do not broadcast") from None
    return (*stack, *a[-2:-1], *(b[-1:] if len(b) > 1 else ()))


def _factor(site: Site, array: Array, dtype: str) -> Tensor:
    tensor = site.library.lend(array)
    if tensor.dtype == dtype and _core.is_factor(tensor):
        return tensor
    return site.library.lend(site.library.packed(array, dtype))
