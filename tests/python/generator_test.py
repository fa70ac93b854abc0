import copy
import pickle
import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from layouts import layouts
from numpy.testing import assert_array_equal

from cumatrix import Generator

ENGINES = pytest.mark.parametrize("engine", ["tausworthe", "philox"])
SHAPES = arrays.array_shapes(min_dims=0, max_dims=5, min_side=0, max_side=5)


@given(st.data(), SHAPES, st.sampled_from(["float16", "float32", "float64", "int16", "int64"]))
def test_out_gets_the_same_values_at_any_strides(mutable_kind, data, shape, dtype):
    def draw(rng, **how):
        return rng.poisson(30, **how) if "int" in dtype else rng.normal(1, 2, **how)

    layout = data.draw(layouts(shape, may_reverse="torch" not in mutable_kind.name))
    whole = mutable_kind.put(np.full(layout.whole_shape, 99, dtype))
    out = layout.view_of(whole)
    assert draw(Generator(1), out=out) is out
    expected = np.full(layout.whole_shape, 99, dtype)
    layout.view_of(expected)[...] = draw(Generator(1), size=shape, dtype=dtype)
    assert_array_equal(mutable_kind.get(whole), expected)


@given(arrays.mutually_broadcastable_shapes(num_shapes=2, max_dims=5, max_side=4))
def test_parameters_broadcast_as_numpys(shapes):
    n = np.arange(np.prod(shapes.input_shapes[0])).reshape(shapes.input_shapes[0]) + 5
    p = np.random.default_rng(0).random(shapes.input_shapes[1])
    flat_n, flat_p = (np.broadcast_to(x, shapes.result_shape).ravel() for x in (n, p))
    expected = Generator(2).binomial(flat_n, flat_p).reshape(shapes.result_shape)
    assert_array_equal(Generator(2).binomial(n, p), expected)


def test_results_have_the_types_that_numpy_gives():
    rng = Generator(0)
    assert type(rng.normal()) is float
    assert type(rng.poisson(3)) is type(rng.choice(4)) is type(rng.integers(2**63)) is int
    assert rng.random(dtype=np.float32).dtype == np.float32
    assert rng.random(()).shape == ()
    assert rng.random((2, 0, 3)).shape == (2, 0, 3)
    assert rng.normal(np.zeros(2, "float32"), [1, 2]).dtype == np.float32
    assert rng.choice(["red", "green"]) in ("red", "green")
    assert rng.choice(0, 0).shape == rng.permutation(0).shape == (0,)
    assert len(rng.bytes(5)) == 5


def test_narrow_uniforms_are_never_0_or_1(kind):
    for dtype in ("float16", "bfloat16") if "cupy" not in kind.name else ("float16",):
        drawn = Generator(3).random(1 << 18, dtype, device=kind.device)
        assert str(drawn.dtype).endswith(dtype)
        assert 0 < float(drawn.min()) < 1e-3
        assert 0.99 < float(drawn.max()) < 1


def test_integers_reach_the_whole_range_of_64_bits(kind):
    drawn = kind.get(Generator(4).integers(-(2**63), 2**63, 4000, device=kind.device))
    assert_array_equal(drawn, Generator(4).integers(-(2**63), 2**63, 4000))
    for bit in range(64):
        assert abs(((drawn >> bit) & 1).mean() - 0.5) < 0.04
    top = Generator(4).integers(2**64 - 3, 2**64 - 1, 100, np.uint64, endpoint=True)
    assert set(top.tolist()) == {2**64 - 3, 2**64 - 2, 2**64 - 1}
    small = Generator(4).integers(1000, size=50)
    assert_array_equal(Generator(4).integers(2**60, 2**60 + 1000, 50) - 2**60, small)


@ENGINES
def test_a_pickle_or_a_copy_goes_on_alike(kind, engine):
    rng = Generator(5, engine)
    rng.random(100, device=kind.device)
    rng.spawn(1)
    others = [pickle.loads(pickle.dumps(rng)), copy.copy(rng), copy.deepcopy(rng)]
    expected, child = rng.normal(size=300), rng.spawn(1)[0].seed
    for other in others:
        assert_array_equal(other.normal(size=300), expected)
        assert other.spawn(1)[0].seed == child


def test_version_1_of_the_pickles_opens(fixtures):
    rng, rbm = pickle.loads((fixtures / "python-v1.pickle").read_bytes())
    again = Generator(11)
    again.random(3)
    assert_array_equal(rng.random(8), again.random(8))
    assert rng.spawn(1)[0].seed == again.spawn(3)[2].seed
    assert rbm.transform(np.eye(3)).shape == (3, 2)
    assert rbm.get_params()["n_iter"] == 1


def test_children_and_unseeded_generators_all_differ():
    parent = Generator(6)
    family = [parent, Generator(), Generator(), *parent.spawn(3), *parent.spawn(2)]
    family += family[-1].spawn(2)
    correlations = np.corrcoef([rng.random(10_000) for rng in family])
    assert np.abs(correlations - np.eye(len(family))).max() < 0.06
    assert [c.seed for c in Generator(6).spawn(5)] == [c.seed for c in family[3:8]]
    assert Generator(family[1].seed).random() == Generator(family[1].seed).random()
    assert Generator([1, 2]).seed == Generator(np.random.SeedSequence([1, 2])).seed


