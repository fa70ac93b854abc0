"""The headline figures: for each common job, the speed over its strongest peer in every case."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from statistics import geometric_mean
from typing import Any

import api
import assignment
import fills
import formulas
import repeatable
import samples
import tracking
from report import Records, leads_over, leads_over_best, table

Leads = dict[str, float]


@dataclass(frozen=True)
class Headline:
    job: str
    peer: str
    device: str
    least: float
    mean: float
    most: float


def float_fills(works: Any) -> Leads:
    return fills.leads(works, fills.GPU_PEERS, "uniform float", "normal float")


def repeatable_products(groups: Any) -> Leads:
    return {
        f"{precision}, {work}": share
        for precision in repeatable.PRECISIONS
        for work, share in repeatable.shares(groups[f"{precision} products"]).items()
    }


def plain_sweeps(works: Any) -> Leads:
    leads = leads_over("torch.compile", works, ours="many")
    return {work: lead for work, lead in leads.items() if "," not in work}


GENERATORS = "PyTorch, CuPy, JAX"
# The part that holds the results, the job, its peers, and how the leads follow.
JOBS: tuple[tuple[str, str, str, Callable[[Any], Leads]], ...] = (
    ("calls-gpu", "30 matrix calls", "Kaldi", lambda r: api.Calls(r).leads("Kaldi")),
    ("calls-gpu", "30 matrix calls", "PyTorch", lambda r: api.Calls(r).leads("PyTorch")),
    (
        "formulas-gpu",
        "11 formulas",
        "torch.compile, JAX",
        lambda r: leads_over_best(formulas.GPU_PEERS, r["works"]),
    ),
    ("fills-gpu", "uniform and normal floats", f"cuRAND, {GENERATORS}", float_fills),
    (
        "distributions-gpu",
        "binomials and other samplers",
        GENERATORS,
        lambda r: samples.leads(r, fills.GPU_PEERS),
    ),
    ("repeatable-gpu", "repeatable matrix products", "cuBLAS", repeatable_products),
    ("dot-gpu", "exact dot products", "cuBLAS", lambda r: leads_over("BLAS", r, ours="ExactDot")),
    ("sweeps-gpu", "Gibbs sweeps of an RBM", "torch.compile in fp16", plain_sweeps),
    ("swarms-gpu", "particle swarms", "JAX", lambda r: leads_over("JAX", r)),
    (
        "formulas-cpu",
        "11 formulas",
        "NumPy, numexpr",
        lambda r: leads_over_best(("NumPy", "numexpr"), r),
    ),
    ("python-cpu", "random numbers", "NumPy", lambda r: leads_over("NumPy", r["fills"])),
    (
        "dense-matchings-cpu",
        "linear assignment",
        "SciPy, lap",
        lambda r: leads_over_best(assignment.PEERS, r),
    ),
    ("tracking-sizes-cpu", "particle tracking", "trackpy", tracking.leads_over_trackpy),
)


def headlines(records: Records) -> Iterator[Headline]:
    for part, job, peer, leads_in in JOBS:
        if part in records and (leads := leads_in(records[part]["results"]).values()):
            device = records[part]["device"]
            yield Headline(job, peer, device, min(leads), geometric_mean(leads), max(leads))


def times_text(lead: float) -> str:
    return f"{lead:.{2 if lead < 2 else 1 if lead < 20 else 0}f}x"


def headline_table(rows: list[Headline]) -> str:
    cells = (
        [
            row.job,
            row.device,
            row.peer,
            times_text(row.mean),
            f"{times_text(row.least)} to {times_text(row.most)}",
        ]
        for row in rows
    )
    title = "Each case is compared with its fastest peer, and a row gives the geometric mean:"
    return table(title, ["job", "on", "peers", "times as fast", "range"], cells, 3)
