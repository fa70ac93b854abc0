"""Statistics, sorts and linear systems beside PyTorch, and compression beside the memory limit."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from measure import Setup, Times, run_peer
from report import Device, Part, Target, Unit, leads_over, number, table, worst

BYTES_MOVED = {"to 8 bits": 5, "from 8 bits": 5, "to 16 bits": 6, "from 16 bits": 6}


def measure(device: Device, setup: Setup) -> Times:
    works = setup.times(f"{device} statistics") | setup.times(f"{device} systems")
    for work, microseconds in run_peer("PyTorch", "stats_peer.py", device, *works).items():
        works[work]["PyTorch"] = microseconds
    return works


def tables(works: Times) -> Iterator[str]:
    leads = leads_over("PyTorch", works)
    rows: dict[str, dict[str, str]] = defaultdict(dict)
    for work, times in works.items():
        call, shape = work.rsplit(", ", 1)
        lead = f" ({leads[work]:,.2f}x)" if work in leads else ""
        rows[call][shape] = number(times["cumatrix"]) + lead
    title = "On DEVICE, with the speed over PyTorch's in brackets:"
    for shapes in dict.fromkeys(tuple(cells) for cells in rows.values()):
        alike = ([call, *cells.values()] for call, cells in rows.items() if tuple(cells) == shapes)
        yield table(title, ["call", *shapes], alike)
        title = "And:"


def targets(works: Times) -> Iterator[Target]:
    leads = leads_over("PyTorch", works)
    for name, solves in (("statistics and sorts", False), ("linear systems", True)):
        cases = {work: lead for work, lead in leads.items() if work.startswith("Solve") == solves}
        yield from worst(f"{name} against PyTorch", Unit.TIMES, 1, cases)


def compression_shares(works: Times) -> dict[str, float]:
    shares = {}
    for work, times in works.items():
        call, operands = work.split(", ", 1)
        if call in BYTES_MOVED:
            limit = works[f"copy, {operands}"]["cumatrix"] * BYTES_MOVED[call] / 8
            shares[work] = limit / times["cumatrix"]
    return shares


def compression_tables(works: Times) -> Iterator[str]:
    rows = (
        [work, number(works[work]["cumatrix"]), f"{share:.0%}"]
        for work, share in compression_shares(works).items()
    )
    yield table("`CuCompressedMatrix` on DEVICE:", ["work", "time", "of the limit"], rows)


PARTS = (
    Part(
        "compression-gpu",
        "gpu",
        lambda setup: setup.times("gpu compression"),
        compression_tables,
        lambda works: worst(
            "compression, of the limit", Unit.SHARE, 0.85, compression_shares(works)
        ),
    ),
    Part("statistics-gpu", "gpu", partial(measure, "gpu"), tables, targets),
    Part("statistics-cpu", "cpu", partial(measure, "cpu"), tables, targets),
)
