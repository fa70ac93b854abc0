"""The distributions that give a value for each element."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, TypeAlias, TypedDict, Unpack

from . import _core
from ._draws import Distribution, Wanted, draw_elements, try_plain_draws
from ._libraries import Array

#: A number, or an array that broadcasts to the size.
Parameter: TypeAlias = Any
Size: TypeAlias = int | Sequence[int] | None


class Result(TypedDict, total=False):
    """The keywords of every draw, which `Generator` describes."""

    dtype: Any
    device: Any
    out: Array


_UNIFORM = Distribution("uniform(low, high)")
_NORMAL = Distribution("normal(loc, scale)")
_TRUNCATED_NORMAL = Distribution("truncated_normal(loc, scale, low, high)")
_LOGNORMAL = Distribution("lognormal(mean, sigma)", "log-normal")
_EXPONENTIAL = Distribution("exponential(scale)")
_GAMMA = Distribution("gamma(shape, scale)")
_BETA = Distribution("beta(a, b)")
_CHISQUARE = Distribution("chisquare(df)")
_NONCENTRAL_CHISQUARE = Distribution("noncentral_chisquare(df, nonc)")
_STANDARD_T = Distribution("standard_t(df)")
_F = Distribution("f(dfnum, dfden)")
_NONCENTRAL_F = Distribution("noncentral_f(dfnum, dfden, nonc)")
_LAPLACE = Distribution("laplace(loc, scale)")
_LOGISTIC = Distribution("logistic(loc, scale)")
_GUMBEL = Distribution("gumbel(loc, scale)")
_CAUCHY = Distribution("cauchy(loc, scale)")
_WEIBULL = Distribution("weibull(a)")
_PARETO = Distribution("pareto(a)")
_POWER = Distribution("power_law(a)")
_RAYLEIGH = Distribution("rayleigh(scale)")
_WALD = Distribution("wald(mean, scale)")
_VONMISES = Distribution("vonmises(mu, kappa)")
_TRIANGULAR = Distribution("triangular(left, mode, right)")
_DROPOUT_MASK = Distribution("dropout_mask(p)", "dropout")
_BERNOULLI = Distribution("bernoulli(p)", counts=True)
_BINOMIAL = Distribution("binomial(n, p)", counts=True, most=lambda n, _: n)
_NEGATIVE_BINOMIAL = Distribution("negative_binomial(n, p)", counts=True)
_GEOMETRIC = Distribution("geometric(p)", counts=True)
_HYPERGEOMETRIC = Distribution(
    "hypergeometric(ngood, nbad, nsample)", counts=True, most=lambda *n: n[2]
)
_POISSON = Distribution("poisson(lam)", counts=True, most=lambda lam: lam + 8 * abs(lam) ** 0.5 + 8)
_ZIPF = Distribution("zipf(a)", counts=True)
_LOGSERIES = Distribution("logseries(p)", counts=True)


class ElementDraws:
    """A part of `Generator`."""

    _rand: _core.Rand

    def _fill(
        self,
        distribution: Distribution,
        given: tuple[Any, ...],
        size: Size,
        dtype: Any = None,
        device: Any = None,
        out: Array = None,
    ) -> Array:
        if (
            result := try_plain_draws(self._rand, distribution, given, size, dtype, device, out)
        ) is not None:
            return result
        return draw_elements(self._rand, distribution, given, Wanted(size, dtype, device, out))

    def random(
        self, size: Size = None, dtype: Any = None, out: Array = None, *, device: Any = None
    ) -> Array:
        """Draw uniform values, strictly between 0 and 1."""
        return self._fill(_UNIFORM, (0.0, 1.0), size, dtype, device, out)

    def uniform(
        self,
        low: Parameter = 0.0,
        high: Parameter = 1.0,
        size: Size = None,
        **wanted: Unpack[Result],
    ) -> Array:
        """Draw uniform values strictly between `low` and `high`, which needs low < high."""
        return self._fill(_UNIFORM, (low, high), size, **wanted)

    def standard_normal(
        self, size: Size = None, dtype: Any = None, out: Array = None, *, device: Any = None
    ) -> Array:
        """Draw normal values with mean 0 and variance 1."""
        return self._fill(_NORMAL, (0.0, 1.0), size, dtype, device, out)

    def normal(
        self,
        loc: Parameter = 0.0,
        scale: Parameter = 1.0,
        size: Size = None,
        **wanted: Unpack[Result],
    ) -> Array:
        """Draw normal values with mean `loc` and standard deviation `scale`."""
        return self._fill(_NORMAL, (loc, scale), size, **wanted)

    def truncated_normal(
        self,
        loc: Parameter = 0.0,
        scale: Parameter = 1.0,
        low: Parameter = -math.inf,
        high: Parameter = math.inf,
        size: Size = None,
        **wanted: Unpack[Result],
    ) -> Array:
        """Draw normal values conditioned to lie from `low` to `high`, however far out that is."""
        return self._fill(_TRUNCATED_NORMAL, (loc, scale, low, high), size, **wanted)

    def lognormal(
        self,
        mean: Parameter = 0.0,
        sigma: Parameter = 1.0,
        size: Size = None,
        **wanted: Unpack[Result],
    ) -> Array:
        """Draw log-normal values, `exp(mean + sigma * normal)`."""
        return self._fill(_LOGNORMAL, (mean, sigma), size, **wanted)

    def standard_exponential(
        self, size: Size = None, dtype: Any = None, *, out: Array = None, device: Any = None
    ) -> Array:
        """Draw exponential values with mean 1."""
        return self._fill(_EXPONENTIAL, (1.0,), size, dtype, device, out)

    def exponential(
        self, scale: Parameter = 1.0, size: Size = None, **wanted: Unpack[Result]
    ) -> Array:
        """Draw exponential values with mean `scale`."""
        return self._fill(_EXPONENTIAL, (scale,), size, **wanted)

    def standard_gamma(
        self,
        shape: Parameter,
        size: Size = None,
        dtype: Any = None,
        out: Array = None,
        *,
        device: Any = None,
    ) -> Array:
        """Draw gamma values with a scale of 1, so with mean `shape`, which must be above 0."""
        return self._fill(_GAMMA, (shape, 1.0), size, dtype, device, out)

    def gamma(
        self, shape: Parameter, scale: Parameter = 1.0, size: Size = None, **wanted: Unpack[Result]
    ) -> Array:
        """Draw gamma values with mean `shape * scale`. Both parameters must be above 0."""
        return self._fill(_GAMMA, (shape, scale), size, **wanted)

    def beta(
        self, a: Parameter, b: Parameter, size: Size = None, **wanted: Unpack[Result]
    ) -> Array:
        """Draw beta values with mean `a / (a + b)`."""
        return self._fill(_BETA, (a, b), size, **wanted)

    def chisquare(self, df: Parameter, size: Size = None, **wanted: Unpack[Result]) -> Array:
        """Draw chi-square values with `df` degrees of freedom."""
        return self._fill(_CHISQUARE, (df,), size, **wanted)

    def noncentral_chisquare(
        self, df: Parameter, nonc: Parameter, size: Size = None, **wanted: Unpack[Result]
    ) -> Array:
        """Draw noncentral chi-square values, whose mean is `df + nonc`."""
        return self._fill(_NONCENTRAL_CHISQUARE, (df, nonc), size, **wanted)

    def standard_t(self, df: Parameter, size: Size = None, **wanted: Unpack[Result]) -> Array:
        """Draw from Student's t with `df` degrees of freedom."""
        return self._fill(_STANDARD_T, (df,), size, **wanted)

    def f(
        self, dfnum: Parameter, dfden: Parameter, size: Size = None, **wanted: Unpack[Result]
    ) -> Array:
        """Draw F values: ratios of two chi-squares, each divided by its degrees of freedom."""
        return self._fill(_F, (dfnum, dfden), size, **wanted)

    def noncentral_f(
        self,
        dfnum: Parameter,
        dfden: Parameter,
        nonc: Parameter,
        size: Size = None,
        **wanted: Unpack[Result],
    ) -> Array:
        """Draw as `f` does, with a noncentral numerator."""
        return self._fill(_NONCENTRAL_F, (dfnum, dfden, nonc), size, **wanted)

    def laplace(
        self,
        loc: Parameter = 0.0,
        scale: Parameter = 1.0,
        size: Size = None,
        **wanted: Unpack[Result],
    ) -> Array:
        """Draw Laplace values, whose density falls as `exp(-abs(x - loc) / scale)`."""
        return self._fill(_LAPLACE, (loc, scale), size, **wanted)

    def logistic(
        self,
        loc: Parameter = 0.0,
        scale: Parameter = 1.0,
        size: Size = None,
        **wanted: Unpack[Result],
    ) -> Array:
        """Draw logistic values, `loc + scale * log(u / (1 - u))` for a uniform u."""
        return self._fill(_LOGISTIC, (loc, scale), size, **wanted)

    def gumbel(
        self,
        loc: Parameter = 0.0,
        scale: Parameter = 1.0,
        size: Size = None,
        **wanted: Unpack[Result],
    ) -> Array:
        """Draw Gumbel values, `loc - scale * log(exponential)`."""
        return self._fill(_GUMBEL, (loc, scale), size, **wanted)

    def standard_cauchy(self, size: Size = None, **wanted: Unpack[Result]) -> Array:
        """Draw Cauchy values, whose quartiles are -1 and 1."""
        return self._fill(_CAUCHY, (0.0, 1.0), size, **wanted)

    def cauchy(
        self,
        loc: Parameter = 0.0,
        scale: Parameter = 1.0,
        size: Size = None,
        **wanted: Unpack[Result],
    ) -> Array:
        """Draw Cauchy values, whose quartiles are loc - scale and loc + scale."""
        return self._fill(_CAUCHY, (loc, scale), size, **wanted)

    def weibull(self, a: Parameter, size: Size = None, **wanted: Unpack[Result]) -> Array:
        """Draw Weibull values: exponentials to the power `1 / a`."""
        return self._fill(_WEIBULL, (a,), size, **wanted)

    def pareto(self, a: Parameter, size: Size = None, **wanted: Unpack[Result]) -> Array:
        """Draw Pareto values, which start at 0 and exceed x with probability `(1 + x) ** -a`."""
        return self._fill(_PARETO, (a,), size, **wanted)

    def power(self, a: Parameter, size: Size = None, **wanted: Unpack[Result]) -> Array:
        """Draw values from 0 to 1 that are below x with probability `x ** a`."""
        return self._fill(_POWER, (a,), size, **wanted)

    def rayleigh(
        self, scale: Parameter = 1.0, size: Size = None, **wanted: Unpack[Result]
    ) -> Array:
        """Draw Rayleigh values: the lengths of pairs of normals with standard deviation `scale`."""
        return self._fill(_RAYLEIGH, (scale,), size, **wanted)

    def wald(
        self, mean: Parameter, scale: Parameter, size: Size = None, **wanted: Unpack[Result]
    ) -> Array:
        """Draw inverse Gaussian values, whose variance is `mean ** 3 / scale`."""
        return self._fill(_WALD, (mean, scale), size, **wanted)

    def vonmises(
        self, mu: Parameter, kappa: Parameter, size: Size = None, **wanted: Unpack[Result]
    ) -> Array:
        """Draw angles from -pi to pi, with density proportional to `exp(kappa * cos(x - mu))`."""
        return self._fill(_VONMISES, (mu, kappa), size, **wanted)

    def triangular(
        self,
        left: Parameter,
        mode: Parameter,
        right: Parameter,
        size: Size = None,
        **wanted: Unpack[Result],
    ) -> Array:
        """Draw values from `left` to `right`, whose density peaks at `mode`."""
        return self._fill(_TRIANGULAR, (left, mode, right), size, **wanted)

    def dropout_mask(
        self, p: Parameter = 0.5, size: Size = None, **wanted: Unpack[Result]
    ) -> Array:
        """Draw 0 with probability `p`, and otherwise `1 / (1 - p)`."""
        return self._fill(_DROPOUT_MASK, (p,), size, **wanted)

    def bernoulli(self, p: Parameter = 0.5, size: Size = None, **wanted: Unpack[Result]) -> Array:
        """Draw 1 with probability `p`, and otherwise 0."""
        return self._fill(_BERNOULLI, (p,), size, **wanted)

    def binomial(
        self, n: Parameter, p: Parameter, size: Size = None, **wanted: Unpack[Result]
    ) -> Array:
        """Draw the number of successes in `n` trials of probability `p`, for n up to 2 ** 53."""
        return self._fill(_BINOMIAL, (n, p), size, **wanted)

    def negative_binomial(
        self, n: Parameter, p: Parameter, size: Size = None, **wanted: Unpack[Result]
    ) -> Array:
        """Draw the number of failures before `n` successes of probability `p`."""
        return self._fill(_NEGATIVE_BINOMIAL, (n, p), size, **wanted)

    def geometric(self, p: Parameter, size: Size = None, **wanted: Unpack[Result]) -> Array:
        """Draw the number of trials up to and including the first success of probability `p`."""
        return self._fill(_GEOMETRIC, (p,), size, **wanted)

    def hypergeometric(
        self,
        ngood: Parameter,
        nbad: Parameter,
        nsample: Parameter,
        size: Size = None,
        **wanted: Unpack[Result],
    ) -> Array:
        """Draw the number of good items among `nsample` that are taken without replacement."""
        return self._fill(_HYPERGEOMETRIC, (ngood, nbad, nsample), size, **wanted)

    def poisson(self, lam: Parameter = 1.0, size: Size = None, **wanted: Unpack[Result]) -> Array:
        """Draw Poisson counts with mean `lam`."""
        return self._fill(_POISSON, (lam,), size, **wanted)

    def zipf(self, a: Parameter, size: Size = None, **wanted: Unpack[Result]) -> Array:
        """Draw counts k from 1 on, with probabilities proportional to `k ** -a`."""
        return self._fill(_ZIPF, (a,), size, **wanted)

    def logseries(self, p: Parameter, size: Size = None, **wanted: Unpack[Result]) -> Array:
        """Draw counts k from 1 on, with probabilities proportional to `p ** k / k`."""
        return self._fill(_LOGSERIES, (p,), size, **wanted)
