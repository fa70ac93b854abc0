"""Minimize, on BBOB, NIST's fits and constrained designs, and its CMA-ES beside pycma and JAX."""

import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from measure import NotMeasured, Setup, Times, printed_by, run_peer, run_script
from optimiser_problems import DESIGNS, NIST_MODELS, certified_fit
from report import Part, Target, Unit, leads_over, number, ratio, table, worst
from swarm import each_iteration

Shares = dict[str, dict[str, list[float]]]  # By dimensions and then by who, for each function.
BySeed = dict[str, list[float]]

SEEDS, WANTED_DIGITS, WANTED_ERROR = range(20), 6, 1e-6
WANTED_SHARES = {"10": 0.82, "20": 0.75}
GROUPS = {"1-5": slice(0, 5), "6-9": slice(5, 9), "10-14": slice(9, 14)}
GROUPS |= {"15-19": slice(14, 19), "20-24": slice(19, 24), "all": slice(24)}


def bbob_table(shares: Shares) -> Iterator[str]:
    rows = (
        [dim, who, *(f"{statistics.mean(each[group]):.3f}" for group in GROUPS.values())]
        for dim, of_dim in shares.items()
        for who, each in of_dim.items()
    )
    yield table("The share of targets reached, by functions:", ["dimensions", "", *GROUPS], rows, 2)


def bbob_targets(shares: Shares) -> Iterator[Target]:
    for dim, wanted in WANTED_SHARES.items():
        found = statistics.mean(shares[dim]["cumatrix"])
        yield Target(f"BBOB's targets in {dim} dimensions", Unit.SHARE, wanted, found)


def results_of(setup: Setup, options: list[str]) -> list[Any]:
    tool = [setup.bin_dir / "pso-minimize", "--use-gpu=no", "--json", *options]
    return [printed_by(*tool, f"--seed={seed}") for seed in SEEDS]


def measure_fits(setup: Setup) -> BySeed:
    if setup.nist is None:
        raise NotMeasured("it needs --nist")
    digits = {}
    with tempfile.TemporaryDirectory() as folder:
        for name in NIST_MODELS:
            fit = certified_fit(setup.nist / f"{name}.dat", Path(folder))
            found = (result["best_position"] for result in results_of(setup, fit.options))
            digits[name] = [round(fit.digits_of(position), 1) for position in found]
    return digits


def fits_table(digits: BySeed) -> Iterator[str]:
    rows = (
        [name, str(sum(d >= WANTED_DIGITS for d in each)), f"{statistics.median(each):.1f}"]
        for name, each in digits.items()
    )
    yield table(f"Of {len(SEEDS)} seeds:", ["fit", "runs with 6 digits", "median digits"], rows)


def fits_targets(digits: BySeed) -> Iterator[Target]:
    share = statistics.mean(d >= WANTED_DIGITS for each in digits.values() for d in each)
    yield Target("NIST's fits with 6 certified digits", Unit.SHARE, 0.95, share)


def measure_designs(setup: Setup) -> BySeed:
    return {
        name: [abs(result["best_value"] / best - 1) for result in results_of(setup, options)]
        for name, (best, options) in DESIGNS.items()
    }


def solved_of(errors: BySeed) -> dict[str, float]:
    return {name: statistics.mean(e <= WANTED_ERROR for e in each) for name, each in errors.items()}


def designs_table(errors: BySeed) -> Iterator[str]:
    rows = (
        [name, f"{share:.0%}", f"{max(errors[name]):.0e}"]
        for name, share in solved_of(errors).items()
    )
    yield table(f"Of {len(SEEDS)} seeds:", ["design", "within 1e-6", "worst relative error"], rows)


def measure_gpu(setup: Setup) -> Times:
    works = each_iteration(setup, "gpu cma")
    for peer, times in run_peer("JAX", "cma_jax_peer.py").items():
        for work, microseconds in times.items():
            works[work][peer] = microseconds
    return works


def leads_table(
    works: Times, title: str, first: str, pairs: list[tuple[str, str]]
) -> Iterator[str]:
    """Each pair is one of ours and a peer."""
    columns = list(dict.fromkeys([ours for ours, _ in pairs] + [peer for _, peer in pairs]))
    rows = (
        [work, *(number(t.get(who)) for who in columns), *(ratio(t.get(b), t[a]) for a, b in pairs)]
        for work, t in works.items()
    )
    yield table(title, [first, *columns, *(f"{b} / {a}" for a, b in pairs)], rows)


def cpu_targets(works: Times) -> Iterator[Target]:
    leads = {f"{n} dimensions": x for n, x in leads_over("pycma", works, ours="formula").items()}
    return worst("CMA-ES against pycma", Unit.TIMES, 20, leads)


PARTS = (
    Part(
        "minimize-bbob",
        "cpu",
        lambda _: run_script("cma_peer.py", "bbob"),
        bbob_table,
        bbob_targets,
    ),
    Part("minimize-fits", "cpu", measure_fits, fits_table, fits_targets),
    Part(
        "minimize-designs",
        "cpu",
        measure_designs,
        designs_table,
        lambda errors: worst("designs solved to 1e-6", Unit.SHARE, 0.95, solved_of(errors)),
    ),
    Part(
        "cma-cpu",
        "cpu",
        lambda _: run_script("cma_peer.py", "speed"),
        lambda works: leads_table(
            works,
            "For each evaluation, on one core of DEVICE:",
            "dimensions",
            [("formula", "pycma"), ("NumPy function", "pycma")],
        ),
        cpu_targets,
    ),
    Part(
        "cma-gpu",
        "gpu",
        measure_gpu,
        lambda works: leads_table(
            works,
            "For each generation, on DEVICE:",
            "runs x dimensions",
            [("cumatrix", "JAX"), ("cumatrix", "JAX with eigh")],
        ),
        lambda works: worst("runs of CMA-ES against JAX", Unit.TIMES, 3, leads_over("JAX", works)),
    ),
)
