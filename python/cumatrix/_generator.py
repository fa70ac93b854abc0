from __future__ import annotations

import builtins
import math
import operator
from collections.abc import MutableSequence
from typing import Any, Literal, Unpack

import numpy as np

from . import _core
from ._arrays import is_number, numpy_array, site_of
from ._distributions import ElementDraws, Parameter, Result, Size
from ._draws import (
    Distribution,
    Draw,
    Wanted,
    as_rows,
    check_holds,
    draw_elements,
    needs_axis,
    try_plain_draws,
)
from ._libraries import LIBRARY_OF, Array

_INTEGERS = Distribution("integers(low, high)", "integer", counts=True)
_CATEGORICAL = Distribution("categorical(weights)", counts=True)
_LOGITS = Distribution("categorical(logits)", "categorical-logits", counts=True)
_CHOICE = Distribution("choice(a, replace, p)", counts=True)
_PERMUTATION = Distribution("permutation()", counts=True)
_MULTINOMIAL = Distribution("multinomial(pvals, n)", counts=True, most=lambda _, n: n)
_DIRICHLET = Distribution("dirichlet(alpha)")
_MULTIVARIATE_NORMAL = Distribution("multivariate_normal(mean, cov)")

_PICKLE_VERSION = 1


def seed_from(seed: Any) -> int:
    """A number of 64 bits stays as it is, and all else is mixed down to one."""
    if seed is None:
        return _core.fresh_seed()
    if isinstance(seed, int | np.integer) and 0 <= seed < 2**64:
        return int(seed)
    if isinstance(seed, Generator):
        return int(seed.integers(2**53))
    if isinstance(seed, np.random.BitGenerator):
        seed = np.random.Generator(seed)
    if isinstance(seed, np.random.Generator | np.random.RandomState):
        return int.from_bytes(seed.bytes(8), "little")
    mixer = seed if isinstance(seed, np.random.SeedSequence) else np.random.SeedSequence(seed)
    return int(mixer.generate_state(1, np.uint64)[0])


