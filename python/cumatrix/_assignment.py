"""Linear assignment, and tracking."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _core
from ._arrays import FIT_FLOAT32, ON_HOST, dtype_name, numpy_array, site_of
from ._libraries import Array


def linear_sum_assignment(
    cost_matrix: Any,
    maximize: bool = False,
    *,
    cost_limit: float | None = None,
    time_limit: float | None = None,
) -> tuple[Array, Array]:
    """Match rows to distinct columns for the least total cost, as SciPy's function does.

    >>> linear_sum_assignment([[4, 1, 3], [2, 0, 5], [3, 2, 2]])
    (array([0, 1, 2]), array([1, 0, 2]))
    >>> linear_sum_assignment([[4, 1, 3], [2, 0, 5], [3, 2, 2]], cost_limit=1.5)
    (array([1]), array([1]))

    Args:
        cost_matrix: A matrix, or a batch of them along any leading axes. Infinity forbids a pair.
            It may also be a SciPy sparse matrix, in which a missing entry forbids a pair and a
            stored zero is a cost of 0.
        maximize: Whether to find the greatest total instead.
        cost_limit: Lets rows stay unmatched, as in `lap.lapjv`. Each pair that the matching lacks
            counts as this much, so every matched pair is better than the limit.
        time_limit: The most seconds to spend.

    Returns:
        The matched rows, in ascending order, and their columns. A batch has them for each matrix,
        followed by -1 for each pair that the matrix lacks.

    Raises:
        ValueError: If a cost is NaN, or if every complete matching has a forbidden pair. The
            message then names rows that have too few columns between them.
        TimeoutError: If the time limit passes first.
    """
    settings = {"maximize": bool(maximize), "cost_limit": cost_limit, "time_limit": time_limit}
    is_sparse = hasattr(cost_matrix, "tocoo")
    site = ON_HOST if is_sparse else site_of([cost_matrix])
    costs = cost_matrix if is_sparse else site.array(cost_matrix)
    if costs.ndim < 2 or (is_sparse and costs.ndim > 2):
        wanted = "a sparse matrix" if is_sparse else "a matrix or a batch of them"
        raise ValueError(f"expected {wanted}, not the shape {tuple(costs.shape)}")
    *batch, height, width = costs.shape
    shape = (*batch, min(height, width))
    rows = columns = np.empty(shape, np.int64)
    if math.prod(shape) > 0:
        if is_sparse:
            found = _core.assign_sparse(height, width, *_entries_of(costs), settings)
        else:
            dtype = "float32" if dtype_name(costs.dtype) in FIT_FLOAT32 else "float64"
            found = _core.assign(site.matrix(costs, dtype), height, settings)
        if found.size == 0:
            raise TimeoutError(f"the best matching was not found in {time_limit} seconds")
        found = found.reshape(-1, height)
        is_matched = found >= 0
        rows, columns = np.nonzero(is_matched)[1], found[is_matched].astype(np.int64)
        if batch and rows.size < math.prod(shape):
            is_filled = np.arange(shape[-1]) < is_matched.sum(axis=1, keepdims=True)
            padded = np.full((2, *is_filled.shape), -1, np.int64)
            padded[:, is_filled] = rows, columns
            rows, columns = padded
        rows, columns = rows.reshape(*batch, -1), columns.reshape(*batch, -1)
    return site.array(rows), site.array(columns)


def _entries_of(sparse: Any) -> tuple[Array, Array, Array]:
    if max(sparse.shape) > 2**29:
        raise ValueError(f"a side may be 2^29 at most; the shape is {sparse.shape}")
    listed = sparse.tocoo()
    if listed.dtype.kind == "c":
        raise TypeError(f"costs must be real, not {listed.dtype}")
    if not len(listed.row) == len(listed.col) == len(listed.data):
        raise ValueError("the sparse matrix has unequal numbers of rows, columns and values")
    return (
        np.ascontiguousarray(numpy_array(listed.row), np.int32),
        np.ascontiguousarray(numpy_array(listed.col), np.int32),
        np.ascontiguousarray(numpy_array(listed.data), np.float64),
    )


def track(
    table: Any,
    search_range: float | None = None,
    *,
    pos_columns: Sequence[str] | None = None,
    t_column: str | None = None,
    track_column: str = "particle",
    memory: int = 5,
    min_length: int = 1,
    divisions: bool = False,
    closed: bool = False,
    scale: float | None = None,
    birth_cost: float | None = None,
    death_cost: float | None = None,
    miss_cost: float | None = None,
    distance_weight: float | None = None,
    gap: float = 1e-6,
    max_passes: int = 100,
    time_limit: float | None = None,
    device: Any = None,
) -> Any:
    """Link detections into tracks, looking at three frames at a time.

    >>> track([[0, 0.0], [0, 9.0], [1, 8.0], [1, 1.0], [2, 2.0], [2, 7.0]])
    array([0, 1, 1, 0, 0, 1])

    It gives the same tracks as [the tool `track-points`](docs/tracking.md), and can take 100,000
    detections in a frame. By default it learns the motion from the data. If you give `scale` or any
    of the four arguments after it, costs are lengths instead.

    Args:
        table: A DataFrame with the columns `frame`, `x`, `y` and perhaps `z`, in upper or lower
            case. Or an array whose rows have a frame and one to three coordinates. The rows may be
            in any order.
        search_range: The longest link. Unlike trackpy's `link`, this function needs none.
        pos_columns: The names of the columns of coordinates, if they are not those above.
        t_column: The name of the column of frames, likewise.
        track_column: The name of the column that is added to a DataFrame.
        memory: The most consecutive frames that a track may miss.
        min_length: A track with fewer detections is a false alarm, and gets the number -1.
        divisions: Whether a track may split in two.
        closed: Whether every target is in every frame. The time then grows as their number cubed.
        scale: The unit of the next three costs. By default it is found from the data.
        birth_cost: The cost of starting a track, 3 by default. Raise it if tracks break up.
        death_cost: The cost of ending a track, 3 by default.
        miss_cost: The cost of missing one frame, 1.5 by default.
        distance_weight: A link costs this times its length. By default it is 0.2, or 0 if `closed`.
        gap: The search stops when its cost is proved to be within this fraction of the optimum.
        max_passes: It also stops after this many passes over the costs.
        time_limit: It also stops after about this many seconds.
        device: Where to work. By default that is where the table is.

    Returns:
        For a DataFrame, a copy with each detection's track number added. For an array, just those
        numbers. With `divisions` there is a second column, `parent`, with the track that each has
        split from, or -1.
    """
    settings = dict(locals())
    is_frame = hasattr(table, "columns")
    if is_frame and track_column in table.columns:
        raise ValueError(f"the table already has a column {track_column!r}; give a track_column")
    if is_frame and divisions and "parent" in (*table.columns, track_column):
        raise ValueError("divisions add a column 'parent', and there is one already")
    rows = _rows_of(table, t_column, pos_columns) if is_frame else numpy_array(table)
    if rows.ndim != 2 or not 2 <= rows.shape[1] <= 4:
        raise ValueError(
            f"each row needs a frame and 1 to 3 coordinates; the shape is {rows.shape}"
        )
    frames = rows[:, 0].astype(np.float64)
    if (bad := np.flatnonzero((np.floor(frames) != frames) | (abs(frames) > 2**53))).size:
        raise ValueError(f"the frame at index {bad[0]} is {frames[bad[0]]}, and must be whole")
    own = site_of([table])
    place = (own if device is None else site_of([], device=device)).place()
    positions = ON_HOST.matrix(rows[:, 1:], "float64")
    tracks, parents = _core.track(place, frames.astype(np.int64), positions, settings)
    columns = {track_column: tracks.astype(np.int64)}
    if divisions:
        columns["parent"] = parents[tracks].astype(np.int64)
    if is_frame:
        return table.assign(**columns)
    return own.array(np.column_stack([*columns.values()]) if divisions else columns[track_column])


def _rows_of(table: Any, t_column: str | None, pos_columns: Sequence[str] | None) -> Array:
    def named(role: str) -> list[Any]:
        """Such as 'X', 'x [nm]' and TrackMate's 'POSITION_X'."""
        pattern = re.compile(rf"\s*(position[_ ])?{role}\s*([\[(].*[\])])?\s*", re.IGNORECASE)
        found = [name for name in table.columns if pattern.fullmatch(str(name))]
        if len(found) > 1:
            raise ValueError(f"any of the columns {found} could be {role}; name the one to use")
        if not found and role in ("frame", "x"):
            option = "t_column" if role == "frame" else "pos_columns"
            raise ValueError(f"the table has no column {role!r}; give {option}")
        return found

    names: list[Any] = [t_column] if t_column is not None else named("frame")
    names += (
        list(pos_columns) if pos_columns is not None else [n for axis in "xyz" for n in named(axis)]
    )

    return table[names].to_numpy(np.float64, na_value=np.nan)
