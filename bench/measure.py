"""Runs the benchmark programs, the tools and the peers."""

import json
import os
import re
import statistics
import subprocess
import sys
import timeit
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Times = dict[str, dict[str, float]]  # Microseconds, by work and then by who did it.


class NotMeasured(Exception):
    """Something that a part needs is missing."""


@dataclass(frozen=True)
class Setup:
    bin_dir: Path
    kaldi_times: Path | None
    kaldi_tools: Path | None
    mot15: Path | None
    nist: Path | None
    proteins: Path | None

    def groups(
        self,
        pattern: str,
        program: str = "cumatrix-bench",
        *,
        shuffled: bool = False,
        statistic: str = "median",
    ) -> dict[str, Times]:
        """Returns the times of the matching benchmarks, by the start of their names.

        If their rounds are shuffled together, a drift in the machine's speed meets all alike.
        """
        cases = printed_by(
            self.bin_dir / program,
            f"--benchmark_filter={pattern}",
            f"--benchmark_enable_random_interleaving={shuffled}",
            "--benchmark_format=json",
        )["benchmarks"]
        groups: dict[str, Times] = defaultdict(lambda: defaultdict(dict))
        for case in sorted(cases, key=lambda case: case["family_index"]):
            if case["aggregate_name"] == statistic:
                group, work, who = case["name"].split("/iterations:")[0].rsplit("/", 2)
                groups[group][work][who] = case["real_time"]
        return groups

    def times(self, group: str, program: str = "cumatrix-bench") -> Times:
        return self.groups(f"^{group}/", program)[group]


def output_of(*command: object) -> str:
    result = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    if result.returncode != 0:
        cause = result.stderr.strip().rpartition("\n")[2]
        raise NotMeasured(f"{Path(str(command[0])).name} failed: {cause}")
    return result.stdout


def microseconds_for(*command: object, runs: int) -> float:
    """The median time of the whole process."""
    return 1e6 * statistics.median(
        timeit.repeat(lambda: output_of(*command), repeat=runs, number=1)
    )


def printed_by(*command: object) -> Any:
    return json.loads(output_of(*command))


def run_script(script: str, *arguments: object) -> Any:
    """Returns its JSON. It gets its own process, and with it all of the GPU's memory."""
    return printed_by(sys.executable, Path(__file__).with_name(script), *arguments)


def run_peer(peer: str, script: str, *arguments: object) -> Any:
    """Like run_script, but a peer that fails only leaves its column blank."""
    try:
        return run_script(script, *arguments)
    except NotMeasured as cause:
        print(f"{peer} was not measured: {cause}", file=sys.stderr)
        return {}


def add_peer(works: Times, peer: str, script: str) -> None:
    for work, microseconds in run_peer(peer, script, peer).items():
        works[work][peer] = microseconds


def find_gpu(bin_dir: Path) -> str:
    result = subprocess.run([bin_dir / "cuda-gpu-available"], capture_output=True, text=True)
    found = re.search(r"Using GPU \d+ \(([^,)]*)", result.stderr)
    if not found or result.returncode != 0:
        raise NotMeasured("no GPU is usable")
    return found.group(1)


def find_cpu() -> str:
    found = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{found.group(1) if found else 'a CPU'} ({len(os.sched_getaffinity(0))} cores)"
