import threading
import tracemalloc
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from layouts import layouts
from numpy.testing import assert_allclose, assert_array_equal

from cumatrix import evaluate, matmul, repeatable

SHAPES = arrays.mutually_broadcastable_shapes(
    signature=np.matmul.signature, max_dims=3, min_side=0, max_side=4
)


def normals(shape, dtype="float64", seed=0):
    return np.random.default_rng(seed).standard_normal(shape).astype(dtype)


def laid_out(data, kind, values):
    """The same values in an array of that kind, which lies in memory in any way."""
    layout = data.draw(layouts(values.shape, may_reverse="torch" not in kind.name))
    whole = np.full(layout.whole_shape, 99, values.dtype)
    layout.view_of(whole)[...] = values
    return layout.view_of(kind.put(whole))


def ordered_dot(a, b):
    """Fused multiply-adds of doubles, in blocks of 1,024."""
    total = 0.0
    for first in range(0, len(a), 1024):
        block = 0.0
        for x, y in zip(a[first : first + 1024], b[first : first + 1024], strict=True):
            block = float(Fraction(x) * Fraction(y) + Fraction(block))
        total += block
    return total


@given(st.data(), SHAPES, st.sampled_from(["float32", "float64"]), st.booleans())
def test_any_ranks_and_strides_multiply_as_numpys(mutable_kind, data, shapes, dtype, has_out):
    a, b = (normals(shape, dtype, seed) for seed, shape in enumerate(shapes.input_shapes))
    expected = np.asarray(a @ b)
    out = laid_out(data, mutable_kind, np.full_like(expected, np.nan)) if has_out else None
    result = matmul(laid_out(data, mutable_kind, a), laid_out(data, mutable_kind, b), out)
    assert out is None or result is out
    assert_allclose(mutable_kind.get(result), expected, atol=1e-5, strict=True)


@pytest.mark.parametrize(
    ("left", "right"),
    [((3,), (3,)), ((3,), (2, 3, 4)), ((2, 1, 5, 3), (4, 3, 2)), ((2, 0), (0, 3))],
)
def test_a_result_is_of_the_operands_kind(kind, left, right):
    a, b = normals(left, "float32"), normals(right, "float32", 1)
    result = matmul(kind.put(a), b)
    assert kind.owns(result) or (kind.name == "numpy" and np.isscalar(result))
    assert_allclose(kind.get(result), a @ b, atol=1e-5, strict=True)


def test_broadcast_operands_and_long_stacks():
    a, b = normals((20_000, 2, 3)), normals((20_000, 3, 2), seed=1)
    assert_allclose(matmul(a, b), a @ b, atol=1e-14)
    for spread in (np.broadcast_to(a[0], (5, 2, 3)), np.broadcast_to(a[0, 0], (5, 2, 3))):
        assert_allclose(matmul(spread, b[0]), spread @ b[0], atol=1e-14)


@pytest.mark.parametrize(
    ("left", "right", "result"),
    [
        ("float32", "float64", "float64"),
        ("float16", "float16", "float32"),
        ("uint8", "float32", "float32"),
        ("int64", "bool", "float64"),
    ],
)
def test_other_types_are_widened(left, right, result):
    product = matmul(np.full((2, 3), 200, left), np.ones(3, right))
    assert_array_equal(product, np.full(2, 600, result), strict=True)


def test_out_may_be_an_operand_or_of_another_type(mutable_kind):
    values = normals((30, 30))
    x, narrow = mutable_kind.put(values), mutable_kind.put(np.zeros((30, 30), "float32"))
    assert_allclose(mutable_kind.get(matmul(x, x, narrow)), values @ values, atol=1e-5)
    assert_allclose(mutable_kind.get(matmul(x, x.T, out=x)), values @ values.T, atol=1e-12)


