"""Assignment, beside the memory limit, SciPy and lap."""

from collections.abc import Iterator

from measure import Setup, Times, run_peer
from report import (
    Device,
    Part,
    Target,
    Unit,
    best_of,
    leads_over,
    leads_over_best,
    number,
    ratio,
    table,
    worst,
    worst_and_mean,
)

REDUCERS, TYPES = ("min", "soft-min"), ("float", "double")
PEERS = ("SciPy", "lap")


def passes_table(passes: Times) -> Iterator[str]:
    rows = []
    for work, times in passes.items():
        rows.append([work, number(times["limit"])])
        for who in REDUCERS:
            rows[-1] += [number(times[who]), ratio(times["limit"], times[who], ".0%")]
    header = ["tensor", "limit", "min", "of the limit", "soft-min", "of the limit"]
    yield table("A pass on DEVICE:", header, rows)


def passes_targets(passes: Times) -> Iterator[Target]:
    for who in REDUCERS:
        shares = leads_over("limit", passes, ours=who)
        yield from worst(f"a {who} pass over tensors, of the limit", Unit.SHARE, 0.8, shares)


def matchings_part(device: Device, title: str, wanted: dict[str, float]) -> Part:
    def measure(setup: Setup) -> Times:
        works = setup.times(f"{device} matching")
        for work, times in works.items():
            times |= run_peer("SciPy", "assignment_peer.py", setup.bin_dir, "SciPy", work)
        return works

    def described(work: str) -> str:
        count, side = work.split(" x ")
        return f"{count} of {side} x {side}"

    def tables(works: Times) -> Iterator[str]:
        rows = (
            [
                described(work),
                *(number(times.get(who)) for who in (*TYPES, "SciPy")),
                *(ratio(times.get("SciPy"), times[who], ".1f") for who in TYPES),
            ]
            for work, times in works.items()
        )
        yield table(
            title, ["uniform costs", *TYPES, "SciPy", "times, float", "times, double"], rows
        )

    def targets(works: Times) -> Iterator[Target]:
        for work, times in works.items():
            leads = {who: times["SciPy"] / times[who] for who in TYPES if "SciPy" in times}
            name = f"assignment, {described(work)}, against SciPy"
            yield from worst(name, Unit.TIMES, wanted[work], leads)

    return Part(f"matchings-{device}", device, measure, tables, targets)


def costs_part(device: Device, form: str, title: str, each: float, mean: float | None) -> Part:
    """Single matrices of several kinds, against the better of the peers."""
    target_peers = PEERS[:1] if device == "gpu" else PEERS

    def measure(setup: Setup) -> Times:
        works = setup.times(f"{device} {form} matching")
        for work, times in works.items():
            for peer in PEERS:
                times |= run_peer(peer, "assignment_peer.py", setup.bin_dir, peer, work)
        return works

    def tables(works: Times) -> Iterator[str]:
        peers = [peer for peer in PEERS if leads_over(peer, works)]
        rows = (
            [
                work,
                *(number(times.get(who)) for who in ("cumatrix", *peers)),
                ratio(best_of(times, peers), times["cumatrix"], ".1f"),
            ]
            for work, times in works.items()
        )
        yield table(title, ["costs, side", "cumatrix", *peers, "times"], rows)

    def targets(works: Times) -> Iterator[Target]:
        name = f"{form} assignment, against {' and '.join(target_peers)}"
        leads = leads_over_best(target_peers, works)
        if mean is None:
            return worst(name, Unit.TIMES, each, leads)
        return worst_and_mean(name, Unit.TIMES, each, mean, leads)

    return Part(f"{form}-matchings-{device}", device, measure, tables, targets)


PARTS = (
    Part("passes-gpu", "gpu", lambda setup: setup.times("gpu pass"), passes_table, passes_targets),
    matchings_part("gpu", "Linear assignment on DEVICE:", {"1 x 4096": 5, "1024 x 256": 100}),
    matchings_part("cpu", "On one core of DEVICE:", {"1 x 4096": 1}),
    costs_part("gpu", "dense", "One matrix of doubles on DEVICE:", each=10, mean=30),
    costs_part("cpu", "dense", "One matrix of doubles on one core of DEVICE:", each=1, mean=2),
    costs_part("cpu", "sparse", "A sparse matrix on one core of DEVICE:", each=1, mean=None),
)
