"""Times the random fills, the memory limits and each peer in one run, and prints Markdown."""

import argparse
import statistics
import subprocess
import time
from pathlib import Path

from peers import PEERS
from report import Times, find_cpu, find_gpu, number, print_table, run_compiled, run_peer

ENGINES = ("tausworthe", "philox")
CPU_PEERS = ("std", "std native")
GPU_PEERS = ("cuRAND", *PEERS)


def add_python_peers(fills: Times) -> None:
    for peer in PEERS:
        for work, microseconds in run_peer(peer, "peers.py", peer).items():
            fills[work][peer] = microseconds


def time_tool_start(bin_dir: Path) -> float:
    command = [str(bin_dir / "rand-matrix"), "--use-gpu=no", "--rows=1", "--cols=1", "-"]
    seconds = []
    for _ in range(51):
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def ratios(times: dict[str, float], other: float | None, style: str) -> str:
    return " / ".join(format(other / times[engine], style) for engine in ENGINES) if other else ""


def print_gpu_tables(gpu: str, fills: Times) -> None:
    columns = [*ENGINES, "limit", *GPU_PEERS]
    print_table(
        f"Microseconds per fill on {gpu}:",
        ["work", *columns],
        [[work, *(number(times.get(who)) for who in columns)] for work, times in fills.items()],
    )
    rows = []
    for work, times in fills.items():
        best_peer = min((times[peer] for peer in GPU_PEERS if peer in times), default=None)
        rows.append(
            [
                work,
                ratios(times, times["limit"], ".0%"),
                ratios(times, times.get("cuRAND"), ".2f"),
                ratios(times, best_peer, ".2f"),
            ]
        )
    print_table(
        "Speed ratios, as Tausworthe / Philox:",
        ["work", "of the limit", "times cuRAND", "times the best peer"],
        rows,
    )


def print_cpu_table(fills: Times) -> None:
    columns = [*ENGINES, *CPU_PEERS]
    print_table(
        f"Microseconds per fill on one core of {find_cpu()}:",
        ["work", *columns, *(f"times {peer}" for peer in CPU_PEERS)],
        [
            [
                work,
                *(number(times[who]) for who in columns),
                *(ratios(times, times[peer], ".1f") for peer in CPU_PEERS),
            ]
            for work, times in fills.items()
        ],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bin_dir", type=Path, help="the folder with cumatrix-bench and the tools")
    bin_dir = parser.parse_args().bin_dir.resolve()

    if gpu := find_gpu(bin_dir):
        groups = run_compiled(bin_dir / "cumatrix-bench", "^gpu/")
        add_python_peers(groups["gpu"])
        print_gpu_tables(gpu, groups["gpu"])
    else:
        print("No GPU is usable, so only the CPU is measured.")
    fills = run_compiled(bin_dir / "cumatrix-bench", "^cpu/")["cpu"]
    for work, times in run_compiled(bin_dir / "cumatrix-bench-native", "^cpu/")["cpu"].items():
        fills[work].update(times)
    print_cpu_table(fills)
    print(f"\nA tool that needs no GPU starts and ends in {time_tool_start(bin_dir) * 1e3:.1f} ms.")


if __name__ == "__main__":
    main()
