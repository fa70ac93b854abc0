"""Times PyTorch's equivalents of the calls in api-bench.cc, and prints them as JSON.

Each writes into memory that exists already where PyTorch can. Of several ways, eager or
compiled, the fastest counts.
"""

import json
from collections.abc import Callable, Iterator
from typing import Any

from peers import compiled, compiled_into, fastest_of, median_microseconds

SHAPES = ((16384, 16384), (1 << 20, 40))
CALLS = 3


def equivalents(torch: Any, rows: int, cols: int) -> Iterator[tuple[str, Callable[[], object]]]:
    a = torch.rand(rows, cols, device="cuda")
    b, y, spare = (torch.randn_like(a) for _ in range(3))
    flipped = torch.randn(cols, rows, device="cuda").t()
    per_row, per_col = torch.ones(rows, device="cuda"), torch.randn(cols, device="cuda")
    column = torch.ones(rows, 1, device="cuda")
    shuffled, best = (torch.randperm(rows, device="cuda") for _ in range(2))
    flat_a, flat_b = a.view(-1), b.view(-1)
    aten = torch.ops.aten
    yield from [
        ("SetRandUniform", y.uniform_),
        ("SetRandn", y.normal_),
        ("BinarizeProbs", lambda: torch.bernoulli(a, out=y)),
        ("AddGaussNoise", lambda: y.add_(spare.normal_(), alpha=0.1)),
        ("CopyFromMat", lambda: y.copy_(a)),
        ("CopyFromMat(kTrans)", lambda: y.copy_(flipped)),
        ("Scale", lambda: y.mul_(0.999)),
        ("AddMat", lambda: y.add_(b, alpha=0.01)),
        ("AddMat(kTrans)", lambda: y.add_(flipped, alpha=0.01)),
        ("MulElements", lambda: y.mul_(a)),
        ("AddMatMatElements", lambda: y.mul_(0.5).addcmul_(a, b)),
        ("AddVecToRows", lambda: y.add_(per_col)),
        ("MulRowsVec", lambda: y.mul_(column)),
        ("ApplyFloor", lambda: y.clamp_min_(0)),
        ("Sigmoid", lambda: torch.sigmoid(b, out=y)),
        ("Tanh", lambda: torch.tanh(b, out=y)),
        ("DiffSigmoid", lambda: aten.sigmoid_backward.grad_input(b, a, grad_input=y)),
        ("SoftMaxPerRow", lambda: torch.softmax(b, 1, out=y)),
        ("LogSoftMaxPerRow", lambda: torch.log_softmax(b, 1, out=y)),
        ("DiffSoftmaxPerRow", lambda: torch._softmax_backward_data(b, a, 1, a.dtype)),
        ("NormalizePerRow", lambda: torch.rms_norm(b, (cols,))),
        ("CopyRows", lambda: torch.index_select(a, 0, shuffled, out=y)),
        ("AddRowSumMat", lambda: torch.sum(a, 0, out=per_col)),
        ("AddColSumMat", lambda: torch.sum(a, 1, out=per_row)),
        ("AddDiagMat2", lambda: torch.linalg.vector_norm(a, dim=1, out=per_row).square_()),
        ("AddDiagMatMat(kTrans)", lambda: torch.linalg.vecdot(a, b, dim=0)),
        ("FindRowMaxId", lambda: torch.argmax(b, 1, out=best)),
        ("Sum", lambda: a.sum().item()),
        ("Max", lambda: a.max().item()),
        ("Max", lambda: a.amax().item()),
        ("TraceMatMat(kTrans)", lambda: torch.dot(flat_a, flat_b).item()),
    ]
    formulas: dict[str, tuple[Any, Callable[[], object]]] = {
        "SetRandUniform": (y, lambda: torch.rand_like(y)),
        "SetRandn": (y, lambda: torch.randn_like(y)),
        "BinarizeProbs": (y, lambda: torch.rand_like(a) < a),
        "AddGaussNoise": (y, lambda: y + 0.1 * torch.randn_like(y)),
        "CopyFromMat": (y, lambda: a),
        "CopyFromMat(kTrans)": (y, lambda: flipped),
        "Scale": (y, lambda: 0.999 * y),
        "AddMat": (y, lambda: y + 0.01 * b),
        "AddMat(kTrans)": (y, lambda: y + 0.01 * flipped),
        "MulElements": (y, lambda: y * a),
        "AddMatMatElements": (y, lambda: 0.5 * y + a * b),
        "AddVecToRows": (y, lambda: y + per_col),
        "MulRowsVec": (y, lambda: y * column),
        "ApplyFloor": (y, lambda: y.clamp_min(0)),
        "Sigmoid": (y, lambda: b.sigmoid()),
        "Tanh": (y, lambda: b.tanh()),
        "DiffSigmoid": (y, lambda: b * a * (1 - a)),
        "SoftMaxPerRow": (y, lambda: b.softmax(1)),
        "LogSoftMaxPerRow": (y, lambda: b.log_softmax(1)),
        "DiffSoftmaxPerRow": (y, lambda: a * (b - (a * b).sum(1, keepdim=True))),
        "NormalizePerRow": (y, lambda: torch.rms_norm(b, (cols,))),
        "CopyRows": (y, lambda: a[shuffled]),
        "AddRowSumMat": (per_col, lambda: a.sum(0)),
        "AddColSumMat": (per_row, lambda: a.sum(1)),
        "AddDiagMat2": (per_row, lambda: a.square().sum(1)),
        "AddDiagMatMat(kTrans)": (per_col, lambda: (a * b).sum(0)),
        "FindRowMaxId": (best, lambda: b.argmax(1)),
    }
    for name, (target, formula) in formulas.items():
        yield name, compiled_into(target, formula)
    numbers = {
        "Sum": lambda: a.sum(),
        "Max": lambda: a.amax(),
        "TraceMatMat(kTrans)": lambda: (a * b).sum(),
    }
    for name, formula in numbers.items():
        yield name, on_host(compiled(formula))


def on_host(number: Callable[[], Any]) -> Callable[[], object]:
    return lambda: number().item()


def main() -> None:
    import torch

    times = {
        f"{rows}x{cols}": fastest_of(
            (name, median_microseconds(call, torch.cuda.synchronize, CALLS))
            for name, call in equivalents(torch, rows, cols)
        )
        for rows, cols in SHAPES
    }
    print(json.dumps(times))


if __name__ == "__main__":
    main()
