from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal

from ._arrays import dtype_name, is_number, site_of
from ._core import Rand
from ._formulas import Chance, Formula, formula_from
from ._generator import Generator
from ._libraries import LIBRARY_OF, NUMPY, Array


def evaluate(
    formula: str,
    operands: Mapping[str, Any] | None = None,
    /,
    *,
    rand: Generator | int | None = None,
    out: Array | tuple[Array, ...] | None = None,
    dtype: Any = None,
    device: Any = None,
    rounding: Literal["nearest", "stochastic"] = "nearest",
    **arrays: Any,
) -> Array:
    """Evaluate a formula, fused into one pass over memory where it can be.

    >>> evaluate("where(x > 0, sqrt(x), 0) + b", x=[-1, 4], b=0.5)
    array([0.5, 2.5])

    [Formulas](docs/formulas.md) have NumPy's notation, functions and broadcasting. Unlike numexpr,
    this function does not look among the caller's variables. Arithmetic on integers is exact up to
    2 ** 53, and a larger integer is rounded when it is read.

    With operands of more than two axes, a formula has these limits:

    - All reductions that name an axis must name the same one. If that is neither the first nor the
      last, the operands are copied, and the formula may not have random draws.
    - A reduction along an axis needs `keepdims=True` if it is combined with another array.
    - It may not have transposes, indexes, sizes, or draws of whole rows.

    Args:
        formula: The text. It may have reductions such as `mean(x, axis=0)`, and random draws such
            as `normal()`.
        operands: A mapping or a DataFrame, for any names that `arrays` does not have.
        rand: The generator of the draws, or its seed. By default they are fresh at each call.
        out: An array to fill, or one for each result. It may be an operand.
        dtype: The type of new results. By default a comparison gives bool, and anything else gives
            the widest real type of the operands, or float64 if none is real. An integer `dtype` or
            `out` gets the nearest whole number, where NumPy would truncate.
        device: Where to work if no operand decides, such as "cuda" or a library's own device.
        rounding: With "stochastic", a result of a narrower type is rounded up or down at random.
        **arrays: An array or a number for each name in the formula.

    Returns:
        The result, or a tuple of results if the formula has several with commas between them.
    """
    read = formula_from(formula)
    if isinstance(rand, Generator):
        source = rand._rand
    elif read.draws or rounding == "stochastic":
        # Philox has no states to seed, and any engine's values are fresh enough.
        source = Generator(rand, "philox" if rand is None else "tausworthe")._rand
    else:
        source = None
    if operands is not None:
        arrays = _named_in(read, operands) | arrays
    if dtype is None and device is None and rounding == "nearest":
        if out is None and (result := _try_new(read, arrays, source)) is not None:
            return result
        library = LIBRARY_OF[type(out)]
        if library and read.plain_calls.try_into(arrays, out, library.lender, source):
            return out
    if rounding not in ("nearest", "stochastic"):
        raise ValueError(f"rounding must be 'nearest' or 'stochastic', not {rounding!r}")
    return _evaluate_any(read, arrays, out, dtype, device, Chance(source, rounding == "stochastic"))


def _named_in(read: Formula, operands: Mapping[str, Any]) -> dict[str, Any]:
    return {name: operands[name] for name in read.names if name in operands}


def _try_new(read: Formula, arrays: dict[str, Any], source: Rand | None) -> Array:
    for like in arrays.values():
        if (library := LIBRARY_OF[type(like)]) and library.names_its_stream:
            out = read.plain_calls.try_new(
                arrays, like, library.lender, source, library.empty_beside
            )
            return out[()] if library is NUMPY and out is not None and out.ndim == 0 else out
    return None


def _evaluate_any(
    read: Formula, arrays: dict[str, Any], out: Array, dtype: Any, device: Any, chance: Chance
) -> Array:
    if unknown := arrays.keys() - read.names:
        raise TypeError(f"the formula has no operand {min(unknown)!r}")
    outs = () if out is None else tuple(out) if isinstance(out, tuple | list) else (out,)
    site = site_of(arrays.values(), outs, device, dtype)
    values = {name: float(x) if is_number(x) else site.array(x) for name, x in arrays.items()}
    if out is None:
        dtypes = None if dtype is None else [dtype_name(dtype)] * len(read.results)
        results = [site.result(result) for result in read.new(site, values, dtypes, chance)]
        return results[0] if len(results) == 1 else tuple(results)
    if len(outs) != len(read.results):
        raise ValueError(f"out has {len(outs)} arrays, and the formula {len(read.results)} results")
    if dtype is not None and any(dtype_name(x.dtype) != dtype_name(dtype) for x in outs):
        raise TypeError(f"out does not have the dtype {dtype_name(dtype)}")
    read.into(outs, site, values, chance)
    return out
