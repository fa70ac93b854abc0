"""How the package lives in a process: its import, threads, signals and other libraries."""

import doctest
import inspect
import os
import re
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import cumatrix
from cumatrix import RBM, Generator, evaluate, linear_sum_assignment, minimize, read_table


def test_importing_loads_no_other_library_and_no_driver():
    script = (
        "import sys; from cumatrix import *; print(*sys.modules, open('/proc/self/maps').read())"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "cumatrix._core" in loaded
    assert not {"torch", "cupy", "jax", "scipy", "pandas", "sklearn"} & set(loaded.split())
    assert not re.search(r"libcuda\.so|libcublas|libnvrtc", loaded)


def test_everything_public_has_a_docstring_and_its_examples_hold():
    public = [getattr(cumatrix, name) for name in cumatrix.__all__ if name != "has_cuda"]
    public += [
        member
        for kind in filter(inspect.isclass, public)
        for name, member in inspect.getmembers(kind)
        if name[0] != "_" and not hasattr(Exception, name)
    ]
    assert [thing for thing in public if not inspect.getdoc(thing)] == []
    runner = doctest.DocTestRunner()
    for thing in public:
        names = {name: getattr(cumatrix, name) for name in cumatrix.__all__} | {"np": np}
        runner.run(doctest.DocTestParser().get_doctest(inspect.getdoc(thing), names, "", "", 0))
    assert (runner.failures, runner.tries > 8) == (0, True)


def test_the_stubs_name_what_the_extension_has():
    stubs = Path(cumatrix.__file__).with_name("_core.pyi").read_text()
    core = cumatrix._core
    real = {
        name
        for owner in (core, *filter(inspect.isclass, vars(core).values()))
        for name in vars(owner)
    }
    stubbed = set(re.findall(r"(?m)(?:def |class |^)([A-Za-z]\w*)(?=[(:])", stubs))
    assert stubbed == {name for name in real if name[0] != "_"}


def hard_costs():
    """Costs so near overflow get no warm start."""
    return 1e290 * np.outer(np.arange(4000.0), np.arange(4000.0))


# None of these would end for minutes.
LONG_CALLS = {
    "evaluate": lambda: evaluate("mean(normal(size=2**46))"),
    "two draws": lambda: evaluate("mean(normal(size=2**46) * uniform())"),
    "assignment": lambda: linear_sum_assignment(np.broadcast_to(hard_costs(), (2, 4000, 4000))),
    "swarm": lambda: minimize("sphere", [(-1, 1)] * 5, iterations=10**12),
    "portfolio": lambda: minimize("sum(cos(9 * x))", [(-1, 1)] * 50, evaluations=10**12),
    "callable": lambda: minimize(len, [(-1, 1)] * 50, method="cma", evaluations=10**12),
    "fit": lambda: RBM(n_iter=10**9).fit(np.eye(4)),
    "sample": lambda: RBM(2, n_iter=300).fit(np.tri(3).repeat(2, axis=1)).sample(sweeps=10**9),
    "pipe": lambda: list(read_table("ark:while sleep 0.1; do printf ' '; done |")),
}


@pytest.mark.parametrize("call", LONG_CALLS.values(), ids=LONG_CALLS)
def test_another_thread_runs_during_a_long_call_and_ctrl_c_stops_it(call):
    ctrl_c = threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT))
    ctrl_c.start()
    with pytest.raises(KeyboardInterrupt):
        call()
    ctrl_c.join()
    assert evaluate("sum(x)", x=np.ones(10**6)) == 10**6


def test_the_threads_change_no_result():
    usual, results = cumatrix.get_num_threads(), set()
    for count in (1, 3, usual):
        cumatrix.set_num_threads(count)
        results.add(evaluate("sum(normal(size=10**6))", rand=1))
    assert (len(results), cumatrix.get_num_threads()) == (1, usual)


