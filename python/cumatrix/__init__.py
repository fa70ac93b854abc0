"""Random fills, fused formulas, products, exact sums, assignment, minima, RBMs and Kaldi's files.

Every call takes the arrays of NumPy, PyTorch, CuPy and JAX where they are, and gives the same kind.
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
#: Whether this build can use a GPU, if there is one.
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
