"""Times PyTorch on the cases of a plan from shapes.py, and prints lines as shapes-bench.cc does.

Each call writes into memory that exists already where PyTorch can. The names of a way's parameters
choose its operands. If the plan says so, each case goes through torch.compile.
"""

import argparse
import inspect
import json
import math
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
from peers import compiled

Shape = dict[str, Any]
Way = Callable[..., object]
aten = torch.ops.aten

# An operand's name is one of these, and then perhaps an underscore and a form.
INPUTS = ("x", "p", "q")  # Normal, chances and positive.
OUTPUTS = ("y", "t", "u")  # Written, temporary and updated.


def layouts(shape: Shape) -> dict[str, tuple[tuple[int, ...], tuple[int, ...]]]:
    """The sizes and strides of each form, as in shape-operands.h."""

    def matrix(rows: int, cols: int) -> tuple[tuple[int, ...], tuple[int, ...]]:
        return (rows, cols), (cols + min(shape["margin"], cols), 1)

    rows, cols, group = shape["rows"], shape["cols"], shape["group"]
    side, groups, cells = math.isqrt(rows * cols), cols // group, cols // 5
    grouped_stride, per_group_stride = (matrix(rows, n)[1][0] for n in (groups * group, groups))
    return {
        "": matrix(rows, cols),
        "flipped": matrix(cols, rows),
        "square": matrix(side, side),
        "grouped": ((rows, groups, group), (grouped_stride, group, 1)),
        "group": ((rows, groups, 1), (per_group_stride, 1, 1)),
        "gates": matrix(rows, 5 * cells),
        "pairs": matrix(rows, 2 * cells),
        "peepholes": matrix(3, cells),
        "row": ((rows,), (1,)),
        "column": ((rows, 1), (1, 1)),
        "col": ((cols,), (1,)),
        "flat": ((rows * cols,), (1,)),
    }


class Buffers:
    def __init__(self, shapes: list[Shape], dtype: Any, device: str) -> None:
        capacity = max(
            max(shape["input_offset"], shape["output_offset"]) + sizes[0] * strides[0]
            for shape in shapes
            for sizes, strides in layouts(shape).values()
        )
        self.of = {
            role: torch.zeros(capacity, dtype=dtype, device=device) for role in INPUTS + OUTPUTS
        }
        self.of["x"].normal_()
        self.of["p"].uniform_(0.05, 0.95)
        self.of["q"].uniform_(0.5, 1.5)

    def operand(self, name: str, shape: Shape) -> Any:
        role, _, form = name.partition("_")
        like, rows = self.of["x"], shape["rows"]
        if role == "order":
            return torch.randperm(shape[form], device=like.device)
        if role == "picks":
            return like.new_empty(rows, dtype=torch.int64)
        if role == "trials":
            return 10**6 if shape["kind"] == "named" else shape["cols"]
        if role == "scalar":
            return like.new_full((), int(form))
        if role == "permutation":
            starts = torch.arange(rows + 1, dtype=torch.int32, device=like.device)
            order = torch.randperm(rows, dtype=torch.int32, device=like.device)
            return torch.sparse_csr_tensor(starts, order, like.new_ones(rows), (rows, rows))
        sizes, strides = layouts(shape)[form]
        if role == "t":  # A program's own temporary would be whole and aligned.
            return self.of[role][: math.prod(sizes)].view(sizes)
        offset = shape["input_offset" if role in INPUTS else "output_offset"]
        if role == "u":
            memory = slice(offset, offset + sizes[0] * strides[0])
            self.of[role][memory] = like[memory]
        return self.of[role].as_strided(sizes, strides, offset)


def lstm(gates: Any, peepholes: Any) -> tuple[Any, Any]:
    i, f, g, o, c = gates.chunk(5, 1)
    kept = torch.addcmul(f, c, peepholes[1]).sigmoid_() * c
    c = torch.addcmul(kept, torch.addcmul(i, c, peepholes[0]).sigmoid_(), g.tanh())
    return c, torch.addcmul(o, c, peepholes[2]).sigmoid_() * c.tanh()


def gradient(function: Way, inputs: list[Any], output_diffs: Any) -> object:
    """Like our derivatives, it starts from the inputs alone."""
    leaves = [tensor.detach().requires_grad_() for tensor in inputs]
    outputs: Any = function(*leaves)
    return torch.autograd.grad(outputs, leaves, output_diffs)


def diff_normalize(u: Any, x: Any, p: Any, t: Any) -> object:
    scale = (torch.linalg.vector_norm(x, dim=1, keepdim=True).square_() / x.shape[1]).rsqrt_()
    pull = torch.mul(x, p, out=t).mean(1, keepdim=True).mul_(scale**3)
    return u.addcmul_(p, scale).addcmul_(x, pull, value=-1)


