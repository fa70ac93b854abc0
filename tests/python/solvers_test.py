"""Exact sums, assignment and tracking."""

import math
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from layouts import layouts
from numpy.testing import assert_array_equal
from scipy import optimize, sparse

from cumatrix import exact_dot, exact_sum, linear_sum_assignment, track


@given(
    st.data(),
    arrays.array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=5),
    st.sampled_from(["float16", "float32", "float64", "int32"]),
)
def test_exact_sums_equal_fsum_and_fractions(mutable_kind, data, shape, dtype):
    rng, pairs = np.random.default_rng(0), []
    for own in (dtype, "float32"):
        layout = data.draw(layouts(shape, may_reverse="torch" not in mutable_kind.name))
        spread = 2 if own in ("float16", "int32") else 30
        scales = np.exp(rng.uniform(-spread, spread, layout.whole_shape))
        whole = np.asarray(100 * rng.normal(size=layout.whole_shape) * scales, own)
        pairs.append((layout.view_of(mutable_kind.put(whole)), layout.view_of(whole).ravel()))
    (a, x), (b, y) = pairs
    assert exact_sum(a) == math.fsum(x.tolist())
    products = (Fraction(p) * Fraction(q) for p, q in zip(x.tolist(), y.tolist(), strict=True))
    assert exact_dot(a, b) == float(sum(products))


def test_exact_sums_take_any_iterable_and_round_once(kind):
    assert exact_sum(0.1 for _ in range(10)) == exact_sum({1: 0.25, 2: 0.75}.values()) == 1
    just_above_a_tie = kind.put(np.array([1, 2.0**-24, 2.0**-80]))
    assert exact_sum(just_above_a_tie, dtype="float32") == 1 + 2.0**-23
    assert exact_dot(just_above_a_tie, [1, 2**24, 0]) == 2
    with pytest.raises(ValueError, match="differ"):
        exact_dot([1, 2], [[1, 2]])


@pytest.mark.parametrize("shape", [(6, 6), (4, 9), (9, 4), (2, 3, 5, 4), (0, 3), (0, 2, 2)])
@pytest.mark.parametrize("maximize", [False, True])
def test_assignments_equal_scipys(kind, shape, maximize):
    costs = np.random.default_rng(1).random(shape)
    rows, columns = linear_sum_assignment(kind.put(costs), maximize)
    assert kind.owns(rows)
    assert tuple(rows.shape) == tuple(columns.shape) == (*shape[:-2], min(shape[-2:]))
    for index in np.ndindex(shape[:-2]):
        expected = optimize.linear_sum_assignment(costs[index], maximize)
        assert_array_equal([kind.get(rows)[index], kind.get(columns)[index]], expected)


@pytest.mark.parametrize(
    ("costs", "message"),
    [
        ([[1, np.nan], [1, 1]], "row 1, column 2 is NaN"),
        ([np.ones((2, 2)), [[np.inf, 1], [np.inf, 1]]], "matrix 1: it is infeasible"),
        (sparse.csr_array([[0, 1, 0], [1, 1, 1], [0, 1, 0]]), "rows 0 and 2 have only column 1 "),
        (sparse.csr_array([[1, 0], [0, 0], [1, 0]]), "column 1 has no row"),
        (sparse.csr_array([[0, 1], [np.nan, 0], [1, 0]]), "row 2, column 1 is NaN"),
        ([1, 2], "expected a matrix"),
    ],
)
def test_a_bad_assignment_names_its_fault(costs, message):
    with pytest.raises(ValueError, match=message):
        linear_sum_assignment(costs)


@pytest.mark.parametrize("shape", [(9, 9), (300, 300), (280, 330), (330, 280)])
@pytest.mark.parametrize("maximize", [False, True])
@pytest.mark.parametrize("form", ["csr", "csc", "coo"])
def test_sparse_assignments_equal_scipys_dense_ones(shape, maximize, form):
    rng = np.random.default_rng(2)
    is_stored = (rng.random(shape) < 0.1) | np.eye(*shape, dtype=bool)
    costs = rng.integers(-3, 30, shape)
    stored = sparse.coo_array((costs[is_stored], np.nonzero(is_stored)), shape).asformat(form)
    dense = np.where(is_stored, costs, -np.inf if maximize else np.inf)
    rows, columns = linear_sum_assignment(stored, maximize)
    assert len(set(rows)) == len(set(columns)) == min(shape)
    assert (
        dense[rows, columns].sum() == dense[optimize.linear_sum_assignment(dense, maximize)].sum()
    )


