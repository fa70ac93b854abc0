"""What the repeatable mode costs: its calls beside the same calls outside it."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from measure import Setup, Times
from report import Device, Part, Target, Unit, leads_over, number, table, worst_and_mean

Groups = dict[str, Times]
PRECISIONS = ("float", "double")
PLAIN_SUMS = ("Sum,", "TraceMatMat", "AddColSumMat", "AddRowSumMat", "AddMatVec")


def measure(device: Device, setup: Setup) -> Groups:
    groups = setup.groups(f"^{device} (sums|float products|double products)/")
    return {name.removeprefix(f"{device} "): works for name, works in groups.items()}


def shares(works: Times) -> dict[str, float]:
    return leads_over("usual", works, ours="repeatable")


def cell(times: dict[str, float]) -> str:
    return f"{number(times['repeatable'])} ({times['usual'] / times['repeatable']:.0%})"


def tables(groups: Groups) -> Iterator[str]:
    products = [groups[f"{precision} products"] for precision in PRECISIONS]
    rows = ([shape, *(cell(works[shape]) for works in products)] for shape in products[0])
    yield table("Products on DEVICE:", ["rows x inner x columns", *PRECISIONS], rows)
    calls: dict[str, dict[str, str]] = defaultdict(dict)
    for work, times in groups["sums"].items():
        call, shape = work.split(", ")
        calls[call][shape] = cell(times)
    header = ["call", *next(iter(calls.values()))]
    yield table("Totals:", header, ([call, *cells.values()] for call, cells in calls.items()))


def targets(peer: str, least: float, mean: float, groups: Groups) -> Iterator[Target]:
    for precision in PRECISIONS:
        products = shares(groups[f"{precision} products"])
        name = f"repeatable {precision} products, of {peer}"
        yield from worst_and_mean(name, Unit.SHARE, least, mean, products)
    sums = {work: s for work, s in shares(groups["sums"]).items() if work.startswith(PLAIN_SUMS)}
    yield from worst_and_mean("repeatable sums, of the usual ones", Unit.SHARE, 0.9, 0.9, sums)


PARTS = (
    Part(
        "repeatable-gpu",
        "gpu",
        partial(measure, "gpu"),
        tables,
        partial(targets, "cuBLAS", 0.6, 0.9),
    ),
    Part(
        "repeatable-cpu",
        "cpu",
        partial(measure, "cpu"),
        tables,
        partial(targets, "OpenBLAS", 0.8, 0.8),
    ),
)