def dot(p: Any, x: Any, t: Any) -> object:
    if p.is_contiguous() and x.is_contiguous():
        return torch.dot(p.view(-1), x.view(-1)).item()
    return torch.mul(p, x, out=t).sum().item()


def multinomial(y: Any, p: Any, trials: int, scalar_1: Any) -> object:
    picks = torch.multinomial(p, trials, replacement=True)
    return y.zero_().scatter_add_(1, picks, scalar_1.expand(picks.shape))


def beta(y: Any, q: Any, scalar_2: Any) -> object:
    first = torch._standard_gamma(q)
    return torch.div(first, torch._standard_gamma(scalar_2.expand(q.shape)).add_(first), out=y)


def truncated_normal(y: Any) -> object:
    bound = math.erf(2 / math.sqrt(2))
    return y.uniform_(-bound, bound).erfinv_().mul_(math.sqrt(2))


WAYS: dict[str, Way] = {
    "Floor": lambda y, x: torch.clamp_min(x, 0, out=y),
    "Ceiling": lambda y, x: torch.clamp_max(x, 1, out=y),
    "ApplyFloor": lambda u: u.clamp_min_(-1),
    "Heaviside": lambda y, x: torch.gt(x, 0, out=y),
    "Exp": lambda y, x: torch.exp(x, out=y),
    "ExpLimited": lambda y, x: torch.clamp(x, -2, 2, out=y).exp_(),
    "ExpSpecial": lambda y, x: aten.elu.out(x, out=y).add_(1),
    "Log": lambda y, p: torch.log(p, out=y),
    "Pow(2)": lambda y, x: torch.pow(x, 2, out=y),
    "Pow(0.5)": lambda y, p: torch.pow(p, 0.5, out=y),
    "Pow(1.7)": lambda y, p: torch.pow(p, 1.7, out=y),
    "PowAbs(1.5)": lambda y, x: torch.abs(x, out=y).pow_(1.5),
    "ApplyAbs": lambda u: u.abs_(),
    "InvertElements": lambda u: u.reciprocal_(),
    "ReplaceValue": lambda u: u.masked_fill_(u == 1, 2),
    "Sigmoid": lambda y, x: torch.sigmoid(x, out=y),
    "Tanh": lambda y, x: torch.tanh(x, out=y),
    "SoftHinge": lambda y, x: aten.softplus.out(x, out=y),
    "EnsureNonzero": lambda y, x: torch.abs(x, out=y).clamp_min_(0.1).copysign_(x),
    "Add": lambda u: u.add_(0.1),
    "Scale": lambda u: u.mul_(0.999),
    "MulElements": lambda u, q: u.mul_(q),
    "DivElements": lambda u, q: u.div_(q),
    "Max(X)": lambda u, p: torch.maximum(u, p, out=u),
    "Min(X)": lambda u, p: torch.minimum(u, p, out=u),
    "AddMat": lambda u, x: u.add_(x, alpha=0.01),
    "AddMat(kTrans)": lambda u, x_flipped: u.add_(x_flipped.t(), alpha=0.01),
    "AddMatMatElements": lambda u, x, p: u.addcmul_(x, p, value=0.1),
    "SetMatMatDivMat": lambda y, x, p, q: torch.mul(x, p, out=y).div_(q),
    "AddVecToRows": lambda u, q_col: u.add_(q_col, alpha=0.1),
    "AddVecToCols": lambda u, q_column: u.add_(q_column, alpha=0.1),
    "AddVecVec": lambda u, q_column, q_col: u.addcmul_(q_column, q_col, value=0.1),
    "MulRowsVec": lambda u, q_column: u.mul_(q_column),
    "MulColsVec": lambda u, q_col: u.mul_(q_col),
    "DivRowsVec": lambda u, q_column: u.div_(q_column),
    "AddDiagVecMat": lambda u, q_column, x: u.addcmul_(q_column, x, value=0.1),
    "AddMatDiagVec": lambda u, q_col, x: u.addcmul_(x, q_col, value=0.1),
    "AddVec": lambda u_flat, x_flat: u_flat.add_(x_flat, alpha=0.01),
    "CopyFromMat": lambda y, x: y.copy_(x),
    "CopyFromMat(kTrans)": lambda y_flipped, x: y_flipped.copy_(x.t()),
    "Transpose": lambda u_square, t_square: u_square.copy_(t_square.copy_(u_square.t())),
    "CopyRowsFromVec": lambda y, q_col: y.copy_(q_col),
    "CopyColsFromVec": lambda y, q_column: y.copy_(q_column),
    "CopyRows": lambda y, x, order_rows: torch.index_select(x, 0, order_rows, out=y),
    "AddToRows": lambda u, x, order_rows: u.index_add_(0, order_rows, x, alpha=0.1),
    "CopyCols": lambda y, x, order_cols: torch.gather(x, 1, order_cols.expand(x.shape), out=y),
    "AddSmatMat": lambda y, permutation, x: torch.addmm(y, permutation, x, beta=0, out=y),
    "DiffSigmoid": lambda y, p, x: aten.sigmoid_backward.grad_input(x, p, grad_input=y),
    "DiffTanh": lambda y, p, x: aten.tanh_backward.grad_input(x, p, grad_input=y),
    "ParametricRelu": lambda y, x, q_col, p_col: torch.where(x > 0, q_col, p_col, out=y).mul_(x),
    "DiffParametricRelu": lambda y, x, p, q_col, p_col: torch.where(
        x > 0, q_col, p_col, out=y
    ).mul_(p),
    "SoftMaxPerRow": lambda y, x: torch.softmax(x, 1, out=y),
    "LogSoftMaxPerRow": lambda y, x: torch.log_softmax(x, 1, out=y),
    "DiffSoftmaxPerRow": lambda p, x: torch._softmax_backward_data(x, p, 1, p.dtype),
    "DiffLogSoftmaxPerRow": lambda p, x: torch._log_softmax_backward_data(x, p, 1, p.dtype),
    "NormalizePerRow": lambda x: torch.rms_norm(x, x.shape[1:]),
    "DiffNormalizePerRow": diff_normalize,
    "GroupPnorm": lambda y_group, x_grouped: torch.linalg.vector_norm(
        x_grouped, 2, 2, True, out=y_group
    ),
    "GroupMax": lambda y_group, x_grouped: torch.amax(x_grouped, 2, True, out=y_group),
    "DiffGroupPnorm": lambda y_grouped, x_grouped, q_group, p_group: torch.mul(
        x_grouped, p_group / q_group, out=y_grouped
    ),
    "GroupMaxDeriv": lambda y_grouped, x_grouped, q_group: torch.eq(
        x_grouped, q_group, out=y_grouped
    ),
    "MulRowsGroupMat": lambda u_grouped, q_group: u_grouped.mul_(q_group),
    "ComputeLstmNonlinearity": lambda x_gates, p_peepholes: lstm(x_gates, p_peepholes),
    "BackpropLstmNonlinearity": lambda x_gates, p_peepholes, q_pairs: gradient(
        lstm, [x_gates, p_peepholes], q_pairs.chunk(2, 1)
    ),
    "Sum": lambda x: x.sum().item(),
    "Max": lambda x: x.amax().item(),
    "Min": lambda x: x.amin().item(),
    "LargestAbsElem": lambda x: torch.linalg.vector_norm(x, math.inf).item(),
    "FrobeniusNorm": lambda x: torch.linalg.vector_norm(x).item(),
    "LogSumExp": lambda x: x.logsumexp((0, 1)).item(),
    "Variance": lambda x: x.var().item(),
    "TraceMatMat": lambda p, x_flipped, t: dot(p, x_flipped.t(), t),
    "TraceMatMat(kTrans)": dot,
    "VecVec": lambda p_flat, x_flat: torch.dot(p_flat, x_flat).item(),
    "AddRowSumMat": lambda y_col, x: torch.sum(x, 0, out=y_col),
    "AddColSumMat": lambda y_row, x: torch.sum(x, 1, out=y_row),
    "AddDiagMat2": lambda y_row, x: torch.linalg.vector_norm(x, dim=1, out=y_row).square_(),
    "AddDiagMat2(kTrans)": lambda y_col, x: torch.linalg.vector_norm(x, dim=0, out=y_col).square_(),
    "AddDiagMatMat": lambda y_row, p, x_flipped: torch.linalg.vecdot(p, x_flipped.t(), out=y_row),
    "AddDiagMatMat(kNoTrans, kTrans)": lambda y_row, p, x: torch.linalg.vecdot(p, x, out=y_row),
    "AddDiagMatMat(kTrans, kNoTrans)": lambda y_col, p, x: torch.linalg.vecdot(
        p, x, dim=0, out=y_col
    ),
    "AddMatVec": lambda y_row, x, q_col: torch.mv(x, q_col, out=y_row),
    "AddMatVec(kTrans)": lambda y_col, x, q_row: torch.mv(x.t(), q_row, out=y_col),
    "MeanPerRow": lambda y_row, x: torch.mean(x, 1, out=y_row),
    "MeanPerCol": lambda y_col, x: torch.mean(x, 0, out=y_col),
    "VariancePerRow": lambda y_row, x: torch.var(x, 1, correction=0, out=y_row),
    "VariancePerCol": lambda y_col, x: torch.var(x, 0, correction=0, out=y_col),
    "FindRowMaxId": lambda picks, x: torch.argmax(x, 1, out=picks),
    "Set": lambda y: y.fill_(1.5),
    "SetZero": lambda y: y.zero_(),
    "RandUniform": lambda y: y.uniform_(),
    "RandUniform(Philox)": lambda y: y.uniform_(),
    "RandGaussian": lambda y: y.normal_(),
    "RandGaussian(Philox)": lambda y: y.normal_(),
    "AddGaussNoise": lambda u, t: u.add_(t.normal_(), alpha=0.1),
    "BinarizeProbs": lambda y, p: torch.bernoulli(p, out=y),
    "SigmoidBinarize": lambda y, x, q_col, t: y.bernoulli_(torch.add(x, q_col, out=t).sigmoid_()),
    "RandBinomial": lambda p, scalar_100: torch.binomial(scalar_100.expand(p.shape), p),
    "RandPoisson": lambda q: torch.poisson(q),
    "RandGamma": lambda q: torch._standard_gamma(q),
    "RandBeta": beta,
    "RandInteger": lambda y: y.random_(1, 1001),
    "RandExponential": lambda y: y.exponential_(),
    "RandLogNormal": lambda y: y.log_normal_(0, 1),
    "RandTruncatedNormal": truncated_normal,
    "RandDropoutMask": lambda y: y.bernoulli_(0.9).mul_(1 / 0.9),
    "RandCategorical": lambda p, t: torch.div(p, t.exponential_(), out=t).argmax(1),
    "RandMultinomial": multinomial,
    "RandPermutation": lambda y, t: y.copy_(t.uniform_().argsort(1)),
}


