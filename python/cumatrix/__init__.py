"""Random fills, fused formulas, products, exact sums, assignment, minima, RBMs and Kaldi's files.

The examples assume `from cumatrix import *` and `import numpy as np`. [The Python
guide](docs/python.md) covers installing, streams and CUDA graphs.

In signatures, `Array` is an array of NumPy, PyTorch, CuPy or JAX, and `Parameter` is a number or an
array. Arrays are used where they are, and a result is of the same kind and on the same device.
Lists and NumPy arrays mix with any other kind, and are copied to a GPU if the call runs there. Any
other mixture is an error. If a call has no arrays, its `device` argument decides:

| `device` | The result |
| --- | --- |
| None or "cpu" | A NumPy array, or a PyTorch tensor if `dtype` is PyTorch's |
| "cuda", "cuda:1" | An array of the first of PyTorch, CuPy and JAX that is imported |
| A `torch.device`, a `cupy.cuda.Device` or a JAX device | That library's array |

If none of those three libraries is imported, "cuda" takes the first that is installed.

Any call may raise these exceptions. The library's warnings are `RuntimeWarning`s.

| Exception | Cause |
| --- | --- |
| `ValueError`, `TypeError` | A bad argument or damaged data. Rows and columns count from 1 |
| `OSError` and its subclasses | The system refused a file |
| `MemoryError` | The host or the GPU is out of memory |
| `RuntimeError` | A GPU is missing or has failed |
"""

import importlib
from typing import TYPE_CHECKING

from . import _core
from ._core import RankError

if TYPE_CHECKING:
    from ._assignment import linear_sum_assignment, track
    from ._evaluate import evaluate
    from ._exact import exact_dot, exact_sum
    from ._files import TableReader, TableWriter, allow_pipes, read, read_table, write, write_table
    from ._generator import Generator
    from ._matmul import matmul
    from ._minimize import OptimizeResult, minimize
    from ._rbm import RBM
    from ._repeatable import repeatable

__all__ = [
    "RBM",
    "Generator",
    "OptimizeResult",
    "RankError",
    "TableReader",
    "TableWriter",
    "allow_pipes",
    "evaluate",
    "exact_dot",
    "exact_sum",
    "get_num_threads",
    "has_cuda",
    "linear_sum_assignment",
    "matmul",
    "minimize",
    "read",
    "read_table",
    "repeatable",
    "set_num_threads",
    "track",
    "write",
    "write_table",
]

__version__: str = _core.version
#: Whether the package was built with CUDA, and so can use a GPU if there is one.
has_cuda: bool = _core.has_cuda

# Each is imported when it is first used, since NumPy's import alone can take 100 ms.
_MODULES = {
    "_assignment": ("linear_sum_assignment", "track"),
    "_evaluate": ("evaluate",),
    "_exact": ("exact_dot", "exact_sum"),
    "_files": (
        "TableReader",
        "TableWriter",
        "allow_pipes",
        "read",
        "read_table",
        "write",
        "write_table",
    ),
    "_generator": ("Generator",),
    "_matmul": ("matmul",),
    "_minimize": ("OptimizeResult", "minimize"),
    "_rbm": ("RBM",),
    "_repeatable": ("repeatable",),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names:
                globals()[name] = getattr(importlib.import_module(f".{module}", __name__), name)
                return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def get_num_threads() -> int:
    """Return the most threads that one call uses on the CPU."""
    return _core.get_num_threads()


def set_num_threads(count: int) -> None:
    """Set the most threads that one call uses on the CPU, from 1 to 1,024."""
    _core.set_num_threads(count)
