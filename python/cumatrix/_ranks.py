"""Work that the ranks of an mpi4py communicator share."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from . import _core

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


def ranks_of(comm: Any) -> _core.Ranks | None:
    """The first call for a communicator needs all of its ranks."""
    if comm is None:
        return None
    if not hasattr(comm, "Iallreduce") or not comm or comm.is_inter:
        raise TypeError(f"comm must be an mpi4py communicator such as MPI.COMM_WORLD, not {comm!r}")
    if (kept := comm.Get_attr(_key())) is None:
        os.environ["CUMATRIX_ALONE"] = "1"  # A tool that a rank starts is not one of the ranks.
        private = comm.Dup()
        kept = _core.join_ranks(private), private
        comm.Set_attr(_key(), kept)
    ranks: _core.Ranks = kept[0]
    return ranks


def over_ranks(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """For a function with a keyword `comm`: if it raises on one rank, it raises on all."""

    @functools.wraps(function)
    def together(*args: _Parameters.args, **kwargs: _Parameters.kwargs) -> _Result:
        if (ranks := ranks_of(kwargs.get("comm"))) is None:
            return function(*args, **kwargs)
        results: list[_Result] = []
        _core.run_on_all_ranks(ranks, lambda: results.append(function(*args, **kwargs)))
        return results[0]

    return together


@functools.cache
def _key() -> Any:
    from mpi4py import MPI

    return MPI.Comm.Create_keyval(delete_fn=lambda _comm, _key, kept: kept[1].Free())
