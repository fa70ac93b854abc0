"""Streams and graphs on a GPU."""

import gc

import numpy as np
import pytest
from conftest import kind_named
from numpy.testing import assert_array_equal

from cumatrix import Generator, evaluate

ENGINES = pytest.mark.parametrize("engine", ["tausworthe", "philox"])
LONG_WAIT = 10**9  # In cycles of the GPU.


def step(rng, x, counts):
    rng.normal(out=x)
    rng.poisson(4, out=counts)
    evaluate("x * c + uniform()", x=x, c=counts, rand=rng, out=x)


@ENGINES
def test_each_replay_of_a_graph_draws_what_a_direct_call_would(cuda_torch, engine):
    torch, rng, on_host = cuda_torch, Generator(1, engine), Generator(1, engine)
    x, counts = torch.empty(33, 65, device="cuda"), torch.empty(33, 65, device="cuda")
    expected = np.empty((2, 33, 65), "float32")
    graph = torch.cuda.CUDAGraph()
    # Once JAX has used a GPU, a thread of its own polls it, which would end a global capture.
    with torch.cuda.graph(graph, capture_error_mode="thread_local"):
        step(rng, x, counts)
        new = rng.integers(100, size=9, device="cuda")
    for replay in range(4):
        if replay == 2:
            # The graph outlives the generator, and other generators take memory.
            del rng
            gc.collect()
            Generator(9).random(10**6, device="cuda")
        graph.replay()
        step(on_host, *expected)
        assert_array_equal(x.cpu(), expected[0])
        assert new.tolist() == on_host.integers(100, size=9).tolist()


@ENGINES
def test_work_on_a_side_stream_keeps_its_order_and_does_not_wait(cuda_torch, engine):
    torch, rng, on_host = cuda_torch, Generator(2, engine), Generator(2, engine)
    x, counts = torch.empty(500, 500, device="cuda"), torch.empty(500, 500, device="cuda")
    expected, side = np.empty((2, 500, 500), "float32"), torch.cuda.Stream()
    for is_warm in (False, True):
        with torch.cuda.stream(side):
            torch.cuda._sleep(LONG_WAIT if is_warm else 1)
            x.fill_(7)
            step(rng, x, counts)
            doubled = evaluate("2 * x", x=x).clone()
            assert not (is_warm and side.query())
        side.synchronize()
        step(on_host, *expected)
        assert_array_equal(doubled.cpu(), 2 * expected[0])
        del doubled


def test_cupys_current_stream_is_used():
    kind_named("cupy-gpu")
    import cupy

    x = cupy.zeros(1 << 26, "float32")
    evaluate("x + 1", x=x)
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as side:
        for _ in range(100):
            x += 1
        after = evaluate("x + 1", x=x)
        assert (float(after.min()), float(after.max())) == (101, 101)
        side.synchronize()


def test_an_array_that_jax_is_still_computing_is_awaited():
    kind = kind_named("jax-gpu")
    x = kind.put(np.zeros(1 << 26, "float32"))
    evaluate("x + 1", x=x)
    for _ in range(100):
        x = x + 1
    after = evaluate("x + 1", x=x)
    assert (float(after.min()), float(after.max())) == (101, 101)


def test_pytorchs_generator_and_device_are_left_alone(cuda_torch):
    torch = cuda_torch
    before = (torch.get_rng_state(), torch.cuda.get_rng_state(), torch.cuda.current_device())
    drawn = Generator().normal(size=1000, device="cuda", dtype=torch.bfloat16)
    assert (drawn.is_cuda, drawn.dtype) == (True, torch.bfloat16)
    assert torch.equal(before[0], torch.get_rng_state())
    assert torch.equal(before[1], torch.cuda.get_rng_state())
    assert before[2] == torch.cuda.current_device()
    with pytest.raises(ValueError, match="cannot mix"):
        evaluate("x", x=drawn, out=torch.empty(1000))
