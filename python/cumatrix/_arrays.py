"""Where a call's arrays live, and how they are lent to the library."""

from __future__ import annotations

import importlib.util
import operator
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._core import Tensor
from ._libraries import (
    CUPY,
    JAX,
    LIBRARY_OF,
    NUMPY,
    PYTORCH,
    Array,
    Library,
    Shape,
    library_that_defines,
)

REALS = ("float16", "bfloat16", "float32", "float64")
INTEGERS = tuple(f"{sign}int{bits}" for bits in (8, 16, 32, 64) for sign in ("", "u"))
DTYPES = ("bool", *INTEGERS, *REALS)
#: A float32 holds each of their values.
FIT_FLOAT32 = frozenset(("bool", *INTEGERS[:4], *REALS[:3]))
HOST = (-1, 0)

_dtype_names: dict[object, str] = {}


def dtype_name(dtype: Any) -> str:
    """From a name, or from any library's dtype."""
    if name := _dtype_names.get(dtype):
        return name
    name = str(dtype).removeprefix("torch.")
    if name not in DTYPES and library_that_defines(type(dtype)) is not PYTORCH:
        name = np.dtype(dtype).name
    if name not in DTYPES:
        raise TypeError(
            f"the dtype must be bool, an integer or a real of 16 to 64 bits, not {name}"
        )
    _dtype_names[dtype] = name
    return name


def widest_real(dtypes: Iterable[str]) -> str:
    """The type of a real result from operands of these types."""
    found = set(dtypes)
    reals = found.intersection(REALS)
    if not reals or not found <= FIT_FLOAT32:
        return "float64"
    return reals.pop() if len(reals) == 1 and not found & {"int16", "uint16"} else "float32"


def shape_from(size: Any) -> Shape:
    if type(size) is int:
        shape: Shape = (size,)
    else:
        lengths = size if type(size) is tuple or np.ndim(size) > 0 else (size,)
        shape = tuple(map(operator.index, lengths))
    if shape and min(shape) < 0:
        raise ValueError(f"the size {shape} is negative")
    return shape


def is_number(value: object) -> bool:
    return isinstance(value, int | float | np.integer | np.floating | np.bool_)


def numpy_array(value: Any) -> Array:
    """Of a type and an alignment that DLPack can pass."""
    if hasattr(value, "compressed") and np.ma.is_masked(value):
        raise ValueError("the array has masked values; fill them or leave them out")
    if hasattr(value, "toarray"):
        raise TypeError("sparse data is not supported; make it dense with toarray()")
    library = LIBRARY_OF[type(value)]
    array = np.asarray(library.to_numpy(value) if library else value)
    if array.dtype == object:
        array = np.fromiter(map(float, array.flat), np.float64).reshape(array.shape)
    dtype_name(array.dtype.newbyteorder("="))
    if not (array.dtype.isnative and array.flags.aligned):
        array = array.astype(array.dtype.newbyteorder("="))
    return array


class Site(NamedTuple):
    """A library, and one of its devices."""

    library: Library
    device: Any

    def __str__(self) -> str:
        return f"{self.library.name} on {self.device}"

    def array(self, value: Any) -> Array:
        """Lists and NumPy's arrays are brought here. Any other array is here already."""
        if LIBRARY_OF[type(value)] not in (None, NUMPY):
            return value
        return self.library.from_numpy(numpy_array(value), self.device)

    def items(self, value: Any) -> Array:
        """The same, but NumPy's may hold anything, such as words."""
        return np.asanyarray(value) if self.library is NUMPY else self.array(value)

    def empty(self, shape: Shape, dtype: str) -> Array:
        return self.library.empty(shape, dtype, self.device)

    def place(self) -> tuple[int, int]:
        return HOST if self.library is NUMPY else self.library.lend(self.empty((1,), "uint8")).place

    def finish(self, tensor: Tensor) -> None:
        if not self.library.names_its_stream:
            _core.wait(tensor.place)

    def result(self, array: Array) -> Array:
        """NumPy gives a number in place of an array with no axes."""
        return array[()] if self.library is NUMPY and array.ndim == 0 else array

    def operand(self, array: Array, axes: int | None = None) -> Tensor:
        """With `axes`, as a matrix whose columns are that many of the last."""
        tensor = _folded(self.library.lend(array), axes)
        if tensor is None or not tensor.is_operand:
            tensor = _folded(self.library.lend(self.library.packed(array)), axes)
        assert tensor is not None
        return tensor

    def matrix(self, array: Array, dtype: str, axes: int = 1) -> Tensor:
        """Likewise, of that type, and with rows whose elements are adjacent."""
        tensor = self.library.lend(array).folded(axes)
        if tensor is None or not tensor.is_target or tensor.dtype != dtype:
            tensor = self.library.lend(self.library.packed(array, dtype)).folded(axes)
        assert tensor is not None
        return tensor

    def fill(
        self,
        outs: Sequence[Array],
        axes: int | None,
        write: Callable[[list[Tensor]], None],
        *,
        are_new: bool,
    ) -> None:
        """Calls write(targets). An array whose strides do not suit is filled from a copy."""
        targets, copies = [], []
        for out in outs:
            lent = self.library.lend(out) if are_new else self.library.lend_to_write(out)
            target = _folded(lent, axes)
            if target is None or not target.is_target:
                _check_own_elements(out)
                copies.append((out, self.empty(tuple(out.shape), lent.dtype)))
                target = _folded(self.library.lend(copies[-1][1]), axes)
            assert target is not None
            targets.append(target)
        write(targets)
        self.finish(targets[0])
        for out, copy in copies:
            out[...] = copy

    def fill_apart(
        self, out: Array, dtype: str, operands: Sequence[Tensor], write: Callable[[Tensor], None]
    ) -> None:
        """Calls write(a target of that type), which has adjacent columns and meets no operand."""
        lent = self.library.lend_to_write(out)
        rows = lent.folded(1)
        if rows and rows.is_target and lent.dtype == dtype and not any(map(lent.meets, operands)):
            return write(lent)
        _check_own_elements(out)
        copy = self.empty(tuple(out.shape), dtype)
        write(self.library.lend(copy))
        out[...] = copy
        return None


