"""The RBM, beside PyTorch and scikit-learn."""

from collections.abc import Iterator

from measure import Setup, Times, add_peer
from report import Part, Target, Unit, leads_over, number, ratio, table, worst

GPU_PEERS, CPU_PEERS = ("PyTorch", "PyTorch TF32"), ("scikit-learn",)


def measure(setup: Setup, group: str, peers: tuple[str, ...]) -> Times:
    works = setup.times(group)
    for peer in peers:
        add_peer(works, peer, "rbm_peer.py")
    # No peer centres, so that row is set beside their plain work.
    return {work: works[work.removesuffix(", centred")] | times for work, times in works.items()}


def tables(works: Times, peers: tuple[str, ...]) -> Iterator[str]:
    rows = (
        [
            work,
            *(number(times.get(who)) for who in ("cumatrix", *peers)),
            *(ratio(times.get(peer), times["cumatrix"]) for peer in peers),
        ]
        for work, times in works.items()
    )
    yield table("On DEVICE:", ["work", "cumatrix", *peers, *(f"times {p}" for p in peers)], rows)


def lead(works: Times, start: str, peer: str, wanted: float) -> Iterator[Target]:
    return worst(f"RBM {start} against {peer}", Unit.TIMES, wanted, leads_over(peer, works, start))


def gpu_targets(works: Times) -> Iterator[Target]:
    yield from lead(works, "Gibbs sweep", "PyTorch", 5)
    yield from lead(works, "Gibbs sweep", "PyTorch TF32", 2)
    yield from lead(works, "CD-1 step", "PyTorch", 2)
    seconds = {work: t["cumatrix"] / 1e6 for work, t in works.items() if work.startswith("AIS")}
    yield from worst("AIS, seconds", Unit.COST, 1, seconds)


PARTS = (
    Part(
        "rbm-gpu",
        "gpu",
        lambda setup: measure(setup, "gpu rbm", GPU_PEERS),
        lambda works: tables(works, GPU_PEERS),
        gpu_targets,
    ),
    Part(
        "rbm-cpu",
        "cpu",
        lambda setup: measure(setup, "cpu rbm", CPU_PEERS),
        lambda works: tables(works, CPU_PEERS),
        lambda works: lead(works, "PCD epoch", "scikit-learn", 2),
    ),
)