class Generator(ElementDraws):
    """A random generator whose values are the same on every device, and in C++.

    >>> rng = Generator(42)
    >>> rng.binomial(10, [0.1, 0.5, 0.9], size=(2, 3)).shape
    (2, 3)

    It has the methods of `numpy.random.Generator`, with their parameters and their broadcasting. It
    lacks `multivariate_hypergeometric`, and adds `bernoulli`, `categorical`, `cauchy`,
    `dropout_mask` and `truncated_normal`. A generator can be pickled, and threads may share one.

    Each method that draws numbers returns an array, and takes these arguments:

    - `size`: The shape of the result. By default it is that of the broadcast parameters.
    - `dtype`: By default it is int64 for counts. For reals it is the widest real type among the
      parameters that are arrays, or else float64. A type that is too narrow for the counts is an
      error, except that counts with a long tail, such as `zipf`'s, saturate at its end.
    - `device`: "cpu", "cuda", "cuda:1", or a device of PyTorch, CuPy or JAX. By default the result
      is of the same kind as the parameters, and on their device.
    - `out`: An array to fill, with any strides.

    A seed gives the values of [`CuRand`](docs/api/random.md), and not NumPy's. A `dtype` of 64
    bits, or an integer type of 32, takes those of `CuRand<double>`, and any other takes those of
    `CuRand<float>`. An array of parameters that a float cannot hold also makes a draw work in
    double.

    The limits on parameters are those of `CuRand` too, and a parameter outside them raises
    ValueError. The exception is an element of an array on a GPU, because checking it would mean
    waiting. It gives NaN, or in an integer type the most negative value, or the largest if the type
    is unsigned. Weights there that are not valid give the index -1.

    Args:
        seed: A whole number, a sequence of them, or a `SeedSequence`. By default a fresh seed is
            drawn, which the property `seed` gives.
        engine: "tausworthe", or "philox", whose state is small and whose fills can be sharded.
        first_element: With Philox, where this generator's shard starts. See the property.
    """

    __module__ = "cumatrix"  # Pickles name it, and must outlast this file.

    def __init__(
        self,
        seed: Any = None,
        engine: Literal["tausworthe", "philox"] = "tausworthe",
        *,
        first_element: int = 0,
    ) -> None:
        self._rand = _core.Rand(seed_from(seed), engine)
        self._children = 0
        if first_element:
            self.first_element = first_element

    def __repr__(self) -> str:
        return f"Generator({self.seed}, engine={self.engine!r})"

    def __getstate__(self) -> tuple[int, builtins.bytes, int]:
        return _PICKLE_VERSION, self._rand.save(), self._children

    def __setstate__(self, state: tuple[int, builtins.bytes, int]) -> None:
        if state[0] != _PICKLE_VERSION:
            raise ValueError(f"the generator was pickled in version {state[0]}, by a later release")
        self._rand = _core.Rand(0, "philox")
        self._rand.restore(state[1])
        self._children = state[2]

    @property
    def seed(self) -> int:
        """The seed that repeats this generator from its start."""
        return self._rand.options[0]

    @property
    def engine(self) -> str:
        """The name of its engine."""
        return self._rand.options[1]

    @property
    def first_element(self) -> int:
        """With Philox, results are the shard of a larger fill that starts at this element.

        >>> shard = Generator(7, "philox", first_element=600 * 40).random((400, 40))
        >>> bool((shard == Generator(7, "philox").random((1000, 40))[600:]).all())
        True

        So processes that have the same seed and make the same calls add up to the fill of one
        process. For draws by weight, it is the index of the first draw times the number of weights.
        It can also be assigned.
        """
        return self._rand.options[2]

    @first_element.setter
    def first_element(self, index: int) -> None:
        self._rand.set_first_element(operator.index(index))

    def spawn(self, n_children: int) -> list[Generator]:
        """Return `n_children` generators, independent of this one and of all its other children."""
        if operator.index(n_children) < 0:
            raise ValueError(f"n_children must be 0 or more, not {n_children}")
        seed, engine, _ = self._rand.options
        first, self._children = self._children, self._children + n_children
        chosen: Any = engine
        return [Generator(_core.child_seed(seed, first + n), chosen) for n in range(n_children)]

    def integers(
        self,
        low: Parameter,
        high: Parameter = None,
        size: Size = None,
        dtype: Any = None,
        endpoint: bool = False,
        *,
        device: Any = None,
        out: Array = None,
    ) -> Array:
        """Draw uniform whole numbers from `low` up to but not including `high`, with no bias.

        With no `high`, the range is from 0 up to `low`. With `endpoint`, the upper bound is
        included. Bounds that are in arrays have a magnitude of at most 2 ** 53.
        """
        if high is None:
            low, high = 0, low
        excess = 0 if endpoint else 1
        if type(low) is int and type(high) is int and -(2**53) < low <= high - excess < 2**53:
            bounds = low, high - excess
            result = try_plain_draws(self._rand, _INTEGERS, bounds, size, dtype, device, out)
            if result is not None:
                return result
        wanted = Wanted(size, dtype, device, out)
        if not (is_number(low) and is_number(high)):
            return self._integers_by_arrays(low, high, excess, wanted)
        if int(low) != low or int(high) != high:
            raise ValueError(f"low and high must be whole numbers, not {low} and {high}")
        first, last = int(low), int(high) - excess
        if last < first:
            raise ValueError(f"no whole number lies between low ({low}) and high ({high})")
        draw = Draw(_INTEGERS, (), wanted)
        check_holds(draw.dtype, first, last)
        if max(-first, last + 1) <= 2**53:
            return draw_elements(
                self._rand, _INTEGERS, (first, last), wanted, "integers(low, high + 1)"
            )
        target = draw.target(draw.shape([]))

        def write(targets: list[_core.Tensor]) -> None:
            self._rand.fill_wide(targets[0], first % 2**64, last % 2**64)

        draw.site.fill([target], 1, write, are_new=out is None)
        return draw.result(target)

    def _integers_by_arrays(self, low: Any, high: Any, excess: int, wanted: Wanted) -> Array:
        draw = Draw(_INTEGERS, (low, high), wanted)
        target = draw.target(draw.shape([tuple(array.shape) for array in draw.arrays]))
        if draw.is_on_host() and math.prod(target.shape) > 0:
            first, end = np.broadcast_arrays(*map(numpy_array, draw.values))
            if end.max() > 2**53 - 1 or first.min() < -(2**53):
                raise ValueError("bounds in arrays must be below 2 ** 53 in size")
            last = end.astype(np.float64) - excess
            draw.check(["low", "high - 1" if excess else "high"], [first, last])
            check_holds(draw.dtype, first.min().item(), last.max().item())
        call = "integers(low, high)" if excess else "integers(low, high + 1)"
        draw.run_on_elements(self._rand, call, target)
        return draw.result(target)

    def bytes(self, length: int) -> builtins.bytes:
        """Draw `length` bytes. They are not fit for cryptography."""
        return builtins.bytes(self.integers(256, size=length, dtype="uint8"))

    def categorical(
        self,
        weights: Parameter = None,
        size: Size = None,
        *,
        logits: Parameter = None,
        **wanted: Unpack[Result],
    ) -> Array:
        """Draw indexes along the last axis, in proportion to `weights` or to exp(`logits`)."""
        if (weights is None) == (logits is None):
            raise TypeError("give either weights or logits")
        distribution, given = (_CATEGORICAL, weights) if logits is None else (_LOGITS, logits)
        draw, name = (
            Draw(distribution, (given,), Wanted(size, **wanted)),
            distribution.parameters[0],
        )
        rows = needs_axis(name, draw.values[0])
        batch = draw.shape([tuple(rows.shape[:-1])])
        check_holds(draw.dtype, 0, rows.shape[-1] - 1)
        if draw.is_on_host():
            draw.check([name], [rows])
        operands = {name: as_rows(draw.site, rows, batch), "count": float(math.prod(batch))}
        return draw.of_rows(self._rand, f"categorical({name}={name}, size=count)", operands, batch)

    def multinomial(
        self, n: Parameter, pvals: Parameter, size: Size = None, **wanted: Unpack[Result]
    ) -> Array:
        """Distribute `n` trials along the last axis of `pvals`, whose values must sum to 1."""
        draw = Draw(_MULTINOMIAL, (pvals, n), Wanted(size, **wanted))
        chances, trials = needs_axis("pvals", draw.values[0]), draw.values[1]
        width, of_n = chances.shape[-1], () if type(trials) is float else tuple(trials.shape)
        batch = draw.shape([tuple(chances.shape[:-1]), of_n], (width,))
        if draw.is_on_host():
            draw.check(["pvals", "n"], draw.values)
            draw.check_range()
            _check_sums_to_one(numpy_array(chances))
        if type(trials) is not float:
            trials = draw.site.library.module.broadcast_to(trials, batch).reshape(math.prod(batch))
        operands = {"pvals": as_rows(draw.site, chances, batch), "n": trials}
        return draw.of_rows(self._rand, "multinomial(n, pvals, rows)", operands, batch, width)

    def dirichlet(self, alpha: Parameter, size: Size = None, **wanted: Unpack[Result]) -> Array:
        """Draw Dirichlet vectors, which sum to 1 along the last axis of `alpha`."""
        draw = Draw(_DIRICHLET, (alpha,), Wanted(size, **wanted))
        rows = needs_axis("alpha", draw.values[0])
        batch = draw.shape([tuple(rows.shape[:-1])], (rows.shape[-1],))
        if draw.is_on_host():
            draw.check(["alpha"], [rows])
        operands = {"alpha": as_rows(draw.site, rows, batch)}
        return draw.of_rows(self._rand, "dirichlet(alpha, rows)", operands, batch, rows.shape[-1])

    def multivariate_normal(
        self,
        mean: Parameter,
        cov: Parameter,
        size: Size = None,
        *,
        method: str | None = None,
        **wanted: Unpack[Result],
    ) -> Array:
        """Draw vectors with this mean and this covariance, which may be singular.

        The covariance is factored on the host, so on a GPU the call waits. `method` is ignored.
        """
        draw = Draw(_MULTIVARIATE_NORMAL, (mean, cov), Wanted(size, **wanted))
        means, square = needs_axis("mean", draw.values[0]), needs_axis("cov", draw.values[1])
        width = means.shape[-1]
        if tuple(square.shape) != (width, width):
            raise ValueError(f"cov must have the shape {width, width}, not {tuple(square.shape)}")
        batch = draw.shape([tuple(means.shape[:-1])], (width,))
        if draw.is_on_host():
            draw.check(["mean", "cov"], draw.values)
        operands = {"mean": as_rows(draw.site, means, batch), "cov": square}
        call = "multivariate_normal(mean, cov, rows)"
        return draw.of_rows(self._rand, call, operands, batch, width)

    def choice(
        self,
        a: Any,
        size: Size = None,
        replace: bool = True,
        p: Parameter = None,
        axis: int = 0,
        shuffle: bool = True,
        **wanted: Unpack[Result],
    ) -> Array:
        """Draw items of the array `a` along `axis`, or, if `a` is a number, integers below it.

        Without `replace`, no item is drawn twice. The weights `p` need not sum to 1, and are equal
        by default. Items come in the order drawn, so `shuffle` is ignored.
        """
        if _is_one_number(a):
            return self._indexes(operator.index(a), replace, p, Wanted(size, **wanted))
        if wanted.keys() & {"dtype", "out"}:
            raise TypeError(
                "dtype and out are for a choice of numbers, and not of an array's items"
            )
        site = site_of((a, p), device=wanted.get("device"))
        items = site.items(a)
        axis = _axis_of(items, axis)
        indexes = self._indexes(items.shape[axis], replace, p, Wanted(size, device=site.device))
        return site.library.take(items, indexes, axis)

    def _indexes(self, items: int, replace: bool, p: Parameter, wanted: Wanted) -> Array:
        draw = Draw(_CHOICE, () if p is None else (p,), wanted)
        batch = draw.shape([])
        count = math.prod(batch)
        if items < min(count, 1) or (count > items and not replace):
            raise ValueError(
                f"cannot choose {count} of {items} items" + " without replacement" * (items > 0)
            )
        check_holds(draw.dtype, 0, items - 1)
        operands = {"a": float(items), "count": float(count), "replace": float(bool(replace))}
        if p is None:
            return draw.of_rows(self._rand, "choice(a, count, replace)", operands, batch)
        weights = needs_axis("p", draw.values[0])
        if tuple(weights.shape) != (items,):
            raise ValueError(f"p must have the shape {(items,)}, not {tuple(weights.shape)}")
        if draw.is_on_host():
            draw.check(_CHOICE.parameters, [float(items), 1.0, weights])
            if not replace and np.count_nonzero(numpy_array(weights)) < count:
                raise ValueError(f"fewer than {count} of the weights are above 0")
        return draw.of_rows(
            self._rand, "choice(a, count, replace, p)", operands | {"p": weights}, batch
        )

    def permutation(self, x: Any, axis: int = 0, **wanted: Unpack[Result]) -> Array:
        """Return the slices of `x` along `axis`, or the integers below `x`, in a random order."""
        if _is_one_number(x):
            return self._orders((), operator.index(x), Wanted(None, **wanted))
        if wanted.keys() & {"dtype", "out"}:
            raise TypeError(
                "dtype and out are for an order of numbers, and not of an array's items"
            )
        site = site_of((x,), device=wanted.get("device"))
        items = site.items(x)
        axis = _axis_of(items, axis)
        order = self._orders((), items.shape[axis], Wanted(None, device=site.device))
        return site.library.take(items, order, axis)

    def shuffle(self, x: Any, axis: int = 0) -> None:
        """Shuffle a list, or an array along `axis`, in place and in the order of `permutation`."""
        if isinstance(x, np.ndarray) or LIBRARY_OF[type(x)] is not None:
            x[...] = self.permutation(x, axis)
        elif isinstance(x, MutableSequence) and axis == 0:
            for place, item in enumerate([x[index] for index in self.permutation(len(x))]):
                x[place] = item
        else:
            raise TypeError("shuffle takes an array, or a list along axis 0")

    def permuted(self, x: Any, *, axis: int | None = None, out: Array = None) -> Array:
        """Return `x` with each line along `axis` shuffled independently.

        With no `axis`, all the elements are shuffled together.
        """
        site = site_of((x,))
        items, move = site.items(x), site.library.module.moveaxis
        if axis is None:
            result = self.permutation(items.reshape(-1)).reshape(items.shape)
        else:
            lines = move(items, _axis_of(items, axis), -1)
            batch = tuple(lines.shape[:-1])
            orders = self._orders(batch, lines.shape[-1], Wanted(batch, device=site.device))
            result = move(site.library.take_along(lines, orders), -1, axis)
        if out is None:
            return result
        if tuple(out.shape) != tuple(result.shape):
            raise ValueError(f"out has the shape {tuple(out.shape)}, and x {tuple(result.shape)}")
        out[...] = result
        return out

    def _orders(self, batch: tuple[int, ...], length: int, wanted: Wanted) -> Array:
        if length < 0:
            raise ValueError(f"the length must be 0 or more, not {length}")
        draw = Draw(_PERMUTATION, (), wanted)
        check_holds(draw.dtype, 0, length - 1)
        operands = {"n": float(length)}
        batch = draw.shape([batch], (length,))
        return draw.of_rows(self._rand, "permutation(n, rows)", operands, batch, length)


def _is_one_number(value: Any) -> bool:
    return is_number(value) or getattr(value, "ndim", None) == 0


def _axis_of(array: Array, axis: int) -> int:
    return int(np.lib.array_utils.normalize_axis_index(axis, array.ndim))


def _check_sums_to_one(chances: Array) -> None:
    """NumPy gives the last column whatever is left, where the library would scale them all."""
    sums = chances.sum(-1, dtype=np.float64)
    margin = 1e-2 if chances.dtype.itemsize <= 2 else 1e-4
    if np.any(abs(sums - 1) > margin):
        raise ValueError(f"pvals must sum to 1, and sums to {sums.flat[abs(sums - 1).argmax()]}")
