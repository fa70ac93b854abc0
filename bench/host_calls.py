"""Calls on host vectors, products with a vector and inverses, beside Kaldi's BLAS and LAPACK."""

from collections import defaultdict
from collections.abc import Iterator

from measure import Setup, Times
from report import Part, Target, Unit, table, worst

Groups = dict[str, Times]

PROGRAM = "cumatrix-bench-blas"
TITLES = {
    "one thread vectors": "Vectors on DEVICE, by length",
    "one thread products": "Products with a vector, on one thread",
    "one thread inverses": "Inverses on one thread, by side",
    "all threads products": "Products with a vector, on all cores",
    "all threads inverses": "Inverses on all cores, by side",
}
WITHOUT_BLAS = ("MulElements", "Set", "Max")


def measure(setup: Setup) -> Groups:
    groups = setup.groups("^one thread", PROGRAM, shuffled=True, statistic="least")
    # OpenBLAS's threads spin after a call, and would take cores from ours in the same process.
    for who in ("cumatrix", "peer"):
        alone = setup.groups(f"^all threads.*/{who}/", PROGRAM, shuffled=True, statistic="least")
        for group, works in alone.items():
            for work, times in works.items():
                groups[group][work].update(times)
    return groups


def cost(times: dict[str, float]) -> float:
    return times["cumatrix"] / times["peer"]


def duration(microseconds: float) -> str:
    if microseconds < 0.9995:
        return f"{microseconds * 1000:.3g} ns"
    return f"{microseconds:.3g} µs" if microseconds < 999.5 else f"{microseconds / 1000:.3g} ms"


def tables(groups: Groups) -> Iterator[str]:
    for group, title in TITLES.items():
        rows: dict[str, dict[str, str]] = defaultdict(dict)
        for work, times in groups[group].items():
            call, shape = work.rsplit(", ", 1)
            rows[call][shape] = f"{duration(times['cumatrix'])} ({cost(times):.2f})"
        shapes = list(dict.fromkeys(shape for cells in rows.values() for shape in cells))
        lines = (
            [call, *(cells.get(shape, "") for shape in shapes)] for call, cells in rows.items()
        )
        yield table(f"{title}:", ["call", *shapes], lines)


def targets(groups: Groups) -> Iterator[Target]:
    for group in TITLES:
        threads, kind = group.rsplit(" ", 1)
        for real in ("float", "double"):
            cases = {
                work.replace(f", {real}", ""): cost(times)
                for work, times in groups[group].items()
                if f", {real}," in work and work.split(",")[0] not in WITHOUT_BLAS
            }
            name = f"host {kind} of {real}s, {threads}, in OpenBLAS's times"
            yield from worst(name, Unit.COST, 1.2, cases)


PARTS = (Part("host-calls", "cpu", measure, tables, targets),)