def compiled_call(way: Way, operands: dict[str, Any]) -> Callable[[], object]:
    """Temporaries are made inside, so that the compiler need not store them."""

    def call() -> object:
        fresh = {n: torch.empty_like(t) for n, t in operands.items() if n.partition("_")[0] == "t"}
        return way(**(operands | fresh))

    ready = compiled(call, whole=False)
    ready()
    return ready


class HostEvent:
    """Stands in for a CUDA event."""

    def record(self) -> None:
        self.seconds = time.perf_counter()

    def synchronize(self) -> None:
        pass

    def elapsed_time(self, later: "HostEvent") -> float:
        return (later.seconds - self.seconds) * 1e3


def microseconds(call: Callable[[], object], marks: list[Any]) -> float:
    """The method of stopwatch.h."""

    def since(index: int) -> float:
        marks[index + 1].synchronize()
        return float(marks[index].elapsed_time(marks[index + 1])) * 1e3

    marks[0].record()
    start = time.perf_counter()
    call()
    on_host = (time.perf_counter() - start) * 1e6
    marks[1].record()
    first = since(0)
    if first > 1000 and on_host < first / 20:
        return first
    calls, rounds = int(min(max(150 / first, 1), 10)), 1 if first > 20000 else 2
    marks[0].record()
    for mark in marks[1 : rounds + 1]:
        for _ in range(calls):
            call()
        mark.record()
    return min(since(0), since(rounds - 1)) / calls


