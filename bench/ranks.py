"""The tools over MPI ranks: on the cores of one machine, and a model of many GPUs."""

import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from measure import NotMeasured, Setup, output_of
from report import Part, Target, Unit, table, worst

Works = dict[str, list[str]]  # Commands, by name.

RANKS = 8
FRAMES, POINTS = 98, 160
# What the model assumes of a network: seconds for a message, and bytes a second for each GPU.
LATENCY, BANDWIDTH = 5e-6, 25e9
GPU_READS = 2.5e12  # Bytes a second.
TRAFFIC = re.compile(
    r"at (?P<exchanges>\d+) exchanges, took (?P<passed>\d+) bytes from single ranks and "
    r"(?P<gathered>\d+) from all .* at most (?P<kib>\d+) KiB"
)
SLOW_PROGRAM = """import sys
for line in sys.stdin:
    x = [float(word) for word in line.split()]
    print(sum((x[i % len(x)] - i % 3) ** 2 for i in range(100000)), flush=True)
"""


@dataclass(frozen=True)
class Run:
    seconds: float
    output: bytes
    most: dict[str, int]  # Of TRAFFIC's figures, over the ranks.


class Folder:
    """Where the inputs are made, and the tools run."""

    def __init__(self, setup: Setup, path: str, use_gpu: str) -> None:
        if not shutil.which("mpirun"):
            raise NotMeasured("there is no mpirun")
        self.setup, self.path, self.use_gpu = setup, Path(path), use_gpu

    def run(self, ranks: int, words: list[str]) -> Run:
        launcher = ["mpirun", "-n", str(ranks)] if ranks > 1 else []
        tool = [str(self.setup.bin_dir / words[0]), "--verbose=1", f"--use-gpu={self.use_gpu}"]
        one_thread = {"CUMATRIX_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        start = time.perf_counter()
        done = subprocess.run(
            launcher + tool + words[1:],
            cwd=self.path,
            env=os.environ | one_thread,
            input=b"",
            capture_output=True,
        )
        seconds, log = time.perf_counter() - start, done.stderr.decode(errors="replace")
        if done.returncode != 0:
            raise NotMeasured(f"{words[0]} failed: {log[-500:]}")
        found = [match.groupdict() for match in TRAFFIC.finditer(log)]
        most = {name: max((int(f[name]) for f in found), default=0) for name in TRAFFIC.groupindex}
        model = (self.path / words[-1]).read_bytes() if words[0] == "rbm-train" else b""
        return Run(seconds, done.stdout + model, most)

    def costs(self, frames: int, points: int) -> list[str]:
        names = [f"pairs-{frames}.npy", f"triplets-{frames}.npy"]
        for name, rows in zip(
            names, ((frames - 1) * points, (frames - 2) * points**2), strict=True
        ):
            if not (self.path / name).exists():
                sizes = f"--rows={rows}", f"--cols={points}", f"--seed={rows}"
                output_of(self.setup.bin_dir / "rand-matrix", *sizes, self.path / name)
        return names

    def bits(self, rows: int) -> str:
        """Rows of 784 correlated bits."""
        import numpy as np

        random = np.random.default_rng(1)
        causes = random.normal(size=(rows, 30)) @ random.normal(size=(30, 784))
        values = causes + 3 * random.normal(size=causes.shape) > 5
        np.save(self.path / f"bits-{rows}.npy", values.astype(np.uint8))
        return f"bits-{rows}.npy"


def searching(*options: str) -> list[str]:
    return ["pso-minimize", "--seed=1", *options]


def training(data: str, batch: int, epochs: int, model: str, *more: str) -> list[str]:
    sizes = "--hidden=500", f"--batch-size={batch}", f"--epochs={epochs}"
    return ["rbm-train", "--seed=1", "--require-gain=false", *sizes, *more, data, model]


def annealing(runs: int, temperatures: int, model: str, data: str) -> list[str]:
    sizes = f"--runs={runs}", f"--temperatures={temperatures}"
    return ["rbm-loglike", "--seed=1", "--json", *sizes, model, data]


def solvers_on_cores(folder: Folder) -> Works:
    (folder.path / "slow.py").write_text(SLOW_PROGRAM)
    command = f"--command={sys.executable} slow.py", "--dim=10", "--lower=-5", "--upper=5"
    rastrigin = "--function=rastrigin", "--dim=100"
    return {
        f"`assign-multiframe`, {FRAMES} frames of {POINTS} points": [
            "assign-multiframe",
            *folder.costs(FRAMES, POINTS),
        ],
        "`pso-minimize`, a slow program, 64 points at a time": searching(
            *command, "--method=cma", "--population=64", "--evaluations=2560"
        ),
        "`pso-minimize`, 32 swarms of 400 particles": searching(
            *rastrigin, "--swarms=32", "--particles=400", "--iterations=600"
        ),
        "`pso-minimize`, 1,024 runs of CMA-ES": searching(
            *rastrigin, "--method=cma", "--runs=1024", "--iterations=300"
        ),
    }


def training_on_cores(folder: Folder) -> Works:
    command = training(folder.bits(35000), 8192, 200, "large.rbm")
    return {"`rbm-train`, 784 x 500 units, 800 batches of 8,192": command}


def annealing_on_cores(folder: Folder) -> Works:
    data = folder.bits(35000)
    return {
        "`rbm-train`, 1,660 batches of 100": training(data, 100, 5, "small.rbm"),
        "`rbm-loglike`, that model, 1,600 runs": annealing(1600, 1200, "small.rbm", data),
    }


def measure_cores(works_in: Callable[[Folder], Works], setup: Setup) -> dict[str, Any]:
    if len(os.sched_getaffinity(0)) < RANKS:
        raise NotMeasured(f"it needs {RANKS} cores")
    results = {}
    with tempfile.TemporaryDirectory() as path:
        folder = Folder(setup, path, "no")
        for name, words in works_in(folder).items():
            alone, shared = folder.run(1, words), folder.run(RANKS, words)
            if alone.output != shared.output:
                sys.exit(f"The ranks give another output: {name}")
            results[name] = {"alone": alone.seconds, "shared": shared.seconds, **shared.most}
            print(name, results[name], file=sys.stderr)
    return results


def tables_of_cores(works: dict[str, Any]) -> Iterator[str]:
    rows = (
        [
            name,
            f"{work['alone']:.1f}",
            f"{work['shared']:.1f}",
            f"{work['alone'] / work['shared']:.1f}x",
            f"{(work['passed'] + work['gathered']) / 1e6:,.1f}",
            f"{work['kib'] * 1024 / 1e6:,.0f}",
        ]
        for name, work in works.items()
    )
    header = ["work", "1 rank, s", f"{RANKS} ranks, s", "gain", "MB received", "MB held"]
    yield table("On DEVICE:", header, rows)


def targets_of_cores(works: dict[str, Any]) -> Iterator[Target]:
    for tool in ("`assign-multiframe`", "`pso-minimize`", "`rbm-train`", "`rbm-loglike`"):
        gains = {
            name.partition(", ")[2]: work["alone"] / work["shared"]
            for name, work in works.items()
            if name.startswith(tool) and not name.endswith("batches of 100")
        }
        yield from worst(f"{tool} on {RANKS} ranks, over one", Unit.TIMES, 6, gains)
    share = (FRAMES - 2) * POINTS**3 * 4 / RANKS
    for name, work in works.items():
        if name.startswith("`assign-multiframe`"):
            held = work["kib"] * 1024 / share
            yield Target("a rank's memory, over its share of the triplets", Unit.COST, 1.3, held)


@dataclass(frozen=True)
class Growing:
    """A problem that grows with the ranks. command(ranks, steps) runs that many steps of it."""

    command: Callable[[int, int], list[str]]
    timed_steps: int
    counted_steps: int
    turns: float = 0  # How often in a step the ranks read `bytes_held`, one after another.
    bytes_held: float = 0
    gathers_grow: bool = True  # Or else what is gathered has one size, as a gradient does.


def works_on_gpus(folder: Folder) -> dict[str, Growing]:
    data = {ranks: folder.bits(8192 * ranks) for ranks in (1, 3)}
    folder.run(1, training(data[1], 8192, 40, "model.rbm"))
    plain = "--held-out-share=0", "--checkpoint="
    return {
        "`assign-multiframe`, 6 frames of 400 points, a pass": Growing(
            lambda ranks, steps: [
                "assign-multiframe",
                f"--max-passes={steps}",
                *folder.costs(6 * ranks + 2, 400),
            ],
            100,
            40,
            turns=1 / 20,
            bytes_held=6 * 400**3 * 4,
        ),
        "`pso-minimize`, 100 swarms of 1,000 in 100 dimensions, an iteration": Growing(
            lambda ranks, steps: searching(
                "--function=rastrigin",
                "--dim=100",
                "--particles=1000",
                f"--swarms={100 * ranks}",
                f"--iterations={steps}",
            ),
            8000,
            1000,
        ),
        "`rbm-train`, 784 x 500 units and 8,192 rows, an update": Growing(
            lambda ranks, steps: training(data[ranks], 8192 * ranks, steps, "grown.rbm", *plain),
            1500,
            50,
            gathers_grow=False,
        ),
        "`rbm-loglike`, as many units and 8,192 runs, a temperature": Growing(
            lambda ranks, steps: annealing(8192 * ranks, steps, "model.rbm", data[1]), 12000, 1000
        ),
    }


def steps_between(short: Run, long: Run, asked: int) -> int:
    """An assignment may stall before its limit."""
    first, second = (re.search(rb"after (\d+) passes", run.output[:200]) for run in (short, long))
    return int(second[1]) - int(first[1]) if first and second else asked


def measure_gpu(setup: Setup) -> dict[str, Any]:
    """Each figure is for one step: the difference between a run and one of twice the steps."""
    results = {}
    with tempfile.TemporaryDirectory() as path:
        folder = Folder(setup, path, "yes")
        for name, work in works_on_gpus(folder).items():
            short, long = (folder.run(1, work.command(1, n * work.timed_steps)) for n in (1, 2))
            few, many = (folder.run(3, work.command(3, n * work.counted_steps)) for n in (1, 2))
            results[name] = {
                "seconds": (long.seconds - short.seconds)
                / steps_between(short, long, work.timed_steps),
                "turns": work.turns,
                "bytes_held": work.bytes_held,
                "gathers_grow": work.gathers_grow,
            } | {
                figure: max(many.most[figure] - few.most[figure], 0)
                / steps_between(few, many, work.counted_steps)
                for figure in ("exchanges", "passed", "gathered")
            }
            print(name, results[name], file=sys.stderr)
    return results


def modelled_seconds(step: dict[str, Any], gpus: int) -> float:
    """The traffic was counted on three ranks."""
    others = (gpus - 1) / 2
    part = others / (gpus / 3)
    if step["gathers_grow"]:
        received = step["passed"] + others * step["gathered"]
    else:
        received = part * (step["passed"] + step["gathered"])
    exchange = 2 * math.log2(gpus) * LATENCY
    in_turn = step["turns"] * (gpus - 1) * (step["bytes_held"] / GPU_READS + exchange)
    return float(step["seconds"] + step["exchanges"] * exchange + received / BANDWIDTH + in_turn)


def tables_of_gpus(works: dict[str, Any]) -> Iterator[str]:
    counts = (8, 64, 1024)
    rows = (
        [
            name,
            f"{1e6 * step['seconds']:,.0f}",
            f"{step['exchanges']:.2f}",
            f"{step['passed']:,.0f}",
            f"{step['gathered']:,.0f}",
            *(f"{gpus * step['seconds'] / modelled_seconds(step, gpus):,.1f}x" for gpus in counts),
        ]
        for name, step in works.items()
    )
    measured = ["each GPU's share, and a step", "µs", "exchanges", "bytes passed", "bytes gathered"]
    header = measured + [f"{gpus:,} GPUs" for gpus in counts]
    yield table("Measured on one DEVICE, and then modelled:", header, rows)


PARTS = (
    *(
        Part(name, "cpu", partial(measure_cores, works), tables_of_cores, targets_of_cores)
        for name, works in (
            ("ranks-solvers", solvers_on_cores),
            ("ranks-training", training_on_cores),
            ("ranks-annealing", annealing_on_cores),
        )
    ),
    Part("ranks-gpu", "gpu", measure_gpu, tables_of_gpus),
)
