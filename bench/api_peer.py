"""Times PyTorch's equivalents of the calls in api-bench.cc, and prints them as JSON.

Each writes into memory that exists already where PyTorch can. Of several ways, the fastest counts.
"""

import json
from collections.abc import Callable
from typing import Any

from peers import median_microseconds

SHAPES = ((512, 1024, 100), (16384, 16384, 3), (1 << 20, 40, 3))


def equivalents(torch: Any, rows: int, cols: int) -> list[tuple[str, Callable[[], object]]]:
    a = torch.rand(rows, cols, device="cuda")
    b, y, spare = (torch.randn_like(a) for _ in range(3))
    flipped = torch.randn(cols, rows, device="cuda").t()
    per_row, per_col = torch.ones(rows, device="cuda"), torch.randn(cols, device="cuda")
    column = torch.ones(rows, 1, device="cuda")
    shuffled, best = (torch.randperm(rows, device="cuda") for _ in range(2))
    flat_a, flat_b = a.view(-1), b.view(-1)
    aten = torch.ops.aten
    return [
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


def main() -> None:
    import torch

    times: dict[str, dict[str, float]] = {}
    for rows, cols, calls in SHAPES:
        fastest = times.setdefault(f"{rows}x{cols}", {})
        for name, call in equivalents(torch, rows, cols):
            took = median_microseconds(call, torch.cuda.synchronize, calls)
            fastest[name] = min(took, fastest.get(name, took))
    print(json.dumps(times))


if __name__ == "__main__":
    main()
