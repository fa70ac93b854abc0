"""Times cumatrix, the memory limits and each peer in one run, and prints Markdown tables."""

import argparse
import json
import re
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

from peers import PEERS

ENGINES = ("tausworthe", "philox")
CPU_PEERS = ("std", "std native")
GPU_PEERS = ("cuRAND", *PEERS)

Times = dict[str, dict[str, float]]  # Microseconds, by work and then by who did it.


def run_compiled(program: Path, pattern: str) -> dict[str, Times]:
    """Returns the times of the matching benchmarks, by the start of their names."""
    command = [str(program), f"--benchmark_filter={pattern}", "--benchmark_format=json"]
    report = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    groups: dict[str, Times] = defaultdict(lambda: defaultdict(dict))
    for case in report["benchmarks"]:
        if case["aggregate_name"] == "median":
            group, work, who = case["name"].split("/iterations:")[0].rsplit("/", 2)
            groups[group][work][who] = case["real_time"]
    return groups


def add_python_peers(fills: Times) -> None:
    """Each peer gets its own process, and with it all of the GPU's memory."""
    for peer in PEERS:
        script = str(Path(__file__).with_name("peers.py"))
        result = subprocess.run([sys.executable, script, peer], capture_output=True, text=True)
        if result.returncode != 0:
            cause = result.stderr.strip().rpartition("\n")[2]
            print(f"{peer} was not measured: {cause}", file=sys.stderr)
            continue
        for work, microseconds in json.loads(result.stdout).items():
            fills[work][peer] = microseconds


def find_gpu(bin_dir: Path) -> str | None:
    result = subprocess.run([bin_dir / "cuda-gpu-available"], capture_output=True, text=True)
    found = re.search(r"Using GPU \d+ \((.*)\)", result.stderr)
    return found.group(1) if found and result.returncode == 0 else None


def find_cpu() -> str:
    found = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return found.group(1) if found else "this CPU"


def time_tool_start(bin_dir: Path) -> float:
    command = [str(bin_dir / "rand-matrix"), "--use-gpu=no", "--rows=1", "--cols=1", "-"]
    seconds = []
    for _ in range(51):
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def number(microseconds: float | None) -> str:
    if microseconds is None:
        return ""
    return f"{microseconds:,.{1 if microseconds < 100 else 0}f}"


def ratios(times: dict[str, float], other: float | None, style: str) -> str:
    return " / ".join(format(other / times[engine], style) for engine in ENGINES) if other else ""


def print_table(title: str, header: list[str], rows: list[list[str]]) -> None:
    print(f"\n{title}\n")
    for cells in [header, ["---"] + ["---:"] * (len(header) - 1), *rows]:
        print("| " + " | ".join(cells) + " |")


def print_gpu_tables(gpu: str, fills: Times, operations: Times) -> None:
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
    per_matrix = fills["binarize float"]["limit"] / 2
    print_table(
        f"Other operations on {gpu}:",
        ["call", "microseconds", "of the copy rate"],
        [
            [call, number(took), format(int(matrices) * per_matrix / took, ".0%")]
            for call, times in operations.items()
            for matrices, took in times.items()
        ],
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
        print_gpu_tables(gpu, groups["gpu"], groups["gpu/operation"])
    else:
        print("No GPU is usable, so only the CPU is measured.")
    fills = run_compiled(bin_dir / "cumatrix-bench", "^cpu/")["cpu"]
    for work, times in run_compiled(bin_dir / "cumatrix-bench-native", "^cpu/")["cpu"].items():
        fills[work].update(times)
    print_cpu_table(fills)
    print(f"\nA tool that needs no GPU starts and ends in {time_tool_start(bin_dir) * 1e3:.1f} ms.")


if __name__ == "__main__":
    main()
