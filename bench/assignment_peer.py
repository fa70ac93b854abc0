"""Times SciPy on the matrices of assignment-bench.cc, and prints {"SciPy": microseconds}."""

import io
import json
import statistics
import subprocess
import sys
import time

import numpy as np
from scipy.optimize import linear_sum_assignment


def main() -> None:
    bin_dir, count, side = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    command = [f"{bin_dir}/rand-matrix", "--use-gpu=no", "--seed=1", "--output-format=npy"]
    command += [f"--rows={count * side}", f"--cols={side}", "-"]
    written = subprocess.run(command, check=True, capture_output=True).stdout
    matrices = np.load(io.BytesIO(written)).astype(np.float64).reshape(count, side, side)
    times = []
    for _ in range(3):
        start = time.perf_counter()
        for costs in matrices:
            linear_sum_assignment(costs)
        times.append(time.perf_counter() - start)
    print(json.dumps({"SciPy": 1e6 * statistics.median(times)}))


if __name__ == "__main__":
    main()