def say(**facts: object) -> None:
    print(json.dumps(facts), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plan", type=Path)
    parser.add_argument("--skip", type=int, default=0, help="leave out this many calls")
    arguments = parser.parse_args()
    plan = json.loads(arguments.plan.read_text())
    shapes, device = plan["shapes"], plan["device"]
    on_gpu = device == "cuda"
    marks = [torch.cuda.Event(enable_timing=True) if on_gpu else HostEvent() for _ in range(3)]
    buffers = {
        is_double: Buffers(alike, torch.double if is_double else torch.float, device)
        for is_double in (False, True)
        if (alike := [shape for shape in shapes if shape["is_double"] == is_double])
    }
    for call, indexes in list(plan["calls"].items())[arguments.skip :]:
        say(call=call)
        names = list(inspect.signature(WAYS[call]).parameters)
        spent: dict[tuple[str, bool], tuple[float, float]] = defaultdict(lambda: (0, 0))
        for index in indexes:
            shape = shapes[index]
            kind, elements = (shape["kind"], shape["is_double"]), shape["rows"] * shape["cols"]
            total, per_element = spent[kind]
            if kind[0] != "named" and total + per_element * elements > plan["allowance"] * 1e6:
                say(shape=index, skipped=True)
                continue
            try:
                operands = {name: buffers[kind[1]].operand(name, shape) for name in names}
                way = WAYS[call]
                run = compiled_call(way, operands) if plan["compiled"] else partial(way, **operands)
                took = microseconds(run, marks)
            except RuntimeError as refusal:
                say(shape=index, error=str(refusal).partition("\n")[0])
                if on_gpu:
                    torch.cuda.synchronize()  # It raises if the GPU is lost to this process.
                continue
            spent[kind] = total + took, took / elements
            say(shape=index, time=took)


if __name__ == "__main__":
    main()
