"""Each test is a program for three ranks, which mpirun runs by the name of its function."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import cumatrix


def sums_are_exact(comm):
    values = np.array([1e100, 1, -1e100, 3, 0.25])
    own = values[comm.rank :: comm.size]
    assert cumatrix.exact_sum(own, comm=comm) == 4.25
    assert cumatrix.exact_dot(own, np.full_like(own, 2), comm=comm) == 8.5
    pair = comm.Split(comm.rank // 2)
    assert cumatrix.exact_sum([1], comm=pair) == pair.size
    pair.Free()
    tool = ["vector-dot", "--use-gpu=no", "--json", "--random=9"]
    assert b'"ranks": 1' in subprocess.run(tool, capture_output=True, timeout=60).stdout


def searches_share_the_points(comm):
    points = []

    def model(x):
        points.append(x)
        return abs(x[0] - 1) + x[1] ** 2

    limit = {"type": "ineq", "fun": lambda x: x[1] - 1}
    found = cumatrix.minimize(model, [(-5, 5)] * 2, constraints=limit, evaluations=300, comm=comm)
    assert 0 < len(points) < 200
    assert comm.allreduce(len(points)) == found.nfev
    alone = cumatrix.minimize(
        model, [(-5, 5)] * 2, constraints=limit, evaluations=300, seed=found.seed
    )
    assert (found.fun, *found.x) == (alone.fun, *alone.x)

    def watched(**more):
        seen = []
        options = {"swarms": 6, "iterations": 30, "seed": 1, "callback": seen.append}
        cumatrix.minimize("rastrigin", [(-5, 5)] * 4, **options, **more)
        return {so_far.nit: (so_far.fun, *so_far.x) for so_far in seen}

    together = watched(comm=comm)
    assert len(together) > 1
    assert together.items() <= watched().items()


def rbms_are_those_of_one_process(comm):
    rows = np.repeat([[0, 0, 1, 1], [1, 1, 1, 0]], 50, axis=0)
    together = cumatrix.RBM(n_components=8, n_iter=300).fit(rows, comm=comm)
    alone = cumatrix.RBM(n_components=8, n_iter=300, random_state=together.seed_).fit(rows)
    np.testing.assert_array_equal(together.components_, alone.components_)
    own = rows[comm.rank :: comm.size]
    np.testing.assert_array_equal(together.score_samples(own, comm=comm), alone.score_samples(own))


def one_failure_ends_every_call(comm):
    def model(x):
        return x[0] if comm.rank != 1 else {}["absent"]

    with pytest.raises(KeyError if comm.rank == 1 else cumatrix.RankError, match="absent"):
        cumatrix.minimize(model, [(0, 1)], comm=comm)
    told = "dtype" if comm.rank == 2 else r"^on rank 2 of 3: TypeError\(.the dtype"
    with pytest.raises(TypeError if comm.rank == 2 else cumatrix.RankError, match=told):
        cumatrix.exact_sum([1], dtype="int8" if comm.rank == 2 else "float64", comm=comm)
    with pytest.raises(TypeError, match="mpi4py"):
        cumatrix.exact_sum([1], comm=3)
    assert cumatrix.exact_sum([1], comm=comm) == comm.size


@pytest.mark.parametrize(
    "program",
    [
        sums_are_exact,
        searches_share_the_points,
        rbms_are_those_of_one_process,
        one_failure_ends_every_call,
    ],
)
def test_on_three_ranks(program):
    if subprocess.run([sys.executable, "-c", "import mpi4py"], capture_output=True).returncode:
        pytest.skip("mpi4py is not installed")
    launcher = Path(__file__).parent.parent / "mpi" / "run"
    command = [launcher, "-n", "3", sys.executable, "-m", "mpi4py", __file__, program.__name__]
    done = subprocess.run(command, input="", capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


if __name__ == "__main__":
    from mpi4py import MPI

    globals()[sys.argv[1]](MPI.COMM_WORLD)
