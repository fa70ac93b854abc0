"""Times PyTorch on the works of statistics-bench.cc, and prints {work: microseconds} as JSON.

The arguments are the device, and then the works. Eager calls write into memory that exists already.
Where torch.compile is faster, its time counts.
"""

import json
import sys
from collections.abc import Callable, Iterator
from typing import Any

from peers import compiled, median_microseconds


def equivalents(torch: Any, call: str, x: Any) -> Iterator[Callable[[], object]]:
    dim = 0 if call.endswith("PerCol") else 1
    y, indexes, side = x.new_empty(0), x.new_empty(0, dtype=torch.int64), x.new_ones(len(x), 1)
    probabilities = x.new_tensor([0.05, 0.5, 0.95])
    calls: dict[str, Callable[[], object]] = {
        "Mean": lambda: torch.mean(x, dim, out=y),
        "Variance": lambda: torch.var(x, dim, correction=dim, out=y),
        "CumSum": lambda: torch.cumsum(x, dim, out=y),
        "Sort": lambda: torch.sort(x, out=(y, indexes)),
        "ArgSort": lambda: torch.sort(x, out=(y, indexes)),
        "Quantiles": lambda: torch.quantile(x, probabilities, dim, out=y),
        "SolveLinear": lambda: torch.linalg.solve(x, side),
        "SolveLeastSquares": lambda: torch.linalg.lstsq(x, side),
    }
    # For the others, torch.compile calls the eager kernel.
    formulas = {
        "Mean": lambda: x.mean(dim),
        "Variance": lambda: x.var(dim, correction=dim),
        "CumSum": lambda: x.cumsum(dim),
    }
    name = call.removesuffix("PerRow").removesuffix("PerCol")
    yield calls[name]
    if name in formulas:
        yield compiled(formulas[name])


def main() -> None:
    import torch

    device, *works = sys.argv[1:]
    on_gpu = device == "gpu"
    wait = torch.cuda.synchronize if on_gpu else lambda: None
    times = {}
    for work in works:
        call, precision, shape = work.split(", ")
        rows, cols = map(int, shape.split("x"))
        dtype = getattr(torch, precision)
        x = torch.randn(rows, cols, dtype=dtype, device="cuda" if on_gpu else "cpu")
        is_small = rows * cols < 1 << 20 and not call.startswith("Solve")
        calls = 1 if not on_gpu else 50 if is_small else 3
        try:
            ways = equivalents(torch, call, x)
            times[work] = min(median_microseconds(way, wait, calls, count=5) for way in ways)
        except RuntimeError as refusal:
            print(f"{work}: {refusal}", file=sys.stderr)
    print(json.dumps(times))


if __name__ == "__main__":
    main()
