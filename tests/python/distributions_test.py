"""Each distribution against SciPy's, and against the C++ tool."""

import inspect
import itertools
import math
from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from cumatrix import Generator

COUNT, LEAST_P = 100_000, 1e-4

REALS = [
    ("random", (), stats.uniform()),
    ("uniform", (-2, 5), stats.uniform(-2, 7)),
    ("standard_normal", (), stats.norm()),
    ("normal", (3, 0.5), stats.norm(3, 0.5)),
    ("truncated_normal", (1, 2, 4, 9), stats.truncnorm(1.5, 4, 1, 2)),
    ("lognormal", (0.5, 0.75), stats.lognorm(0.75, scale=math.exp(0.5))),
    ("standard_exponential", (), stats.expon()),
    ("exponential", (4,), stats.expon(scale=4)),
    ("standard_gamma", (0.5,), stats.gamma(0.5)),
    ("gamma", (3, 2), stats.gamma(3, scale=2)),
    ("beta", (0.75, 4), stats.beta(0.75, 4)),
    ("chisquare", (3.5,), stats.chi2(3.5)),
    ("noncentral_chisquare", (0.5, 6), stats.ncx2(0.5, 6)),
    ("standard_t", (2.5,), stats.t(2.5)),
    ("f", (3, 11), stats.f(3, 11)),
    ("noncentral_f", (3, 11, 2), stats.ncf(3, 11, 2)),
    ("laplace", (1, 3), stats.laplace(1, 3)),
    ("logistic", (1, 3), stats.logistic(1, 3)),
    ("gumbel", (1, 3), stats.gumbel_r(1, 3)),
    ("standard_cauchy", (), stats.cauchy()),
    ("cauchy", (1, 3), stats.cauchy(1, 3)),
    ("weibull", (1.5,), stats.weibull_min(1.5)),
    ("pareto", (2.5,), stats.lomax(2.5)),
    ("power", (2.5,), stats.powerlaw(2.5)),
    ("rayleigh", (2,), stats.rayleigh(scale=2)),
    ("wald", (2, 5), stats.invgauss(0.4, scale=5)),
    ("vonmises", (0, 3), stats.vonmises(3)),
    ("triangular", (-1, 0, 3), stats.triang(0.25, -1, 4)),
]
COUNTS = [
    ("bernoulli", (0.25,), stats.bernoulli(0.25)),
    ("binomial", (1000, 0.75), stats.binom(1000, 0.75)),
    ("negative_binomial", (2.5, 0.25), stats.nbinom(2.5, 0.25)),
    ("geometric", (0.125,), stats.geom(0.125)),
    ("hypergeometric", (300, 200, 120), stats.hypergeom(500, 300, 120)),
    ("poisson", (37.5,), stats.poisson(37.5)),
    ("zipf", (2.5,), stats.zipf(2.5)),
    ("logseries", (0.75,), stats.logser(0.75)),
    ("integers", (-3, 9), stats.randint(-3, 9)),
]


def cases(distributions):
    return pytest.mark.parametrize(
        ("name", "given", "distribution"),
        distributions,
        ids=[distribution[0] for distribution in distributions],
    )


def fit_of(counted, chances):
    total = sum(counted.values())
    assert counted.keys() <= chances.keys()
    return stats.chisquare([counted[k] for k in chances], [total * p for p in chances.values()])[1]


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@cases(REALS)
def test_reals_fit_scipys(name, given, distribution, dtype):
    drawn = getattr(Generator(1), name)(*given, size=COUNT, dtype=dtype)
    assert drawn.dtype == dtype
    few = drawn[: 5000 if name in ("noncentral_f", "vonmises") else None]
    assert stats.kstest(few.astype(float), distribution.cdf).pvalue > LEAST_P


