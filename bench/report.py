"""What the benchmark scripts share: running the programs, and printing tables."""

import argparse
import json
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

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


def run_peer(peer: str, script: str, *arguments: str) -> Any:
    """Returns a script's JSON. It gets its own process, and with it all of the GPU's memory."""
    command = [sys.executable, str(Path(__file__).with_name(script)), *arguments]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode == 0:
        return json.loads(result.stdout)
    cause = result.stderr.strip().rpartition("\n")[2]
    print(f"{peer} was not measured: {cause}", file=sys.stderr)
    return {}


def find_gpu(bin_dir: Path) -> str | None:
    result = subprocess.run([bin_dir / "cuda-gpu-available"], capture_output=True, text=True)
    found = re.search(r"Using GPU \d+ \((.*)\)", result.stderr)
    return found.group(1) if found and result.returncode == 0 else None


def find_cpu() -> str:
    found = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return found.group(1) if found else "this CPU"


def number(microseconds: float | None) -> str:
    if microseconds is None:
        return ""
    return f"{microseconds:,.{1 if microseconds < 100 else 0}f}"


def print_table(title: str, header: list[str], rows: list[list[str]]) -> None:
    print(f"\n{title}\n")
    for cells in [header, ["---"] + ["---:"] * (len(header) - 1), *rows]:
        print("| " + " | ".join(cells) + " |")


def run_on_devices(
    description: str, on_gpu: Callable[[Path, str], None], on_cpu: Callable[[Path], None]
) -> None:
    """The main of a script with one table for each device."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("bin_dir", type=Path, help="the folder with cumatrix-bench and the tools")
    parser.add_argument("--only", choices=("gpu", "cpu"), help="leave the other device out")
    arguments = parser.parse_args()
    bin_dir = arguments.bin_dir.resolve()

    if arguments.only != "cpu":
        if gpu := find_gpu(bin_dir):
            on_gpu(bin_dir, gpu)
        else:
            print("No GPU is usable, so it is not measured.")
    if arguments.only != "gpu":
        on_cpu(bin_dir)
