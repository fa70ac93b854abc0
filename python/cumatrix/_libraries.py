"""What differs among NumPy, PyTorch, CuPy and JAX. None is imported until it is met."""

from __future__ import annotations

import importlib
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from ._core import Lender, Tensor, has_exchange

#: An array of any of the four libraries, which share no type.
Array: TypeAlias = Any
Shape: TypeAlias = tuple[int, ...]

#: CUDA's handle for the default stream of the calling thread.
THREAD_STREAM = 2


class Library:
    """NumPy's ways, which the others change where they must."""

    name, module_name = "NumPy", "numpy"
    #: If not, it cannot know that work on its arrays is still queued, so a call must wait.
    names_its_stream = True

    def __init__(self) -> None:
        self.lender = Lender(self.lend, self.lend_to_write, type(self) is Library)

    @cached_property
    def module(self) -> Any:
        return importlib.import_module(self.module_name)

    def lend(self, array: Array) -> Tensor:
        try:
            return Tensor(array, None)
        except BufferError:
            if array.dtype.name != "bfloat16":
                raise
        tensor = Tensor(array.view(np.uint16), None)
        tensor.treat_as_bfloat16()
        return tensor

    def lend_to_write(self, array: Array) -> Tensor:
        """For an array of the caller's. One that `empty` gave is lent as any other."""
        tensor = self.lend(array)
        if tensor.is_read_only:
            raise ValueError("out is read-only")
        return tensor

    def device_of(self, array: Array) -> Any:
        return "cpu"

    def gpu(self, number: int | None) -> Any:
        """Its name for a GPU, or for the current one."""
        raise NotImplementedError

    def default_dtype(self, dtype: str) -> str:
        return dtype

    def with_64_bits(self) -> AbstractContextManager[object]:
        """Within it, no array is narrowed."""
        return nullcontext()

    def dtype(self, name: str) -> Any:
        if name != "bfloat16":
            return name
        try:
            return importlib.import_module("ml_dtypes").bfloat16
        except ImportError:
            raise TypeError(f"{self.name} has bfloat16 only with the package ml_dtypes") from None

    def empty(self, shape: Shape, dtype: str, device: Any) -> Array:
        return np.empty(shape, self.dtype(dtype))

    def empty_beside(self, array: Array, shape: Shape, dtype: str) -> Array:
        return self.empty(shape, dtype, self.device_of(array))

    def from_numpy(self, array: Array, device: Any) -> Array:
        return array

    def to_numpy(self, array: Array) -> Array:
        return array

    def packed(self, array: Array, dtype: str | None = None) -> Array:
        """A copy in C's order."""
        return self.module.array(array, dtype and self.dtype(dtype), order="C", copy=True)

    def take(self, array: Array, indexes: Array, axis: int) -> Array:
        return array[(slice(None),) * axis + (indexes,)]

    def take_along(self, array: Array, indexes: Array) -> Array:
        return self.module.take_along_axis(array, indexes, -1)


class PyTorch(Library):
    name, module_name = "PyTorch", "torch"

    @cached_property
    def _has_exchange(self) -> bool:
        return has_exchange(self.module.Tensor)

    @cached_property
    def _increment_version(self) -> Any:
        return self.module.autograd.graph.increment_version

    def lend(self, array: Array) -> Tensor:
        if array.requires_grad:
            if self.module.is_grad_enabled():
                raise RuntimeError(
                    "no gradient passes through cumatrix; use tensor.detach() or torch.no_grad()"
                )
            array = array.detach()
        if array.is_neg():
            raise BufferError("the tensor's sign is held apart; use tensor.resolve_neg()")
        if self._has_exchange or not array.is_cuda:
            return Tensor(array, None)
        with self.module.cuda.device(array.device):
            return Tensor(array, self.module.cuda.current_stream().cuda_stream)

    def lend_to_write(self, array: Array) -> Tensor:
        tensor = self.lend(array)
        # So that autograd notices if it had saved the old values.
        self._increment_version(array)
        return tensor

    def device_of(self, array: Array) -> Any:
        return array.device

    def gpu(self, number: int | None) -> Any:
        if not self.module.cuda.is_available():
            raise RuntimeError("PyTorch finds no GPU")
        chosen = self.module.cuda.current_device() if number is None else number
        return self.module.device("cuda", chosen)

    def dtype(self, name: str) -> Any:
        return getattr(self.module, name)

    def empty(self, shape: Shape, dtype: str, device: Any) -> Array:
        return self.module.empty(shape, dtype=self.dtype(dtype), device=device)

    def from_numpy(self, array: Array, device: Any) -> Array:
        return self.module.from_numpy(np.require(array, requirements=["C", "W"])).to(device)

    def to_numpy(self, array: Array) -> Array:
        wide = array.float() if array.dtype == self.module.bfloat16 else array
        return wide.numpy(force=True)

    def packed(self, array: Array, dtype: str | None = None) -> Array:
        wanted = self.dtype(dtype) if dtype else array.dtype
        return array.to(wanted, copy=True, memory_format=self.module.contiguous_format)

    def take_along(self, array: Array, indexes: Array) -> Array:
        return self.module.take_along_dim(array, indexes, -1)


