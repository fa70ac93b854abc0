"""How a generator's methods reach the library: shapes, types, checks and targets."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._arrays import (
    FIT_FLOAT32,
    HOST,
    INTEGERS,
    ON_HOST,
    REALS,
    Site,
    dtype_name,
    is_number,
    numpy_array,
    shape_from,
    site_of,
    widest_real,
)
from ._core import Tensor
from ._formulas import Chance, Operands, formula_from
from ._libraries import LIBRARY_OF, NUMPY, Array, Shape

DRAWN_COUNTS = ("int64", "uint64", "float32", "float64")
#: Each type holds every whole number in its range.
_WHOLE_RANGES = {
    "bool": (0, 1),
    **{name: (int(np.iinfo(name).min), int(np.iinfo(name).max)) for name in INTEGERS},
    **{name: (-(2**bits), 2**bits) for name, bits in zip(REALS, (11, 8, 24, 53), strict=True)},
}


def check_holds(dtype: str, low: float, high: float) -> None:
    least, most = _WHOLE_RANGES[dtype]
    if low < least or high > most:
        raise ValueError(f"{dtype} cannot hold every whole number from {low} to {high}")


class Wanted(NamedTuple):
    """What the caller said of the result."""

    size: Any
    dtype: Any = None
    device: Any = None
    out: Array = None


class Distribution:
    """A distribution, by its call in a formula and its name in the library's table."""

    def __init__(
        self,
        call: str,
        table_name: str | None = None,
        *,
        counts: bool = False,
        most: Callable[..., Any] | None = None,
    ) -> None:
        """`most` gives the largest count that need be expected of the parameters."""
        self.call, self.counts, self.most = call, counts, most
        self.name, _, parameters = call.removesuffix(")").partition("(")
        self.parameters = parameters.split(", ") if parameters else []
        self._table_name = table_name or self.name.replace("_", "-")

    @cached_property
    def native(self) -> _core.Distribution:
        return _core.Distribution(self._table_name, self.name)


class Draw:
    """One call of a method. Its parameters become Python floats, or arrays of its site."""

    def __init__(self, distribution: Distribution, given: Sequence[Any], wanted: Wanted) -> None:
        self.distribution, self.wanted = distribution, wanted
        outs = () if wanted.out is None else (wanted.out,)
        self.site: Site = site_of(given, outs, wanted.device, wanted.dtype)
        self.values: list[Any] = [float(x) if is_number(x) else self.site.array(x) for x in given]
        self.arrays: list[Array] = [value for value in self.values if type(value) is not float]
        self.dtype = self._chosen_dtype()

    def _chosen_dtype(self) -> str:
        out, asked = self.wanted.out, self.wanted.dtype
        if out is not None:
            dtype = dtype_name(out.dtype)
            if asked is not None and dtype_name(asked) != dtype:
                raise TypeError(f"out has the dtype {dtype}, not {dtype_name(asked)}")
        elif asked is not None:
            dtype = dtype_name(asked)
        else:
            reals = {dtype_name(array.dtype) for array in self.arrays}.intersection(REALS)
            usual = "int64" if self.distribution.counts else widest_real(reals)
            dtype = self.site.library.default_dtype(usual)
        if not self.distribution.counts and dtype not in REALS:
            raise TypeError(f"{self.distribution.name} draws reals, which {dtype} cannot hold")
        return dtype

    def shape(self, of_parameters: Sequence[Shape], last: Shape = ()) -> Shape:
        """That of the draws. Each of them adds the axes `last` to the result."""
        own = np.broadcast_shapes(*of_parameters)
        shape = own if self.wanted.size is None else shape_from(self.wanted.size)
        if self.wanted.out is not None:
            held = tuple(self.wanted.out.shape)
            if self.wanted.size is None:
                shape = held[: max(len(held) - len(last), 0)]
            if held != shape + last:
                raise ValueError(f"out has the shape {held}, and the result {shape + last}")
        if np.broadcast_shapes(own, shape) != shape:
            raise ValueError(f"parameters of the shape {own} do not broadcast to the size {shape}")
        return shape

    def target(self, shape: Shape) -> Array:
        return self.site.empty(shape, self.dtype) if self.wanted.out is None else self.wanted.out

    def result(self, target: Array) -> Array:
        if self.wanted.out is not None or self.wanted.size is not None or target.ndim > 0:
            return target
        if self.site.library is NUMPY and self.wanted.dtype is None:
            return target.item()
        return self.site.result(target)

    def is_on_host(self) -> bool:
        return self.site.library is NUMPY or all(
            self.site.library.lend(array).place == HOST for array in self.arrays
        )

    def check(self, labels: Sequence[str], values: Sequence[Any]) -> None:
        """Of numbers and of arrays on the host, whose last axes become the columns."""
        types = {self.dtype, *(dtype_name(array.dtype) for array in self.arrays)}
        lent: list[Tensor | float] = []
        for value in values:
            if type(value) is not float:
                array = numpy_array(value)
                value = ON_HOST.matrix(array, "float32" if array.dtype == "f4" else "float64")
            lent.append(value)
        self.distribution.native.check(labels, lent, types <= FIT_FLOAT32)

    def check_range(self) -> None:
        """The library's own limits are those of the types that it draws in."""
        if self.distribution.most and self.dtype not in DRAWN_COUNTS and self.is_on_host():
            most = np.max(self.distribution.most(*map(numpy_array, self.values)), initial=0)
            if np.isfinite(most):
                check_holds(self.dtype, 0, int(most))

    def marked(self, call: str) -> str:
        """No integer is NaN, so an invalid element on a GPU gets the far end of the type."""
        if self.dtype not in INTEGERS or not self.arrays or self.is_on_host():
            return call
        return (
            f"drawn = {call}; where(isnan(drawn), {'inf' if 'u' in self.dtype else '-inf'}, drawn)"
        )

    def run_on_elements(self, rand: _core.Rand, call: str, target: Array) -> None:
        operands = dict(zip(self.distribution.parameters, self.values, strict=True))
        formula, is_new = formula_from(self.marked(call)), self.wanted.out is None
        formula.into([target], self.site, operands, Chance(rand), are_new=is_new)

    def of_rows(
        self,
        rand: _core.Rand,
        call: str,
        operands: Operands,
        batch: Shape,
        width: int | None = None,
    ) -> Array:
        """With a width, the call gives a matrix with `rows` rows. With none, it gives a vector."""
        target = self.target(batch if width is None else (*batch, width))
        formula = formula_from(self.marked(call))
        lent = formula.lent(self.site, {**operands, "rows": float(math.prod(batch))}, None)
        axes = len(batch) if width is None else 1
        formula.write(self.site, lent, [target], axes, Chance(rand), self.wanted.out is None)
        return self.result(target)


