"""Fits a formula on arrays of more than two axes to the library, whose formulas have matrices.

An array becomes a matrix whose columns are its last few axes. That keeps the meaning of a broadcast
if each operand has all of its result's rows or one, and likewise for the columns. An operand that
has some of them is spread out first.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, NoReturn

import numpy as np

from ._libraries import Shape


class Item(NamedTuple):
    """A step of a formula. Its arguments are earlier items, by the names of its parameters."""

    kind: str
    name: str
    arguments: dict[str, int]
    number: float


class Value(NamedTuple):
    shape: Shape
    #: The operands and the totals that it is made from, element by element.
    leaves: frozenset[int] = frozenset()
    #: Whether the totals' axis, which `shape` keeps, is left out of it.
    is_dropped: bool = False


class Fold(NamedTuple):
    axes: int
    #: The operands that must be spread out, and to which shapes.
    spread: dict[str, Shape]


_ROW_DRAWS = ("categorical", "choice", "dirichlet", "multinomial", "multivariate_normal")
_OF_MATRICES = (*_ROW_DRAWS, "permutation", "row", ".shape", ".size")


def _refuse(rule: str) -> NoReturn:
    raise ValueError(f"on arrays of more than two axes, {rule}")


def _spread(shape: Shape, whole: Shape, axes: int) -> Shape:
    """`shape` with all of the rows of `whole` or one, and likewise the columns."""
    padded = (1,) * (len(whole) - len(shape)) + shape
    split = max(len(whole) - axes, 0)
    sides = ((padded[:split], whole[:split]), (padded[split:], whole[split:]))
    return tuple(n for own, full in sides for n in (own if math.prod(own) == 1 else full))


class Folding:
    """The shapes that NumPy would give to a formula's values, and the folds that keep them."""

    def __init__(
        self,
        items: Sequence[Item],
        results: Sequence[int],
        shapes: Mapping[str, Shape],
        out_shapes: Sequence[Shape] | None,
    ) -> None:
        self._items, self._shapes = items, shapes
        self._values: list[Value] = []
        #: The values that are stored or totalled.
        self._wholes: list[Value] = []
        self._totalled_ranks: set[int] = set()
        #: That of the totals, counted from the end.
        self.axis: int | None = None
        for index, item in enumerate(items):
            self._values.append(self._value_of(index, item))
        self.result_shapes = [self._shape_in_numpy(self._values[r]) for r in results]
        self.kept_shapes = [self._values[r].shape for r in results]
        for r, out_shape in enumerate(out_shapes or ()):
            self._fit(r, self._values[results[r]], out_shape)
        self._wholes += [
            self._values[r]._replace(shape=shape)
            for r, shape in zip(results, self.kept_shapes, strict=True)
        ]
        #: Whether the totals' axis is neither the first nor the last, so that no fold serves.
        self.must_move = self.axis not in (None, -1) and self._totalled_ranks != {-(self.axis or 0)}

    @cached_property
    def folds(self) -> list[Fold]:
        rank = max(len(whole.shape) for whole in self._wholes)
        choices: Sequence[int] = range(1, max(rank, 1) + 1)
        if self.axis is not None:
            choices = [1 if self.axis == -1 else -self.axis - 1]
        if found := [fold for axes in choices for fold in self._fold_with(axes)]:
            return found
        _refuse("an operand or a total may be broadcast in only one way; spread it out yourself")

    def _fold_with(self, axes: int) -> Iterator[Fold]:
        wanted: dict[str, Shape] = {}
        for whole in self._wholes:
            for leaf in whole.leaves:
                item, own = self._items[leaf], self._values[leaf].shape
                spread = _spread(own, whole.shape, axes)
                spread = own if math.prod(spread) == math.prod(own) else spread
                if item.kind != "name" and spread != own:
                    return
                if item.kind == "name" and wanted.setdefault(item.name, spread) != spread:
                    return
        yield Fold(axes, {name: s for name, s in wanted.items() if s != self._shapes[name]})

    def _fit(self, r: int, value: Value, out_shape: Shape) -> None:
        shape = self.result_shapes[r]
        fits = shape == out_shape
        if not value.is_dropped and len(shape) <= len(out_shape):
            fits = all(n in (1, m) for n, m in zip(shape[::-1], out_shape[::-1], strict=False))
            self.kept_shapes[r] = out_shape
        if not fits:
            raise ValueError(f"a result of the shape {shape} does not fit out, of {out_shape}")
        self.result_shapes[r] = out_shape

    def _shape_in_numpy(self, value: Value) -> Shape:
        lengths = list(value.shape)
        if value.is_dropped and self.axis is not None:
            del lengths[self.axis]
        return tuple(lengths)

    def _literal(self, index: int | None) -> int | None:
        item = None if index is None else self._items[index]
        if item is None or item.name == ".None":
            return None
        if item.name == "negative":
            return -(self._literal(item.arguments["x"]) or 0)
        if item.kind != "number" or not float(item.number).is_integer():
            _refuse("axis and keepdims must each be one number, written in the formula")
        return int(item.number)

    def _value_of(self, index: int, item: Item) -> Value:
        if item.kind == "name" and item.name in self._shapes:
            return Value(self._shapes[item.name], frozenset([index]))
        if item.kind == "total":
            return self._total(index, item)
        if item.kind == "of two axes" or item.name in _OF_MATRICES or "size" in item.arguments:
            _refuse("a formula has no transposes, indexes, sizes or draws of whole rows")
        parts = [self._values[argument] for argument in item.arguments.values()]
        if len({part.is_dropped for part in parts if part.shape}) > 1:
            _refuse("a total that is used with another array needs keepdims=True")
        return Value(
            np.broadcast_shapes(*(part.shape for part in parts)),
            frozenset().union(*(part.leaves for part in parts)),
            any(part.is_dropped for part in parts),
        )

    def _total(self, index: int, item: Item) -> Value:
        whole = self._values[item.arguments["x"]]
        self._wholes.append(whole)
        axis = self._literal(item.arguments.get("axis"))
        keeps = self._literal(item.arguments.get("keepdims"))
        rank, leaves = len(whole.shape), frozenset([index])
        if axis is None:
            return Value((1,) * len(self._shape_in_numpy(whole)) if keeps else (), leaves)
        if not -rank <= axis < rank:
            raise ValueError(f"the shape {whole.shape} has no axis {axis}")
        axis %= rank
        if whole.is_dropped or self.axis not in (None, axis - rank):
            _refuse("all the totals that name an axis must name the same one")
        self.axis = axis - rank
        self._totalled_ranks.add(rank)
        kept = (*whole.shape[:axis], 1, *whole.shape[axis + 1 :])
        if keeps:
            return Value(kept, leaves)
        return Value(kept[1:], leaves) if axis == 0 else Value(kept, leaves, is_dropped=True)
