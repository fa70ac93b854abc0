"""Random fills, fused formulas, exact sums, assignment, swarms, RBMs and Kaldi's files.

Every call takes the arrays of NumPy, PyTorch, CuPy and JAX where they are, and gives the same kind.
"""

from . import _core
from ._assignment import linear_sum_assignment, track
from ._evaluate import evaluate
from ._exact import exact_dot, exact_sum
from ._files import TableReader, TableWriter, allow_pipes, read, read_table, write, write_table
from ._generator import Generator
from ._minimize import OptimizeResult, minimize
from ._rbm import RBM

__all__ = [
    "RBM",
    "Generator",
    "OptimizeResult",
    "TableReader",
    "TableWriter",
    "allow_pipes",
    "evaluate",
    "exact_dot",
    "exact_sum",
    "get_num_threads",
    "has_cuda",
    "linear_sum_assignment",
    "minimize",
    "read",
    "read_table",
    "set_num_threads",
    "track",
    "write",
    "write_table",
]

__version__: str = _core.version
#: Whether this build can use a GPU, if there is one.
has_cuda: bool = _core.has_cuda

# Pickles name these, and must outlast the modules that define them.
for _public in (RBM, Generator, OptimizeResult):
    _public.__module__ = __name__


def get_num_threads() -> int:
    """Return the most threads that one call uses on the CPU."""
    return _core.get_num_threads()


def set_num_threads(count: int) -> None:
    """Set the most threads that one call uses on the CPU, from 1 to 1,024."""
    _core.set_num_threads(count)
