"""Times the Python package beside its peers. It prints {group: {work: {who: us}}}.

The argument is cpu or gpu. The package must be installed, or on PYTHONPATH.
"""

import json
import sys
import tempfile
import timeit
from collections.abc import Callable
from contextlib import chdir
from functools import partial
from typing import Any

import numpy as np
from measure import Times, microseconds_for
from peers import SIDE, median_microseconds

import cumatrix

CPU_SIDE = 1 << 12
FILLS: dict[str, tuple[Any, ...]] = {
    "lognormal": (),
    "standard_exponential": (),
    "gamma": (3,),
    "beta": (2, 3),
    "standard_t": (5,),
    "laplace": (),
    "weibull": (1.5,),
    "vonmises": (0, 2),
    "integers": (1000,),
    "binomial": (1000, 0.3),
    "poisson": (4,),
    "geometric": (0.1,),
    "negative_binomial": (5, 0.3),
    "hypergeometric": (300, 200, 120),
    "zipf": (2,),
}
PLAIN_FILLS = {
    f"{work} {precision}": (method, dtype)
    for work, method in (("uniform", "random"), ("normal", "standard_normal"))
    for precision, dtype in (("float", "float32"), ("double", "float64"))
}


def best_of(call: Callable[[], object], calls: int = 1, rounds: int = 7) -> float:
    return min(timeit.repeat(call, number=calls, repeat=rounds)) / calls * 1e6


def short_calls(reals: Any, counts: Any) -> dict[str, Callable[[], object]]:
    rng = cumatrix.Generator(1)
    return {
        "random": lambda: rng.random(out=reals),
        "normal(1, 2)": lambda: rng.normal(1, 2, out=reals),
        "gamma(3)": lambda: rng.gamma(3, out=reals),
        "poisson(4), int64": lambda: rng.poisson(4, out=counts),
        "evaluate": lambda: cumatrix.evaluate("a * x + 1", a=0.5, x=reals, out=reals),
    }


def cpu_fills() -> Times:
    """NumPy's faster engine counts. Both allocate the result where NumPy has no out=."""
    rng, fills = cumatrix.Generator(1), {}
    peers = [np.random.Generator(bits(1)) for bits in (np.random.PCG64, np.random.SFC64)]

    def times(method: str, *given: Any, **how: Any) -> dict[str, float]:
        ours, *theirs = (partial(getattr(g, method), *given, **how) for g in (rng, *peers))
        return {"cumatrix": best_of(ours), "NumPy": min(best_of(t, rounds=3) for t in theirs)}

    for work, (method, dtype) in PLAIN_FILLS.items():
        fills[work] = times(method, out=np.zeros((CPU_SIDE, CPU_SIDE), dtype), dtype=dtype)
    for method, given in FILLS.items():
        fills[method + str(given).replace(",)", ")")] = times(method, *given, size=1 << 20)
    return fills


def archives() -> Times:
    rng, works = cumatrix.Generator(1), {}
    lengths = rng.integers(100, 900, 1000)
    entries = {f"u{i}": rng.normal(0, 5, (n, 40), dtype="float32") for i, n in enumerate(lengths)}
    readers: dict[str, Any] = {"cumatrix": partial(cumatrix.read_table, dtype="float32")}
    try:
        import kaldi_native_io

        readers["kaldi_native_io"] = kaldi_native_io.SequentialFloatMatrixReader
    except ImportError as cause:
        print(f"kaldi_native_io was not measured: {cause}", file=sys.stderr)

    def read_all(reader: Any) -> None:
        assert sum(len(matrix) for _, matrix in reader("ark:feats.ark")) == lengths.sum()

    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for work, options in (("binary", ""), ("compressed", ""), ("text", ",t")):
            cumatrix.write_table(f"ark{options}:feats.ark", entries, compress=work == "compressed")
            works[work] = {who: best_of(partial(read_all, r), 1, 5) for who, r in readers.items()}
    return works


def on_cpu() -> dict[str, Times]:
    cumatrix.set_num_threads(1)
    calls = short_calls(np.zeros(8, "float32"), np.zeros(8, "int64"))
    starts = {
        code: microseconds_for(sys.executable, "-c", code, runs=21)
        for code in ("pass", "import cumatrix", "import numpy", "from cumatrix import *")
    }
    return {
        "calls": {work: {"cumatrix": best_of(call, 20_000)} for work, call in calls.items()},
        "fills": cpu_fills(),
        "archives": archives(),
        "imports": {
            code: {"cumatrix": took - starts["pass"]} for code, took in [*starts.items()][1:]
        },
    }


def on_gpu() -> dict[str, Times]:
    import cupy
    import torch

    rng, wait = cumatrix.Generator(1), torch.cuda.synchronize
    calls: Times = {}
    for who, put in (("PyTorch", partial(torch.tensor, device="cuda")), ("CuPy", cupy.array)):
        arrays = put(np.zeros(8, "float32")), put(np.zeros(8, "int64"))
        for work, call in short_calls(*arrays).items():
            calls.setdefault(work, {})[who] = median_microseconds(call, wait, 1000)
    fills = {}
    for work, (method, dtype) in PLAIN_FILLS.items():
        out = torch.empty(SIDE, SIDE, dtype=getattr(torch, dtype), device="cuda")
        fill = partial(getattr(rng, method), out=out)
        fills[work] = {"cumatrix": median_microseconds(fill, wait, 10)}
    return {"calls": calls, "fills": fills}


if __name__ == "__main__":
    print(json.dumps({"cpu": on_cpu, "gpu": on_gpu}[sys.argv[1]]()))