class CuPy(Library):
    name, module_name = "CuPy", "cupy"

    def lend(self, array: Array) -> Tensor:
        cuda = self.module.cuda
        if array.device.id == cuda.runtime.getDevice():
            return Tensor(array, cuda.get_current_stream().ptr)
        with array.device:
            return self.lend(array)

    lend_to_write = lend

    def device_of(self, array: Array) -> Any:
        return array.device

    def gpu(self, number: int | None) -> Any:
        return self.module.cuda.Device(number)

    def empty(self, shape: Shape, dtype: str, device: Any) -> Array:
        with self.gpu(device.id):
            return self.module.empty(shape, self.dtype(dtype))

    def from_numpy(self, array: Array, device: Any) -> Array:
        with self.gpu(device.id):
            return self.module.asarray(array)

    def to_numpy(self, array: Array) -> Array:
        return array.get()

    def packed(self, array: Array, dtype: str | None = None) -> Array:
        with array.device:
            return super().packed(array, dtype)

    def take(self, array: Array, indexes: Array, axis: int) -> Array:
        with array.device:
            return super().take(array, indexes, axis)

    def take_along(self, array: Array, indexes: Array) -> Array:
        with array.device:
            return super().take_along(array, indexes)


class Jax(Library):
    name, module_name = "JAX", "jax.numpy"
    names_its_stream = False

    @cached_property
    def _jax(self) -> Any:
        return importlib.import_module("jax")

    def lend(self, array: Array) -> Tensor:
        return Tensor(array, None if self.device_of(array).platform == "cpu" else THREAD_STREAM)

    def lend_to_write(self, array: Array) -> Tensor:
        raise TypeError("a JAX array cannot be changed, so use the result in place of out")

    def device_of(self, array: Array) -> Any:
        if isinstance(array, self._jax.core.Tracer):
            raise TypeError("cumatrix cannot be traced; call it outside jit, vmap and grad")
        devices = array.devices()
        if len(devices) != 1:
            raise ValueError("a JAX array must be on one device")
        return next(iter(devices))

    def cpu(self) -> Any:
        return self._jax.local_devices(backend="cpu")[0]

    def gpu(self, number: int | None) -> Any:
        return self._jax.local_devices(backend="gpu")[number or 0]

    def default_dtype(self, dtype: str) -> str:
        return str(self._jax.dtypes.canonicalize_dtype(self.dtype(dtype)).name)

    def empty(self, shape: Shape, dtype: str, device: Any) -> Array:
        if self.default_dtype(dtype) != dtype:
            raise TypeError(f"JAX has {dtype} only with its option jax_enable_x64")
        with self._jax.default_device(device):
            zeros = self.module.zeros(shape, self.dtype(dtype))
            # A single zero may be a constant that others share, and a sum never is.
            return self._jax.device_put(zeros if shape else zeros + zeros, device)

    def from_numpy(self, array: Array, device: Any) -> Array:
        held = self.default_dtype(array.dtype.name)
        if array.dtype.kind in "iu" and np.any(array.astype(held) != array):
            raise ValueError(f"an integer does not fit in {held}; turn on JAX's jax_enable_x64")
        return self._jax.device_put(array, device)

    def with_64_bits(self) -> AbstractContextManager[object]:
        context: AbstractContextManager[object] = self._jax.enable_x64(True)
        return context

    def to_numpy(self, array: Array) -> Array:
        return np.asarray(array)

    def packed(self, array: Array, dtype: str | None = None) -> Array:
        if dtype is None or self.default_dtype(dtype) == dtype:
            return self.module.array(array, dtype and self.dtype(dtype))
        with self.with_64_bits():
            return self.module.array(array, dtype)


NUMPY, PYTORCH, CUPY, JAX = Library(), PyTorch(), CuPy(), Jax()
_BY_PACKAGE = {"numpy": NUMPY, "torch": PYTORCH, "cupy": CUPY, "jax": JAX, "jaxlib": JAX}


def library_that_defines(kind: type) -> Library | None:
    packages = (base.__module__.partition(".")[0] for base in kind.__mro__)
    return next((_BY_PACKAGE[package] for package in packages if package in _BY_PACKAGE), None)


class _LibrariesOfArrays(dict[type, "Library | None"]):
    def __missing__(self, kind: type) -> Library | None:
        # A masked array's values mean nothing without its mask.
        is_array = hasattr(kind, "__dlpack__") and not hasattr(kind, "compressed")
        is_array &= not issubclass(kind, np.generic)
        found = self[kind] = library_that_defines(kind) if is_array else None
        return found


#: None for a type that is no array of the four.
LIBRARY_OF = _LibrariesOfArrays()