def try_plain_draws(
    rand: _core.Rand,
    distribution: Distribution,
    given: tuple[Any, ...],
    size: Any,
    dtype: Any,
    device: Any,
    out: Array,
) -> Array:
    """The quick way, for valid parameters that are Python's own numbers. It may give None."""
    is_usual = dtype is None and device is None
    if out is not None:
        library = LIBRARY_OF[type(out)]
        if library and is_usual and size is None:
            return (
                out
                if distribution.native.try_fill_array(rand, given, out, library.lender)
                else None
            )
        return None
    for value in given:
        if type(value) is not float and type(value) is not int:
            return None
    library, place = ON_HOST if is_usual else site_of((), (), device, dtype)
    if not library.names_its_stream or (size is None and not is_usual):
        return None
    name = ("int64" if distribution.counts else "float64") if dtype is None else dtype_name(dtype)
    out = library.empty(() if size is None else shape_from(size), name, place)
    if not distribution.native.try_fill_array(rand, given, out, library.lender):
        return None
    return out.item() if size is None else out


def draw_elements(
    rand: _core.Rand,
    distribution: Distribution,
    given: tuple[Any, ...],
    wanted: Wanted,
    call: str | None = None,
) -> Array:
    """Of a distribution with one value for each element."""
    draw = Draw(distribution, given, wanted)
    site, is_new = draw.site, wanted.out is None
    target = draw.target(draw.shape([tuple(array.shape) for array in draw.arrays]))
    draw.check_range()
    if not draw.arrays:
        lent = site.library.lend(target) if is_new else site.library.lend_to_write(target)
        if distribution.native.try_fill(rand, tuple(draw.values), lent):
            site.finish(lent)
            return draw.result(target)
    if draw.is_on_host():
        arrays = iter(np.broadcast_arrays(*map(numpy_array, draw.arrays)))
        draw.check(
            distribution.parameters, [x if type(x) is float else next(arrays) for x in draw.values]
        )
    draw.run_on_elements(rand, call or distribution.call, target)
    return draw.result(target)


def as_rows(site: Site, array: Array, batch: Shape) -> Array:
    """One vector for the whole batch, or else a matrix with a row for each of its draws."""
    width = array.shape[-1]
    if math.prod(array.shape[:-1]) == 1:
        return array.reshape(width)
    spread = site.library.module.broadcast_to(array, (*batch, width))
    return spread.reshape(math.prod(batch), width)


def needs_axis(name: str, value: Any) -> Array:
    if type(value) is float or value.ndim == 0 or value.shape[-1] == 0:
        raise ValueError(f"{name} must have an axis with one element or more")
    return value