@pytest.mark.parametrize("shape", [(7, 7), (5, 9), (300, 270)])
@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
def test_a_cost_limit_is_half_of_it_for_each_row_and_column_left_over(shape, store):
    costs, limit = np.random.default_rng(3).random(shape), 1 / min(shape)
    extended = np.full((sum(shape),) * 2, limit / 2)
    extended[: shape[0], : shape[1]], extended[shape[0] :, shape[1] :] = costs, 0
    expected = np.array(optimize.linear_sum_assignment(extended))
    expected = expected[:, (expected[0] < shape[0]) & (expected[1] < shape[1])]
    assert 0 < expected.shape[1] < min(shape)
    assert_array_equal(linear_sum_assignment(store(costs), cost_limit=limit), expected)
    assert_array_equal(linear_sum_assignment(store(-costs), True, cost_limit=-limit), expected)


def test_a_batch_marks_the_pairs_that_it_lacks():
    found = linear_sum_assignment([[[9, 9], [1, 9]], [[1, 9], [9, 1]]], cost_limit=5)
    assert_array_equal(found, [[[1, -1], [0, 1]], [[0, -1], [0, 1]]])


def test_an_assignment_keeps_its_time_limit():
    slow = 1e290 * np.outer(np.arange(2000.0), np.arange(2000.0))
    with pytest.raises(TimeoutError):
        linear_sum_assignment(slow, time_limit=0)


@pytest.fixture
def crossing():
    """Two points whose paths cross, which a search for the nearest would swap."""
    rows = [(t, 10.0 * t, y * (t - 3.2), y) for t in range(8) for y in (-4, 4)]
    table = pd.DataFrame(rows, columns=["Frame", "x [nm]", "POSITION_Y", "truth"])
    return table.sample(frac=1, random_state=0)


def test_tracks_cross_and_are_the_tools(crossing, tool, tmp_path):
    linked = track(crossing)
    assert "particle" not in crossing
    assert linked.index.equals(crossing.index)
    assert sorted(linked.groupby("truth").particle.unique().map(list)) == [[0], [1]]
    crossing.to_csv(tmp_path / "in.csv", index=False)
    tool("track-points", "--use-gpu=no", tmp_path / "in.csv", tmp_path / "out.csv")
    assert linked.particle.tolist() == pd.read_csv(tmp_path / "out.csv").track.tolist()


def test_an_array_gives_the_same_tracks(kind, crossing):
    tracks = track(kind.put(crossing.to_numpy()[:, :3]))
    assert kind.owns(tracks)
    assert kind.get(tracks).tolist() == track(crossing, device=kind.device).particle.tolist()


def test_tracks_keep_to_a_search_range_and_divide():
    rows = [[0, 0, 0], [1, 1, 0], [2, 2, 0], [3, 3, 2], [3, 3, -2], [4, 4, 2], [4, 4, -2]]
    assert sorted(track(rows, 0.5)) == list(range(7))
    expected = [[0, -1]] * 3 + [[2, 0], [1, 0]] * 2
    assert track(rows, divisions=True, scale=2).tolist() == expected
    linked = track(pd.DataFrame(rows, columns=["frame", "x", "y"]), divisions=True, scale=2)
    assert linked[["particle", "parent"]].to_numpy().tolist() == expected


def test_tracking_takes_its_options(crossing):
    renamed = crossing.set_axis(["t", "u", "v", "truth"], axis=1)
    linked = track(
        renamed, t_column="t", pos_columns=renamed.columns[1:3], min_length=9, track_column="id"
    )
    assert set(linked.id) == {-1}
    assert track(crossing[:0]).particle.tolist() == []
    for table, message in (
        (renamed, "t_column"),
        (track(crossing), "already has"),
        (crossing.assign(X=1), "could be x"),
        (crossing.assign(Frame=0.5), "whole"),
        (crossing.assign(POSITION_Y=np.nan), "(?i)nan|finite"),
    ):
        with pytest.raises(ValueError, match=message):
            track(table)
