"""Formulas beside NumPy and numexpr."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import geometric_mean

from measure import Setup, Times, run_peer
from report import Part, Target, Unit, number, table, worst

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
        leads = leads_over(peer, works)
        yield from worst(f"each formula against {peer}", Unit.TIMES, wanted, leads)
        if leads:
            mean = {"": geometric_mean(leads.values())}
            yield from worst("the same, geometric mean", Unit.TIMES, wanted, mean)


PARTS = (Part("formulas-cpu", "cpu", measure, tables, targets),)