ON_HOST = Site(NUMPY, "cpu")


def _folded(tensor: Tensor, axes: int | None) -> Tensor | None:
    return tensor if axes is None else tensor.folded(axes)


def _check_own_elements(out: Array) -> None:
    strides = out.stride() if LIBRARY_OF[type(out)] is PYTORCH else out.strides
    if any(stride == 0 and n > 1 for stride, n in zip(strides, out.shape, strict=True)):
        raise ValueError("out has one element in several places, as a broadcast does")


def _library_for_gpu() -> Library:
    names = {"torch": PYTORCH, "cupy": CUPY, "jax": JAX}
    for is_present in (sys.modules.get, importlib.util.find_spec):
        if found := [library for name, library in names.items() if is_present(name)]:
            return found[0]
    raise RuntimeError("an array on a GPU needs PyTorch, CuPy or JAX, and none is installed")


def _site_named(device: Any, library: Library | None) -> Site:
    """A name such as "cuda:1" is for `library`, if the call's arrays have one."""
    if not isinstance(device, str):
        library = library_that_defines(type(device))
        if library in (None, NUMPY):
            raise TypeError(
                f"device must be a name, or a device of PyTorch, CuPy or JAX: {device!r}"
            )
        assert library is not None
        if library is PYTORCH and device.type == "cuda":
            device = library.gpu(device.index)
        return Site(library, device)
    if device == "cpu":
        if library is PYTORCH:
            return Site(library, library.module.device("cpu"))
        return Site(JAX, JAX.cpu()) if library is JAX else ON_HOST
    name = re.fullmatch(r"cuda(?::(\d+))?", device)
    if not name:
        raise ValueError(f"device must be 'cpu', 'cuda' or such as 'cuda:1', not {device!r}")
    library = library or _library_for_gpu()
    return Site(library, library.gpu(int(name[1]) if name[1] else None))


def site_of(
    values: Iterable[Any], outs: Sequence[Array] = (), device: Any = None, dtype: Any = None
) -> Site:
    """Where a call runs. Lists and NumPy's arrays go with any other kind, but `outs` stay put."""
    sites = []
    for out in outs:
        if (library := LIBRARY_OF[type(out)]) is None:
            raise TypeError(
                f"out must be an array of NumPy, PyTorch or CuPy, not {type(out).__name__}"
            )
        sites.append(Site(library, library.device_of(out)))
    for value in values:
        if (library := LIBRARY_OF[type(value)]) is not None and library is not NUMPY:
            sites.append(Site(library, library.device_of(value)))
    chosen = sites[0].library if sites and sites[0].library is not NUMPY else None
    if not sites and dtype is not None and library_that_defines(type(dtype)) is PYTORCH:
        chosen, device = PYTORCH, "cpu" if device is None else device
    if device is not None:
        sites.append(_site_named(device, chosen))
    for other in sites[1:]:
        if other != sites[0]:
            raise ValueError(f"a call cannot mix {sites[0]} with {other}")
    return sites[0] if sites else ON_HOST
