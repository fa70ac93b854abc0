"""Times SciPy or lap on a work of assignment-bench.cc, and prints {peer: microseconds}."""

import io
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import optimize, sparse
from scipy.spatial.distance import cdist


def uniform(bin_dir: str, rows: int, cols: int) -> Any:
    command = [f"{bin_dir}/rand-matrix", "--use-gpu=no", "--seed=1", "--output-format=npy"]
    command += [f"--rows={rows}", f"--cols={cols}", "-"]
    written = subprocess.run(command, check=True, capture_output=True).stdout
    return np.load(io.BytesIO(written)).astype(np.float64)


def dense_costs(bin_dir: str, kind: str, side: int) -> Any:
    if kind == "uniform":
        return uniform(bin_dir, side, side)
    if kind == "i * j":
        return np.outer(np.arange(1.0, side + 1), np.arange(1.0, side + 1))
    rows, cols = np.split(uniform(bin_dir, 2 * side, 10), 2)
    return cdist(rows[:, :2], cols[:, :2]) if kind == "geometric" else rows @ cols.T


def sparse_costs(bin_dir: str, per_row: int, side: int) -> Any:
    places, costs = np.hsplit(uniform(bin_dir, side, 2 * per_row), 2)
    cols = (places * side).astype(np.int32) % side
    cols[:, 0] = np.arange(side)
    rows = np.arange(side, dtype=np.int32).repeat(per_row)
    return sparse.coo_array((1 + costs.ravel(), (rows, cols.ravel())), (side, side)).tocsr()


def prepared(bin_dir: str, peer: str, work: str) -> Callable[[], object]:
    if " x " in work:
        count, side = map(int, work.split(" x "))
        matrices = uniform(bin_dir, count * side, side).reshape(count, side, side)
        return lambda: [optimize.linear_sum_assignment(costs) for costs in matrices]
    kind, side = work.split(", ")[0], int(work.split(", ")[1])
    is_sparse = kind.endswith(" a row")
    if is_sparse:
        costs = sparse_costs(bin_dir, int(kind.split()[0]), side)
    else:
        costs = dense_costs(bin_dir, kind, side)
    if peer == "SciPy":
        if is_sparse:
            return lambda: sparse.csgraph.min_weight_full_bipartite_matching(costs)
        return lambda: optimize.linear_sum_assignment(costs)
    import lap

    if is_sparse:
        return lambda: lap.lapmod(side, costs.data, costs.indptr, costs.indices)
    return lambda: lap.lapjv(costs)


def main() -> None:
    bin_dir, peer, work = sys.argv[1:]
    solve = prepared(bin_dir, peer, work)
    times: list[float] = []
    while len(times) < 3 and sum(times) < 2:
        start = time.thread_time()
        solve()
        times.append(time.thread_time() - start)
    print(json.dumps({peer: 1e6 * statistics.median(times)}))


if __name__ == "__main__":
    main()
