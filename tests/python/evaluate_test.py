import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from layouts import layouts
from numpy.testing import assert_allclose, assert_array_equal

from cumatrix import Generator, evaluate

TYPES = st.sampled_from(["bool", "uint8", "int16", "int64", "float16", "float32", "float64"])


def values(shape, dtype="float64", seed=0):
    return np.random.default_rng(seed).integers(0, 9, shape).astype(dtype)


def laid_out(data, kind, shape, dtype, seed):
    """The same values as an array of that kind, and as NumPy's doubles."""
    layout = data.draw(layouts(shape, may_reverse="torch" not in kind.name))
    whole = values(layout.whole_shape, dtype, seed)
    return layout.view_of(kind.put(whole)), layout.view_of(whole).astype(float)


@given(
    st.data(),
    arrays.mutually_broadcastable_shapes(num_shapes=3, max_dims=5, min_side=0, max_side=4),
    st.booleans(),
)
def test_any_ranks_strides_and_types_broadcast_as_numpys(mutable_kind, data, shapes, has_out):
    # A GPU compiles for each combination of types.
    types = st.just("float32") if mutable_kind.is_on_gpu else TYPES
    (a, x), (b, y), (c, z) = (
        laid_out(data, mutable_kind, shape, data.draw(types), seed)
        for seed, shape in enumerate(shapes.input_shapes)
    )
    out = laid_out(data, mutable_kind, shapes.result_shape, "float32", 9)[0] if has_out else None
    result = evaluate("a * b - c", a=a, b=b, c=c, out=out)
    assert out is None or result is out
    assert tuple(result.shape) == shapes.result_shape
    assert_array_equal(mutable_kind.get(result), x * y - z)


def test_a_repeated_call_follows_whatever_has_changed(mutable_kind):
    host = values((4, 4), "float32")
    x, z, out = (mutable_kind.put(host + n) for n in range(3))
    rng, twin = Generator(1), Generator(1)
    other, its_twin = Generator(2, "philox"), Generator(2, "philox")
    calls = [
        (2, x, host, rng, twin),
        (2, x, host, rng, twin),
        (2, x, host, other, its_twin),
        (3, x, host, other, its_twin),
        (3, x.T, host.T, other, its_twin),
        (3, x[:1], host[:1], other, its_twin),
        (3, x[:, :1], host[:, :1], other, its_twin),
        (3, z, host + 1, other, its_twin),
    ]
    for power, operand, on_host, rand, its_rand in calls:
        evaluate("x ** n + uniform()", x=operand, n=power, out=out, rand=rand)
        assert_array_equal(mutable_kind.get(out), on_host**power + its_rand.random((4, 4), "f4"))
    for doubling in (2, 4):
        evaluate("2 * x", x=x, out=x)
        assert_array_equal(mutable_kind.get(x), doubling * host)


TOTALS = {
    "sum(x, axis={axis})": lambda x, w, axis: x.sum(axis),
    "2 * max(x + w, axis={axis}) + 1": lambda x, w, axis: 2 * (x + w).max(axis) + 1,
    "x - mean(x * w, axis={axis}, keepdims=True)": (
        lambda x, w, axis: x - (x * w).mean(axis, keepdims=True)
    ),
    "x.var({axis}) - sum(x, {axis}) / sum(x)": lambda x, w, axis: x.var(axis)
    - x.sum(axis) / x.sum(),
    "x + sum(w) + sum(x, keepdims=True)": lambda x, w, axis: x + w.sum() + x.sum(),
}


@pytest.mark.parametrize("formula", TOTALS)
@given(st.data(), arrays.array_shapes(min_dims=1, max_dims=4, max_side=4), st.booleans())
def test_totals_run_along_any_axis(formula, data, shape, has_out):
    axis = data.draw(st.integers(-len(shape), len(shape) - 1))
    of_w = data.draw(arrays.broadcastable_shapes(shape, max_dims=len(shape), max_side=1))
    of_w = tuple(data.draw(st.sampled_from([1, n])) for n in shape[len(shape) - len(of_w) :])
    x, w = values(shape) + 1, values(of_w, seed=1)
    expected = TOTALS[formula](x, w, axis)
    out = np.empty(expected.shape) if has_out else None
    result = evaluate(formula.format(axis=axis), {"x": x, "w": w}, out=out)
    assert_allclose(result, expected, rtol=1e-13, atol=1e-13, strict=True)


def test_every_kind_of_array_gets_the_same_bits(kind):
    x = np.random.default_rng(0).normal(size=(3, 4, 50)).astype("float32")
    softmax = "w = exp(x - max(x, axis=-1, keepdims=True)); w / sum(w, axis=-1, keepdims=True)"
    for formula in (softmax, "sigmoid(x + b) + 0.1 * normal()", "std(x, axis=1)", "sum(x > b)"):
        given = {"b": x[0, 0]}
        result = evaluate(formula, given, x=kind.put(x), rand=3)
        assert kind.owns(result) or np.isscalar(result)
        assert_array_equal(kind.get(result), evaluate(formula, given, x=x, rand=3), strict=True)


