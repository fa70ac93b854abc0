"""Formulas that run in one pass."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from . import _core
from ._arrays import Site, widest_real
from ._core import Tensor
from ._folding import Fold, Folding, Item
from ._libraries import Array, Shape

#: Each is a Python float, or an array of the call's site.
Operands = Mapping[str, Array]


class Chance(NamedTuple):
    """Where a formula's draws come from, and whether its results are rounded by them."""

    rand: _core.Rand | None = None
    rounds: bool = False


class Formula:
    """One that has been read, for operands of any rank and strides."""

    def __init__(self, native: _core.Formula) -> None:
        self.native = native
        self.plain_calls = _core.PlainCalls(native)
        self.names = native.names
        self.results = native.results
        self.items = [Item(*item) for item in native.items]
        self.draws = any(item.kind == "draw" for item in self.items)
        self._along = lru_cache(lambda axis: Formula(native.along(axis)))
        self._folding = lru_cache(self._new_folding)

    def into(
        self,
        outs: Sequence[Array],
        site: Site,
        operands: Operands,
        chance: Chance,
        *,
        are_new: bool = False,
    ) -> None:
        """`are_new` says that the arrays are not yet the caller's."""
        folding = self._folding_for(operands, tuple(tuple(out.shape) for out in outs))
        if folding is None:
            lent = self.lent(site, operands, None)
            return self.write(site, lent, outs, None, chance, are_new)
        if folding.must_move:
            dtypes = [site.library.lend_to_write(out).dtype for out in outs]
            for out, result in zip(outs, self.new(site, operands, dtypes, chance), strict=True):
                out[...] = result
            return None
        fold = self._cheapest(site, folding, [*operands.values(), *outs])
        kept = [
            out if tuple(out.shape) == shape else out[..., None]
            for out, shape in zip(outs, folding.kept_shapes, strict=True)
        ]
        lent = self.lent(site, operands, fold)
        return self._for(folding).write(site, lent, kept, fold.axes, chance, are_new)

    def new(
        self, site: Site, operands: Operands, dtypes: Sequence[str] | None, chance: Chance
    ) -> list[Array]:
        folding = self._folding_for(operands, None)
        if folding and folding.must_move:
            return self._new_by_moving(site, operands, dtypes, chance, folding)
        fold = self._cheapest(site, folding, list(operands.values())) if folding else None
        formula, lent = self._for(folding), self.lent(site, operands, fold)
        tensors = [operand for operand in lent if isinstance(operand, Tensor)]
        found = formula.native.describe(tensors[0].place if tensors else (-1, 0), lent)
        if dtypes is None:
            real = site.library.default_dtype(widest_real(tensor.dtype for tensor in tensors))
            dtypes = ["bool" if is_truth else real for _, is_truth in found]
        shapes = folding.kept_shapes if folding else [tuple(shape) for shape, _ in found]
        results = [site.empty(shape, dtype) for shape, dtype in zip(shapes, dtypes, strict=True)]
        formula.write(site, lent, results, fold and fold.axes, chance, True)
        return _reshaped(results, folding.result_shapes) if folding else results

    def write(
        self,
        site: Site,
        lent: list[Tensor | float | None],
        outs: Sequence[Array],
        axes: int | None,
        chance: Chance,
        are_new: bool,
    ) -> None:
        def write(targets: list[Tensor]) -> None:
            self.native.evaluate(lent, targets, chance.rand, chance.rounds)

        site.fill(outs, axes, write, are_new=are_new)

    def _new_folding(
        self, shapes: tuple[tuple[str, Shape], ...], out_shapes: tuple[Shape, ...] | None
    ) -> Folding:
        return Folding(self.items, self.results, dict(shapes), out_shapes)

    def _folding_for(
        self, operands: Operands, out_shapes: tuple[Shape, ...] | None
    ) -> Folding | None:
        """None if the library can take the arrays as they are."""
        shapes = {name: tuple(x.shape) for name, x in operands.items() if type(x) is not float}
        if all(len(shape) <= 2 for shape in (*shapes.values(), *(out_shapes or ()))):
            return None
        return self._folding(tuple(shapes.items()), out_shapes)

    def _for(self, folding: Folding | None) -> Formula:
        if folding is None or folding.axis is None:
            return self
        return self._along(1 if folding.axis == -1 else 0)

    def _cheapest(self, site: Site, folding: Folding, arrays: list[Array]) -> Fold:
        """The last bits of a total follow from its fold, so strides have no say in that."""
        has_totals = any(item.kind == "total" for item in self.items)
        lent = [
            (x, site.library.lend(x)) for x in arrays if not has_totals and type(x) is not float
        ]

        def copied_elements(fold: Fold) -> int:
            folded = [(array, tensor.folded(fold.axes)) for array, tensor in lent]
            shapes = [array.shape for array, matrix in folded if not (matrix and matrix.is_operand)]
            return sum(map(math.prod, (*shapes, *fold.spread.values())))

        return min(folding.folds, key=copied_elements)

    def lent(
        self, site: Site, operands: Operands, fold: Fold | None
    ) -> list[Tensor | float | None]:
        lent: list[Tensor | float | None] = []
        for name in self.names:
            value = operands.get(name)
            if value is not None and type(value) is not float:
                if fold and name in fold.spread:
                    value = site.library.module.broadcast_to(value, fold.spread[name])
                value = site.operand(value, fold and fold.axes)
            lent.append(value)
        return lent

    def _new_by_moving(
        self,
        site: Site,
        operands: Operands,
        dtypes: Sequence[str] | None,
        chance: Chance,
        folding: Folding,
    ) -> list[Array]:
        """For totals along an inner axis, which becomes the last."""
        if self.draws:
            raise ValueError(
                "a formula with draws may have totals along the first or the last axis"
            )
        axis = folding.axis or -1

        def moved(x: Array, source: int, destination: int) -> Array:
            if type(x) is float or x.ndim == 0:
                return x
            padded = x[(None,) * max(-axis - x.ndim, 0)]
            return site.library.module.moveaxis(padded, source, destination)

        turned = {name: moved(x, axis, -1) for name, x in operands.items()}
        results = self._along(-1).new(site, turned, dtypes, chance)
        return _reshaped([moved(result, -1, axis) for result in results], folding.result_shapes)


def _reshaped(arrays: Sequence[Array], shapes: Sequence[Shape]) -> list[Array]:
    return [
        array if tuple(array.shape) == shape else array.reshape(shape)
        for array, shape in zip(arrays, shapes, strict=True)
    ]


@lru_cache(256)
def formula_from(text: str) -> Formula:
    return Formula(_core.Formula(text))