@cases(COUNTS)
def test_counts_fit_scipys(name, given, distribution):
    drawn = getattr(Generator(1), name)(*given, size=COUNT)
    assert drawn.dtype == np.int64
    edges = np.unique(distribution.ppf(np.linspace(0.02, 0.98, 40)))
    edges = edges[distribution.cdf(edges) < 1]
    expected = np.diff([0, *distribution.cdf(edges), 1]) * COUNT
    seen = np.bincount(np.searchsorted(edges, drawn), minlength=len(expected))
    assert stats.chisquare(seen, expected).pvalue > LEAST_P


@cases(REALS + COUNTS)
def test_every_kind_of_array_gets_the_same_bits(kind, name, given, distribution):
    for engine, dtype in (("tausworthe", None), ("philox", "float32")):
        expected = getattr(Generator(2, engine), name)(*given, size=(7, 33), dtype=dtype)
        drawn = getattr(Generator(2, engine), name)(
            *given, size=(7, 33), dtype=dtype, device=kind.device
        )
        assert kind.owns(drawn)
        assert_array_equal(kind.get(drawn), expected, strict=True)


@cases([distribution for distribution in REALS + COUNTS if distribution[1]])
def test_an_array_of_one_parameter_draws_as_that_number(name, given, distribution):
    expected = getattr(Generator(3), name)(*given, size=(2, 3, 50))
    drawn = getattr(Generator(3), name)(np.full((3, 1), given[0]), *given[1:], size=(2, 3, 50))
    assert_array_equal(drawn, expected, strict=True)


@pytest.mark.parametrize(
    ("name", "given", "options"),
    [
        ("random", (), ["--dist=uniform"]),
        ("normal", (3, 0.5), ["--dist=normal", "--mean=3", "--stddev=0.5"]),
        ("binomial", (1000, 0.9), ["--dist=binomial", "--n=1000", "--p=0.9"]),
        ("integers", (-3, 9), ["--dist=integer", "--low=-3", "--high=8"]),
        ("standard_t", (2.5,), ["--dist=standard-t", "--df=2.5"]),
    ],
)
@pytest.mark.parametrize("engine", ["tausworthe", "philox"])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_seed_gives_the_bits_of_the_cpp_tool(tool, tmp_path, name, given, options, engine, dtype):
    shared = ["--use-gpu=no", "--seed=77", "--rows=301", "--cols=257", f"--engine={engine}"]
    is_double = str(dtype == "float64").lower()
    tool("rand-matrix", *shared, f"--double={is_double}", *options, tmp_path / "x.npy")
    drawn = getattr(Generator(77, engine), name)(*given, size=(301, 257), dtype=dtype)
    assert_array_equal(drawn, np.load(tmp_path / "x.npy"), strict=True)


def test_the_methods_have_numpys_parameters():
    lacking = {"bit_generator", "multivariate_hypergeometric"}
    ignored = {"method", "check_valid", "tol"}
    for name in {name for name in dir(np.random.Generator) if name[0] != "_"} - lacking:
        theirs = inspect.signature(getattr(np.random.Generator, name)).parameters
        ours = inspect.signature(getattr(Generator, name)).parameters
        wanted = [parameter for parameter in theirs if parameter not in ignored]
        assert list(ours)[: len(wanted)] == wanted, name
        for parameter in set(wanted) - {"dtype"}:
            assert ours[parameter].default == theirs[parameter].default, (name, parameter)


def test_categorical_draws_follow_weights_and_logits():
    chances = np.array([0.1, 0.6, 0.0, 0.3])
    with np.errstate(divide="ignore"):
        by_logits = Generator(4).categorical(logits=np.log(chances) + 500, size=COUNT)
    for drawn in (Generator(4).categorical(7 * chances, COUNT), by_logits):
        assert fit_of(Counter(drawn.tolist()), {0: 0.1, 1: 0.6, 3: 0.3}) > LEAST_P
    certain = np.eye(5)[[[4, 0, 2], [1, 1, 3]]]
    assert Generator().categorical(certain).tolist() == [[4, 0, 2], [1, 1, 3]]


