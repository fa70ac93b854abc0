"""The swarms, beside JAX and pagmo2."""

import math
import statistics
from collections.abc import Iterator
from pathlib import Path

from measure import NotMeasured, Setup, Times, printed_by, run_peer
from report import Part, Target, Unit, leads_over, number, ratio, table, worst

Bests = dict[str, dict[str, list[float]]]  # By function and then by who minimised it.

FUNCTIONS = ("sphere", "rosenbrock", "rastrigin", "ackley", "griewank", "schwefel")
PARTICLES, DIM, ITERATIONS, VELOCITY_CAP, SEEDS = 50, 30, 5999, 0.5, range(30)
GPU_LEADS = {"400 x 50": 4, "65536 x 1024": 2}
AS_PAGMO = ("--topology=hollow-ring", "--wall=zero")
SOLVED = 1e-8  # Lower values count as 0, as in the CEC competitions.


def each_iteration(setup: Setup, group: str) -> Times:
    return {
        work: {"cumatrix": total / int(iterations)}
        for work, times in setup.times(group).items()
        for iterations, total in times.items()
    }


def find_pagmo(setup: Setup) -> Path:
    pagmo = setup.bin_dir / "cumatrix-bench-pagmo"
    if not pagmo.exists():
        raise NotMeasured("the build did not find pagmo2 (libpagmo-dev)")
    return pagmo


def measure_gpu(setup: Setup) -> Times:
    works = each_iteration(setup, "gpu swarm")
    for work, microseconds in run_peer("JAX", "swarm_peer.py").items():
        works[work]["JAX"] = microseconds
    return works


def measure_cpu(setup: Setup) -> Times:
    runs = (printed_by(find_pagmo(setup), "sphere", 400, 50, 2000, 1, seed) for seed in range(5))
    pagmo = {"pagmo2": statistics.median(run["seconds"] for run in runs) / 2000 * 1e6}
    return {work: times | pagmo for work, times in each_iteration(setup, "cpu swarm").items()}


def speed_table(works: Times, title: str, peer: str) -> Iterator[str]:
    rows = (
        [work, number(t["cumatrix"]), number(t.get(peer)), ratio(t.get(peer), t["cumatrix"])]
        for work, t in works.items()
    )
    yield table(title, ["particles x dimensions", "cumatrix", peer, f"times {peer}"], rows)


def gpu_targets(works: Times) -> Iterator[Target]:
    for work, lead in leads_over("JAX", works).items():
        yield Target(f"swarm of {work} against JAX", Unit.TIMES, GPU_LEADS[work], lead)
    costs = {
        work: times["cumatrix"] / works[work.removesuffix(", formula")]["cumatrix"]
        for work, times in works.items()
        if work.endswith(", formula")
    }
    yield from worst("a formula's time over the built-in function's", Unit.COST, 1.15, costs)


def measure_quality(setup: Setup) -> Bests:
    def bests(*command: object, seed_option: str = "--seed=") -> list[float]:
        values = (printed_by(*command, f"{seed_option}{seed}")["best_value"] for seed in SEEDS)
        return [value if value >= SOLVED else 0 for value in values]

    results = {}
    for function in FUNCTIONS:
        tool = [setup.bin_dir / "pso-minimize", "--use-gpu=no", "--double", "--json"]
        tool += [f"--function={function}", f"--particles={PARTICLES}", f"--dim={DIM}"]
        tool += [f"--iterations={ITERATIONS}", f"--velocity-cap={VELOCITY_CAP}"]
        settings = (function, PARTICLES, DIM, ITERATIONS, VELOCITY_CAP)
        results[function] = {
            "pagmo2": bests(find_pagmo(setup), *settings, seed_option=""),
            "equal settings": bests(*tool, *AS_PAGMO),
            "our defaults": bests(*tool),
        }
    return results


def verdict(ours: list[float], theirs: list[float]) -> str:
    """Mann and Whitney's two-sided test at 5%, in its normal form, corrected for ties."""
    both = ours + theirs
    wins = sum((a < b) - (a > b) for a in ours for b in theirs) / 2
    ties = sum(both.count(value) ** 3 - both.count(value) for value in set(both))
    spread = len(both) + 1 - ties / (len(both) * (len(both) - 1))
    if spread <= 0:
        return "equal"
    p = math.erfc(abs(wins) / math.sqrt(len(ours) * len(theirs) * spread / 6))
    return f"{'alike' if p >= 0.05 else 'better' if wins > 0 else 'worse'} (p = {p:.2g})"


def quality_table(results: Bests) -> Iterator[str]:
    def summary(values: list[float]) -> str:
        return f"{statistics.median(values):.4g} / {statistics.mean(values):.4g}"

    rows = []
    for function, bests in results.items():
        rows.append([function, summary(bests["pagmo2"])])
        for ours in (bests["equal settings"], bests["our defaults"]):
            rows[-1] += [summary(ours), verdict(ours, bests["pagmo2"])]
    header = ["function", "pagmo2", "equal settings", "which is", "our defaults", "which is"]
    yield table(f"The median / mean best value of {len(SEEDS)} seeds:", header, rows)


PARTS = (
    Part(
        "swarms-gpu",
        "gpu",
        measure_gpu,
        lambda works: speed_table(works, "On DEVICE:", "JAX"),
        gpu_targets,
    ),
    Part(
        "swarms-cpu",
        "cpu",
        measure_cpu,
        lambda works: speed_table(works, "On one core of DEVICE:", "pagmo2"),
        lambda works: worst("swarm against pagmo2", Unit.TIMES, 3, leads_over("pagmo2", works)),
    ),
    Part("swarms-quality", "cpu", measure_quality, quality_table),
)