def test_new_results_share_no_memory(kind):
    results = [evaluate("sum(x)", x=kind.put(np.full(2, float(n)))) for n in range(1, 4)]
    assert [float(result) for result in results] == [2, 4, 6]


def test_a_draw_has_the_values_of_its_fill():
    rng, again = Generator(4), Generator(4)
    noisy = evaluate("x + normal()", x=np.zeros((2, 3, 5)), rand=rng)
    assert_array_equal(noisy, again.normal(size=(2, 3, 5)))
    assert rng.random() == again.random()
    assert evaluate("normal(size=2)")[0] != evaluate("normal(size=2)")[0]


def test_several_results_see_the_old_operands():
    x, y = np.array([1.0, 2]), np.array([10.0, 20])
    evaluate("y, x + y", x=x, y=y, out=(x, y))
    assert (x.tolist(), y.tolist()) == ([10, 20], [11, 22])
    shifted = np.arange(5.0)
    evaluate("2 * x", x=shifted[:-1], out=shifted[1:])
    assert shifted.tolist() == [0, 0, 2, 4, 6]
    low, is_high = evaluate("min(x), x > 15", x=x)
    assert (low, is_high.tolist()) == (10, [False, True])


@pytest.mark.parametrize(
    ("first", "second", "result"),
    [
        ("float32", "uint8", "float32"),
        ("float16", "bool", "float16"),
        ("float16", "float32", "float32"),
        ("float32", "int64", "float64"),
        ("int8", "int8", "float64"),
        (">f8", "float32", "float64"),
    ],
)
def test_a_result_has_the_widest_real_type(first, second, result):
    found = evaluate("a + b + 0.5", a=np.ones(2, first), b=np.ones(2, second))
    assert_array_equal(found, np.full(2, 2.5, result), strict=True)


def test_products_of_short_integers_are_compared_exactly():
    found = evaluate("x * x == y", x=np.int16([4097]), y=4097**2 - 1)
    assert found.tolist() == [False]


def test_stochastic_rounding_has_no_bias():
    rounded = evaluate("x", x=np.full(10**5, 2.25), dtype="int8", rounding="stochastic", rand=5)
    assert set(rounded.tolist()) == {2, 3}
    assert abs(rounded.mean() - 2.25) < 0.01


def test_a_dataframe_gives_its_columns():
    table = pd.DataFrame({"a": [1.0, 2], "b": [3, 4], "name": ["x", "y"]})
    assert evaluate("a * b", table).tolist() == [3, 8]


def test_views_are_not_copied():
    whole = np.ones((4, 100, 1000))
    for x in (whole, whole[:, :, 1:-1], whole[::2], whole[0].T, whole[:, :, 0].ravel()[::2]):
        out = np.empty(x.shape)
        tracemalloc.start()
        evaluate("2 * x", x=x, out=out)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 50_000
        assert np.all(out == 2)


CUBE = np.ones((2, 2, 2))


@pytest.mark.parametrize(
    ("formula", "arguments", "error", "message"),
    [
        ("sqr(x)", {"x": 1}, ValueError, "did you mean 'sqrt'"),
        ("x + y", {"x": 1}, ValueError, "'y' has no value"),
        ("x + y", {"x": CUBE}, ValueError, "'y' has no value"),
        ("x", {"x": 1, "seed": 2}, TypeError, "no operand 'seed'"),
        ("x + y", {"x": [1, 2], "y": [1, 2, 3]}, ValueError, "broadcast"),
        ("x + y", {"x": CUBE, "y": [1, 2, 3]}, ValueError, "broadcast"),
        ("x", {"x": CUBE, "out": np.ones((2, 4))}, ValueError, "does not fit"),
        ("x, x", {"x": CUBE, "out": CUBE}, ValueError, "2 results"),
        ("x", {"x": np.ones(2, complex)}, TypeError, "complex"),
        ("x", {"x": "two"}, TypeError, "dtype"),
        ("x", {"x": None}, TypeError, "NoneType"),
        ("(x > 0) ^ (x > 1)", {"x": [1]}, ValueError, "exclusive or"),
        ("x.T", {"x": CUBE}, ValueError, "no transposes"),
        ("x - sum(x, axis=2)", {"x": CUBE}, ValueError, "keepdims"),
        ("sum(sum(x, 0), 0)", {"x": CUBE}, ValueError, "the same one"),
        ("sum(x, 3)", {"x": CUBE}, ValueError, "no axis 3"),
    ],
)
def test_a_bad_call_names_its_fault(formula, arguments, error, message):
    with pytest.raises(error, match=message):
        evaluate(formula, **arguments)