def test_shards_add_up_to_one_fill(kind):
    whole = Generator(7, "philox")
    expected = [whole.normal(size=(9, 7)), whole.binomial(50, 0.3, (9, 7))]
    for first, rows in ((0, 2), (2, 0), (2, 7)):
        shard = Generator(7, "philox", first_element=first * 7)
        parts = [
            shard.normal(size=(rows, 7), device=kind.device),
            shard.binomial(50, 0.3, (rows, 7), device=kind.device),
        ]
        for part, all_rows in zip(parts, expected, strict=True):
            assert_array_equal(kind.get(part), all_rows[first : first + rows])


def test_shuffles_follow_the_permutation(mutable_kind):
    rows, order = np.arange(30).reshape(10, 3), Generator(8).permutation(10)
    shuffled, words = mutable_kind.put(rows), list("abcdefghij")
    Generator(8).shuffle(shuffled)
    Generator(8).shuffle(words)
    assert_array_equal(mutable_kind.get(shuffled), rows[order])
    assert words == ["abcdefghij"[i] for i in order] != sorted(words)


def test_threads_take_whole_fills_in_turn():
    rng, serial, drawn = Generator(9), Generator(9), []
    threads = [threading.Thread(target=lambda: drawn.append(rng.random(10**5))) for _ in range(8)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert {x.tobytes() for x in drawn} == {serial.random(10**5).tobytes() for _ in range(8)}


READ_ONLY = np.zeros(3)
READ_ONLY.flags.writeable = False
REPEATING = np.lib.stride_tricks.as_strided(np.zeros(3), (2, 3), (0, 8))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda r: r.normal(0, -1), ValueError, "scale must"),
        (lambda r: r.normal(0, -1, out=np.zeros(3)), ValueError, "scale must"),
        (lambda r: r.uniform(2, 1, 3), ValueError, "below"),
        (lambda r: r.binomial([5, -1], 0.5), ValueError, "n, row 1, column 2"),
        (lambda r: r.binomial(2**30, 0.5, 3, dtype="float32"), ValueError, "64 bits"),
        (lambda r: r.poisson([1, np.nan]), ValueError, "lam"),
        (lambda r: r.hypergeometric([3, 3], 3, [2, 7]), ValueError, "nsample"),
        (lambda r: r.normal([1, 2], size=3), ValueError, "broadcast"),
        (lambda r: r.normal([[1], [2]], size=3), ValueError, "broadcast"),
        (lambda r: r.random(-1), ValueError, "negative"),
        (lambda r: r.random(2.5), TypeError, "integer"),
        (lambda r: r.random(3, out=np.zeros(4)), ValueError, "out has the shape"),
        (lambda r: r.random(out=np.zeros(4), dtype="float32"), TypeError, "dtype float64"),
        (lambda r: r.random(out=np.zeros(4, int)), TypeError, "reals"),
        (lambda r: r.random(out=np.zeros(4, complex)), TypeError, "not complex128"),
        (lambda r: r.random(out=READ_ONLY), ValueError, "read-only"),
        (lambda r: r.random(out=REPEATING), ValueError, "several places"),
        (lambda r: r.random(out=[0.0]), TypeError, "out must be an array"),
        (lambda r: r.random(3, device="tpu"), ValueError, "device must"),
        (lambda r: r.normal(seed=1), TypeError, "seed"),
        (lambda r: r.integers(3, 3), ValueError, "no whole number"),
        (lambda r: r.integers(300, dtype="uint8"), ValueError, "uint8 cannot hold"),
        (lambda r: r.integers([300], dtype="uint8"), ValueError, "uint8 cannot hold"),
        (lambda r: r.integers([1, 5], 5), ValueError, "below"),
        (lambda r: r.binomial(1000, 0.5, 3, dtype="int8"), ValueError, "int8 cannot hold"),
        (lambda r: r.multinomial(5, [0.2, 0.3]), ValueError, "sum to 1"),
        (lambda r: r.categorical([0, 0]), ValueError, "every weight is 0"),
        (lambda r: r.choice(3, 4, replace=False), ValueError, "without replacement"),
        (lambda r: r.choice(3, 2, False, [1, 0, 0]), ValueError, "above 0"),
        (lambda r: r.choice(3, p=[1, 1]), ValueError, "shape"),
        (lambda r: r.multivariate_normal([0, 0], [[1, 2], [2, 1]]), ValueError, "definite"),
        (lambda r: r.normal(np.ma.masked_equal([1, 2], 1)), ValueError, "masked"),
        (lambda r: setattr(r, "first_element", 4), ValueError, "Philox"),
        (lambda r: Generator(-1), ValueError, "negative"),
        (lambda r: Generator(1, "pcg"), ValueError, "tausworthe or philox"),
    ],
)
def test_a_bad_call_names_its_fault_and_draws_nothing(call, error, message):
    rng = Generator(10)
    with pytest.raises(error, match=message):
        call(rng)
    assert rng.random() == Generator(10).random()


def test_an_invalid_element_raises_on_the_cpu_and_is_marked_on_a_gpu(kind):
    means = kind.put(np.array([3.0, -1.0]))
    if not kind.is_on_gpu:
        with pytest.raises(ValueError, match="column 2"):
            Generator(0).poisson(means)
        return
    counts, reals = kind.get(Generator(0).poisson(means)), kind.get(Generator(0).gamma(means))
    assert (counts[0] >= 0, counts[1]) == (True, -(2**63))
    assert np.isnan(reals).tolist() == [False, True]