def test_transposes_and_slices_are_not_copied():
    x, out = normals((4, 300, 300)), np.empty((4, 300, 150))
    matmul(x[0], x[0])
    tracemalloc.start()
    matmul(x.swapaxes(1, 2), x[::-1, :, 150:], out)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50_000
    assert_allclose(out, x.swapaxes(1, 2) @ x[::-1, :, 150:], atol=1e-11)


@pytest.mark.parametrize(
    ("a", "b", "out", "error", "words"),
    [
        (2.0, [1.0], None, ValueError, "at least one axis"),
        (np.ones((2, 3)), np.ones(2), None, ValueError, r"\(2, 3\) and \(2,\) cannot be"),
        (np.ones((2, 1, 1)), np.ones((3, 1, 1)), None, ValueError, "do not broadcast"),
        (np.eye(2), np.eye(2), np.ones(4), ValueError, "does not fit out"),
        (np.eye(2), np.eye(2), np.ones((2, 2), int), TypeError, "must hold reals"),
        (np.eye(2), np.eye(2), np.broadcast_to(1.0, (2, 2)), ValueError, "read-only"),
        (np.eye(2) * 1j, np.eye(2), None, TypeError, "complex"),
    ],
)
def test_bad_arguments_are_named(a, b, out, error, words):
    with pytest.raises(error, match=words):
        matmul(a, b, out)


def test_a_repeatable_product_has_its_order_in_any_form(kind):
    a, b = normals((3, 2100)), normals((2100, 2), seed=1)
    expected = np.array([[ordered_dot(row, column) for column in b.T] for row in a])
    left, right = kind.put(a), kind.put(b)
    with repeatable():
        assert_array_equal(kind.get(matmul(left, right)), expected)
        assert_array_equal(kind.get(matmul(left[1], right)), expected[1])
        assert_array_equal(kind.get(matmul(left, right[:, 1])), expected[:, 1])
        assert_array_equal(kind.get(matmul(right.T, left.T)), expected.T)
        stacks = matmul(left[:, None, None], right.T[:, :, None])
        assert_array_equal(kind.get(stacks)[..., 0, 0], expected)


@given(st.data(), st.sampled_from([(70,), (9, 70), (2, 9, 70)]), st.sampled_from([(70,), (70, 5)]))
@repeatable()
def test_a_repeatable_product_ignores_the_layout(mutable_kind, data, left, right):
    a, b = normals(left, "float32"), normals(right, "float32", 1)
    result = matmul(laid_out(data, mutable_kind, a), laid_out(data, mutable_kind, b))
    assert_array_equal(mutable_kind.get(result), matmul(a, b))


@given(
    st.data(),
    st.sampled_from([(700,), (700, 1), (1, 700), (130, 70), (70, 3, 50)]),
    st.sampled_from(["sum(x * y)", "sum(x, axis=0)", "mean(x + y, axis=-1)", "var(x, axis=0)"]),
)
@repeatable()
def test_repeatable_totals_ignore_the_layout(mutable_kind, data, shape, formula):
    operands = {name: normals(shape, seed=ord(name)) for name in "xy" if name in formula}
    moved = {name: laid_out(data, mutable_kind, x) for name, x in operands.items()}
    assert_array_equal(mutable_kind.get(evaluate(formula, moved)), evaluate(formula, operands))


def test_the_scope_nests_and_belongs_to_its_thread():
    a, b = normals((8, 1000)), normals((1000, 8), seed=1)
    ordered = [ordered_dot(row, b[:, 0]) for row in a]

    def is_on():
        return matmul(a, b)[:, 0].tolist() == ordered

    if is_on():
        pytest.skip("this BLAS adds in the same order")
    elsewhere = []
    with repeatable():
        with repeatable(False):
            assert not is_on()
        thread = threading.Thread(target=lambda: elsewhere.append(is_on()))
        thread.start()
        thread.join()
        assert is_on()
    assert elsewhere == [False]
    assert repeatable()(is_on)()
    with pytest.raises(ValueError, match="inner"), repeatable():
        matmul(a, a)
    assert not is_on()
    with pytest.raises(TypeError, match="brackets"):
        repeatable(is_on)