def test_autograd_is_neither_skipped_nor_misled():
    torch = pytest.importorskip("torch")
    weights, saved = torch.ones(3, requires_grad=True), torch.ones(3)
    with pytest.raises(RuntimeError, match="no gradient"):
        evaluate("2 * w", w=weights)
    loss = (weights * saved).sum()
    Generator(0).random(out=saved)
    with pytest.raises(RuntimeError, match="modified by an inplace"):
        loss.backward()
    with torch.no_grad():
        Generator(0).random(out=weights)
    assert weights.tolist() == saved.tolist()
    assert Generator(0).random(3, torch.float32).tolist() == saved.tolist()


def test_libraries_are_not_mixed():
    torch, jax = pytest.importorskip("torch"), pytest.importorskip("jax")
    with pytest.raises(ValueError, match="cannot mix"):
        evaluate("a + b", a=torch.ones(2), b=jax.numpy.ones(2))
    with pytest.raises(ValueError, match="cannot mix"):
        evaluate("a", a=torch.ones(2), out=np.ones(2))
    with pytest.raises(TypeError, match="cannot be changed"):
        Generator().random(out=jax.numpy.ones(2))
    with pytest.raises(TypeError, match="traced"):
        jax.jit(lambda x: evaluate("x", x=x))(1.0)


def test_jax_gets_32_bits_unless_it_has_64():
    jax = pytest.importorskip("jax")
    cpu = jax.devices("cpu")[0]
    with jax.enable_x64(False):
        reals, counts = Generator(1).random(5, device=cpu), Generator(1).poisson(9, 5, device=cpu)
        assert cumatrix.exact_sum(counts) == Generator(1).poisson(9, 5).sum()
        assert cumatrix.exact_dot(jax.numpy.ones(2, device=cpu), [1e8 + 1, -1e8]) == 1
        with pytest.raises(ValueError, match="jax_enable_x64"):
            evaluate("x + y", x=reals, y=[2**40])
        with pytest.raises(TypeError, match="jax_enable_x64"):
            Generator(1).random(5, "float64", device=cpu)
    assert reals.tolist() == Generator(1).random(5, "float32").tolist()


def run_script(script, folder):
    opening = "import cumatrix as cm, os, threading, time\n"
    command = [sys.executable, "-W", "ignore", "-c", opening + script]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.parametrize(
    "call", ["rng.normal(size=10**5)", "cm.minimize(lambda x: time.sleep(0) or 0, [(0, 1)])"]
)
def test_a_program_may_end_while_a_daemon_thread_is_in_a_call(tmp_path, call):
    script = f"""
rng = cm.Generator()
cm.minimize(sum, [(0, 1)], iterations=1)
threading.Thread(target=lambda: [{call} is None for _ in iter(int, 1)], daemon=True).start()
time.sleep(0.2)
print("ended")"""
    assert run_script(script, tmp_path) == "ended\n"


def test_a_forked_child_draws_while_its_parents_thread_had_the_generator(tmp_path):
    script = """
rng = cm.Generator()
draw = lambda: cm.evaluate("mean(normal(size=2**46))", rand=rng)
threading.Thread(target=draw, daemon=True).start()
time.sleep(0.3)
if os.fork() == 0:
    print(len(rng.random(3)), flush=True)
else:
    os.wait()
os._exit(0)"""
    assert run_script(script, tmp_path) == "3\n"


def test_forked_workers_look_keys_up_side_by_side(tmp_path):
    script = """
import multiprocessing
cm.write_table("ark,scp:a.ark,a.scp", {str(n): [float(n)] * 5000 for n in range(300)})
table = cm.read_table("scp:a.scp")
def find(n):
    return table[str(n)].mean() == n
find(0)
with multiprocessing.get_context("fork").Pool(3) as pool:
    print(sum(pool.map(find, [*range(300)] * 5, 7)))"""
    assert run_script(script, tmp_path) == "1500\n"
