"""Formulas beside NumPy and numexpr, and on a GPU beside torch.compile and JAX."""

import os
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from typing import Any
from unittest.mock import patch

from measure import Setup, Times, printed_by, run_peer
from report import (
    Part,
    Target,
    Unit,
    leads_over_best,
    number,
    table,
    worst,
    worst_and_mean,
)

# Each peer, with the run of ours that has as many threads, and the lead that we aim for.
PEERS = {
    "NumPy": ("cumatrix", 4),
    "numexpr": ("cumatrix", 2),
    "numexpr, all cores": ("cumatrix, all cores", 2),
}


def measure(setup: Setup) -> Times:
    works = setup.times("cpu formulas")
    for work, times in run_peer("NumPy and numexpr", "formulas_peer.py", *works).items():
        works[work] |= times
    return works


def leads_over(peer: str, works: Times) -> dict[str, float]:
    ours = PEERS[peer][0]
    return {work: times[peer] / times[ours] for work, times in works.items() if peer in times}


def tables(works: Times) -> Iterator[str]:
    leads = [leads_over(peer, works) for peer in PEERS]
    rows: dict[str, dict[str, str]] = defaultdict(dict)
    for work, times in works.items():
        formula, shape = work.rsplit(", ", 1)
        ahead = ", ".join(f"{lead[work]:.1f}x" for lead in leads if work in lead)
        rows[formula][shape] = f"{number(times['cumatrix'])} ({ahead})"
    yield table(
        "On one core of DEVICE. In brackets is the speed over NumPy's, over numexpr's, and over "
        "numexpr's where both have all the cores:",
        ["formula", *next(iter(rows.values()))],
        ([formula, *cells.values()] for formula, cells in rows.items()),
    )


def targets(works: Times) -> Iterator[Target]:
    for peer, (_, wanted) in PEERS.items():
        name = f"formulas against {peer}"
        yield from worst_and_mean(name, Unit.TIMES, wanted, wanted, leads_over(peer, works))


GPU_PEERS = ("torch.compile", "JAX")
CHAIN = "noisy gate, 8192x8192"


def first_calls(setup: Setup, formula: str) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as cache, patch.dict(os.environ, CUMATRIX_CACHE_DIR=cache):
        program = setup.bin_dir / "cumatrix-bench-first-call"
        return {how: printed_by(program, formula) for how in ("compiled", "from the disk")}


def measure_gpu(setup: Setup) -> dict[str, Times]:
    works = setup.times("gpu formulas")
    for peer in GPU_PEERS:
        for work, microseconds in run_peer(peer, "formulas_gpu_peer.py", peer, *works).items():
            works[work][peer] = microseconds
    names = dict.fromkeys(work.rsplit(", ", 1)[0] for work in works)
    return {
        "works": works,
        "first calls": {name: first_calls(setup, name) for name in names},
        "small": setup.groups("^small gpu formulas/", shuffled=True)["small gpu formulas"],
    }


def gpu_tables(results: dict[str, Any]) -> Iterator[str]:
    leads = leads_over_best(GPU_PEERS, results["works"])
    rows: dict[str, dict[str, str]] = defaultdict(dict)
    for work, times in results["works"].items():
        formula, shape = work.rsplit(", ", 1)
        notes = [f"{leads[work]:.2f}x"] if work in leads else []
        notes += [f"{times['limit'] / times['cumatrix']:.0%}"] if "limit" in times else []
        rows[formula][shape] = f"{number(times['cumatrix'])} ({', '.join(notes)})"
    for formula, times in results["first calls"].items():
        rows[formula]["first call, ms"] = ", ".join(number(us / 1e3) for us in times.values())
    yield table(
        "On DEVICE. In brackets are the speed over the better of torch.compile and JAX, and the "
        "share of the memory limit. A first call compiles, or else finds its kernels on the disk:",
        ["formula", *next(iter(rows.values()))],
        ([formula, *cells.values()] for formula, cells in rows.items()),
    )


def gpu_targets(results: dict[str, Any]) -> Iterator[Target]:
    chain, leads = results["works"][CHAIN], leads_over_best(GPU_PEERS, results["works"])
    if "torch.compile" in chain:
        lead = chain["torch.compile"] / chain["cumatrix"]
        yield Target("a fused chain against torch.compile", Unit.TIMES, 1.25, lead, CHAIN)
    yield Target(
        "a fused chain, of the limit", Unit.SHARE, 0.85, chain["limit"] / chain["cumatrix"], CHAIN
    )
    yield from worst_and_mean("formulas against torch.compile and JAX", Unit.TIMES, 1, 1.3, leads)
    for how, wanted in (("compiled", 700), ("from the disk", 20)):
        costs = {name: times[how] / 1e3 for name, times in results["first calls"].items()}
        yield from worst(f"a formula's first call, {how}, ms", Unit.COST, wanted, costs)
    extras = {name: times["cumatrix"] - times["plain"] for name, times in results["small"].items()}
    yield from worst("a small formula's cost over a plain call, us", Unit.COST, 3, extras)


PARTS = (
    Part("formulas-gpu", "gpu", measure_gpu, gpu_tables, gpu_targets),
    Part("formulas-cpu", "cpu", measure, tables, targets),
)