def test_multinomials_have_binomial_margins():
    drawn = Generator(5).multinomial([[10], [20]], [0.2, 0.5, 0.3], size=(2, COUNT // 2))
    assert drawn.shape == (2, COUNT // 2, 3)
    assert np.all(drawn.sum(-1) == [[10], [20]])
    chances = {k: stats.binom.pmf(k, 10, 0.5) for k in range(11)}
    assert fit_of(Counter(drawn[0, :, 1].tolist()), chances) > LEAST_P


def test_dirichlets_have_beta_margins():
    drawn = Generator(6).dirichlet([0.5, 2, 4], COUNT)
    assert_allclose(drawn.sum(1), 1)
    assert stats.kstest(drawn[:, 0], stats.beta(0.5, 6).cdf).pvalue > LEAST_P


def test_multivariate_normals_are_normal_in_any_direction():
    mean, cov = np.array([1, -2, 0]), np.array([[2, 1, 3], [1, 1, 2], [3, 2, 5]])
    drawn = Generator(7).multivariate_normal(mean, cov, COUNT)
    assert_allclose(drawn @ [1, 1, -1], -1, atol=1e-12)
    for way in np.array([[1, 0, 0], [1, -2, 0.5]]):
        distribution = stats.norm(way @ mean, math.sqrt(way @ cov @ way))
        assert stats.kstest(drawn @ way, distribution.cdf).pvalue > LEAST_P


def test_a_weighted_choice_without_replacement_samples_in_turn():
    rng, p = Generator(8), [0.5, 0.3, 0.15, 0.05]
    pairs = Counter(tuple(rng.choice(4, 2, replace=False, p=p)) for _ in range(3000))
    chances = {(i, j): p[i] * p[j] / (1 - p[i]) for i, j in itertools.permutations(range(4), 2)}
    assert fit_of(pairs, chances) > LEAST_P


def test_every_order_is_as_likely():
    orders = Generator(9).permuted(np.tile(np.arange(4), (COUNT, 1)), axis=1)
    chances = dict.fromkeys(itertools.permutations(range(4)), 1 / 24)
    assert fit_of(Counter(map(tuple, orders.tolist())), chances) > LEAST_P


ROW_DRAWS = {
    "categorical": lambda rng, put: rng.categorical(put([[1.0, 2, 3], [3, 0, 1]]), (4, 2)),
    "logits": lambda rng, put: rng.categorical(logits=put(np.arange(24.0).reshape(2, 3, 4) % 3)),
    "multinomial": lambda rng, put: rng.multinomial(put([5, 900]), put([0.25, 0.75]), (3, 2)),
    "dirichlet": lambda rng, put: rng.dirichlet(put([0.5, 2]), (3, 2)),
    "normal": lambda rng, put: rng.multivariate_normal(put([1.0, 2]), put([[2.0, 1], [1, 2]]), 5),
    "choice": lambda rng, put: rng.choice(put(np.arange(12).reshape(2, 6)), 4, False, axis=1),
    "weighted": lambda rng, put: rng.choice(5, (2, 2), False, put([1.0, 2, 3, 4, 5])),
    "permutation": lambda rng, put: rng.permutation(put(np.arange(24).reshape(6, 4))),
    "permuted": lambda rng, put: rng.permuted(put(np.arange(24).reshape(6, 4)), axis=0),
    "integers": lambda rng, put: rng.integers(put([0, -5]), put([[9], [2**40]])),
    "binomial": lambda rng, put: rng.binomial(put([[10], [10**9]]), put([0.1, 0.9])),
}


@pytest.mark.parametrize("draw", ROW_DRAWS.values(), ids=ROW_DRAWS)
def test_draws_by_arrays_are_the_same_for_every_kind(kind, draw):
    drawn = draw(Generator(10), lambda values: kind.put(np.array(values)))
    assert kind.owns(drawn)
    assert_array_equal(kind.get(drawn), draw(Generator(10), np.array), strict=True)
