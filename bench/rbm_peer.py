"""Times one peer's RBM on the work of rbm-bench.cc, and prints {work: microseconds} as JSON.

The arguments are the peer, and for torch.compile the sizes of its sweeps.
"""

import functools
import itertools
import json
import re
import sys
from collections.abc import Callable, Iterator
from typing import Any

from peers import Timing, compiled, fastest_of, median_microseconds

PIXELS, BATCH = 784, 100
RATE, MOMENTUM, DECAY = 0.01, 0.5, 0.0001


def as_graph(work: str, step: Callable[[], object], calls: int) -> Timing:
    import torch

    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        for _ in range(3):
            step()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    return work, median_microseconds(graph.replay, torch.cuda.synchronize, calls)


def draw_bits(inputs: Any) -> Any:
    import torch

    return (torch.rand_like(inputs) < torch.sigmoid(inputs)).half()


def aligned(units: int) -> int:
    """With any other number of units, the products lose their fastest kernels."""
    return -(-units // 8) * 8


def time_categorical_sweeps(work: str) -> Iterator[Timing]:
    """Each way that we know to write it, in half precision and with no biases."""
    import torch

    sites, states, hidden, chains = map(int, re.findall(r"\d+", work))
    padded = aligned(sites)
    weights = (0.01 * torch.randn(states * padded, aligned(hidden), device="cuda")).half()
    every_state = torch.arange(states, device="cuda").view(1, states, 1)

    def by_gumbel(logits: Any) -> Any:
        return (logits - torch.log(-torch.log(torch.rand_like(logits)))).argmax(1)

    def by_cumsum(logits: Any) -> Any:
        uniform = torch.rand(chains, 1, padded, device="cuda")
        return (logits.softmax(1).cumsum(1)[:, :-1] <= uniform).sum(1)

    def unrolled(logits: Any) -> Any:
        rows = logits.unbind(1)
        largest = functools.reduce(torch.maximum, rows)
        sums = list(itertools.accumulate(torch.exp(row - largest) for row in rows))
        place = torch.rand_like(largest) * sums[-1]
        return sum((total <= place).to(torch.uint8) for total in sums[:-1])

    def sweep(visible: Any, pick: Callable[[Any], Any]) -> Any:
        logits = (draw_bits(visible @ weights) @ weights.T).float().view(chains, states, padded)
        return (pick(logits).unsqueeze(1) == every_state).half().view(chains, -1)

    start = sweep(torch.zeros(chains, states * padded, device="cuda").half(), by_gumbel)
    for pick in (by_gumbel, by_cumsum, unrolled):
        yield as_graph(work, functools.partial(compiled(sweep), start, pick), 20)


def time_sweeps(work: str) -> Iterator[Timing]:
    """In half precision, and with no biases."""
    import torch

    if "sites" in work:
        yield from time_categorical_sweeps(work)
        return
    visible, hidden, chains = map(int, work.split(" x "))
    visible, hidden = aligned(visible), aligned(hidden)
    states = torch.full((chains, visible), 0.3, device="cuda").bernoulli().half()
    weights = (0.01 * torch.randn(visible, hidden, device="cuda")).half()

    sweep = compiled(lambda v, w: draw_bits(draw_bits(v @ w) @ w.T))
    yield as_graph(work, lambda: sweep(states, weights), 20)


def time_pytorch(tf32: bool) -> Iterator[Timing]:
    import torch

    torch.backends.cuda.matmul.allow_tf32 = tf32

    def problem(rows: int, hidden: int) -> list[Any]:
        return [
            torch.full((rows, PIXELS), 0.3, device="cuda").bernoulli(),
            0.01 * torch.randn(hidden, PIXELS, device="cuda"),
            torch.full((PIXELS,), -0.85, device="cuda"),
            torch.zeros(hidden, device="cuda"),
        ]

    def means(states: Any, weights: Any, bias: Any) -> Any:
        return torch.addmm(bias, states, weights).sigmoid_()

    v0, w, a, b = problem(BATCH, 500)
    parameters = [w, a, b]
    velocities = dw, da, db = [torch.zeros_like(x) for x in parameters]

    def cd_step() -> None:
        h0 = means(v0, w.T, b)
        v1 = torch.bernoulli(means(torch.bernoulli(h0), w, a))
        h1 = means(v1, w.T, b)
        dw.addmm_(h0.T, v0, beta=MOMENTUM, alpha=RATE / BATCH)
        dw.addmm_(h1.T, v1, alpha=-RATE / BATCH).add_(w, alpha=-RATE * DECAY)
        da.mul_(MOMENTUM).add_((v0 - v1).sum(0), alpha=RATE / BATCH)
        db.mul_(MOMENTUM).add_((h0 - h1).sum(0), alpha=RATE / BATCH)
        torch._foreach_add_(parameters, velocities)

    yield as_graph("CD-1 step", cd_step, 200)
    yield as_graph("CD-1 step", compiled(cd_step), 200)


def time_scikit_learn() -> Iterator[Timing]:
    import numpy as np
    from sklearn.neural_network import BernoulliRBM

    data = (np.random.default_rng(1).random((10000, PIXELS)) < 0.3).astype(np.float32)

    def time_of(epochs: int) -> float:
        model = BernoulliRBM(500, learning_rate=RATE, batch_size=BATCH, n_iter=epochs)
        return median_microseconds(lambda: model.fit(data), lambda: None, 1)

    # The difference leaves out checking the data and making the weights.
    yield "PCD epoch", time_of(1) - time_of(0)


PEERS: dict[str, Callable[[], Iterator[Timing]]] = {
    "PyTorch": lambda: time_pytorch(tf32=False),
    "PyTorch TF32": lambda: time_pytorch(tf32=True),
    "torch.compile": lambda: itertools.chain.from_iterable(map(time_sweeps, sys.argv[2:])),
    "scikit-learn": time_scikit_learn,
}

if __name__ == "__main__":
    print(json.dumps(fastest_of(PEERS[sys.argv[1]]())))
