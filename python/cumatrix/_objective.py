"""Takes each batch of a minimisation's points to the caller's function."""

from __future__ import annotations

import numbers
import os
import signal
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._arrays import ON_HOST, Site, numpy_array, site_of
from ._core import Tensor
from ._libraries import LIBRARY_OF, NUMPY, Array

Function: TypeAlias = Callable[[Array], Any]
Workers: TypeAlias = int | Callable[[Function, Iterable[Array]], Iterable[Any]]

_DOUBLE = np.dtype("float64")
#: In a worker's process, the function that was sent when it started.
_of_worker: Function


def _call_with(fun: Callable[..., Any], args: tuple[Any, ...], x: Array) -> Any:
    return fun(x, *args)


def with_args(fun: Callable[..., Any], args: tuple[Any, ...]) -> Function:
    """It can be pickled if they can."""
    return partial(_call_with, fun, args) if args else fun


def _start_worker(fun: Function) -> None:
    global _of_worker
    _of_worker = fun
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Only the parent shows a traceback at Ctrl-C.


def _call_in_worker(point: Array) -> float:
    return _number_from(_of_worker(point))


def _number_from(value: Any) -> float:
    if value is None:
        raise TypeError("fun gave None, and must return a number")
    return float(value.item() if hasattr(value, "item") else value)


def _array_of(values: Iterable[Any]) -> Array:
    return np.array([each if isinstance(each, float) else _number_from(each) for each in values])


@contextmanager
def over_rows(fun: Function, workers: Workers, site: Site) -> Iterator[Function]:
    """Makes a function of one point into one of a batch. Any processes last as long as this."""
    if callable(workers):
        yield lambda points: _array_of(workers(fun, points))
        return
    if not isinstance(workers, numbers.Integral) or (workers < 1 and workers != -1):
        raise ValueError(f"workers must be 1 or more, -1, or a callable like map, not {workers!r}")
    if workers == 1:
        yield lambda points: _array_of([fun(point) for point in points])
        return
    if site != ON_HOST:
        raise ValueError(f"the processes of workers take NumPy's points, not those of {site}")
    # Its import takes as long as a small search.
    from concurrent.futures import ProcessPoolExecutor

    count = len(os.sched_getaffinity(0)) if workers == -1 else int(workers)
    pool = ProcessPoolExecutor(count, initializer=_start_worker, initargs=(fun,))
    try:
        pool.submit(int).result()  # So that they are not forked from within the library's call.
        yield lambda points: _array_of(
            pool.map(_call_in_worker, points, chunksize=1 + len(points) // (4 * count))
        )
    finally:
        pool.shutdown(cancel_futures=True)


def _check_one_each(values: Array, count: int) -> None:
    if tuple(values.shape) not in ((count,), (count, 1)):
        raise ValueError(
            f"fun must give one number for each point, and for {count} points it gave "
            f"the shape {tuple(values.shape)}"
        )


def values_on_host(of_batch: Function, point: np.dtype[Any], rows: bytearray) -> bytes:
    """`point` is the type of a whole row."""
    points = np.frombuffer(rows, point)
    values: NDArray[Any] = of_batch(points)
    if type(values) is not np.ndarray or values.shape != (len(points),) or values.dtype != _DOUBLE:
        values = numpy_array(values).astype(_DOUBLE)
        _check_one_each(values, len(points))
    return values.tobytes()


class DeviceBatches:
    """Passes each batch in an array of its own, of a library other than NumPy."""

    def __init__(self, site: Site, dtype: str, dim: int, of_batch: Function) -> None:
        self._site, self._dtype, self._dim, self._of_batch = site, dtype, dim, of_batch
        self._points: Array = None

    def new_points(self, count: int) -> Tensor:
        self._points = self._site.empty((count, self._dim), self._dtype)
        return self._site.matrix(self._points, self._dtype)

    def values(self) -> Tensor:
        site, count = self._site, self._points.shape[0]
        site.finish(site.library.lend(self._points))
        values = self._of_batch(self._points)
        if LIBRARY_OF[type(values)] not in (None, NUMPY) and site_of([values]) != site:
            values = numpy_array(values)
        values = site.array(values.detach() if hasattr(values, "detach") else values)
        _check_one_each(values, count)
        return site.matrix(values, self._dtype, values.ndim)
