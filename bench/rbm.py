"""The RBM, beside PyTorch and scikit-learn."""

from collections.abc import Iterator

from measure import Setup, Times, add_peer, run_peer
from report import Part, Target, Unit, leads_over, number, ratio, table, worst

GPU_PEERS, CPU_PEERS = ("PyTorch", "PyTorch TF32"), ("scikit-learn",)
SWEEP_PEER = "torch.compile"
SWEEP_LEADS = {
    "784 x 512 x 16384": 1.4,
    "784 x 512 x 128": 2,
    "2048 x 2048 x 4096": 1,
    "10000 x 1000 x 4096": 0.9,
    "100 sites of 21 x 200 x 10000": 3,
}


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
    yield from lead(works, "CD-1 step", "PyTorch", 2)
    seconds = {work: t["cumatrix"] / 1e6 for work, t in works.items() if work.startswith("AIS")}
    yield from worst("AIS, seconds", Unit.COST, 1, seconds)


def measure_sweeps(setup: Setup) -> Times:
    works = setup.times("gpu sweeps")
    plain = {work: work.partition(",")[0] for work in works}
    theirs = run_peer(SWEEP_PEER, "rbm_peer.py", SWEEP_PEER, *dict.fromkeys(plain.values()))
    return {
        work: {"one": times["one"], "many": times["twenty"] / 20}
        | ({SWEEP_PEER: theirs[plain[work]]} if theirs else {})
        for work, times in works.items()
    }


def sweep_tables(works: Times) -> Iterator[str]:
    header = ["visible x hidden x chains", "one in a call", "twenty in a call", SWEEP_PEER]
    rows = (
        [
            work,
            *(number(times.get(who)) for who in ("one", "many", SWEEP_PEER)),
            " / ".join(ratio(times.get(SWEEP_PEER), times[who]) for who in ("one", "many")),
        ]
        for work, times in works.items()
    )
    yield table("A sweep on DEVICE:", [*header, "times as fast"], rows)


def sweep_targets(works: Times) -> Iterator[Target]:
    for work, figure in leads_over(SWEEP_PEER, works, ours="many").items():
        if wanted := SWEEP_LEADS.get(work):
            yield Target(f"an RBM's sweep against {SWEEP_PEER}", Unit.TIMES, wanted, figure, work)
    for work, times in works.items():
        plain, _, kind = work.partition(", ")
        if kind:
            cost = times["many"] / works[plain]["many"]
            yield Target(f"a {kind} sweep, in plain ones", Unit.COST, 1.15, cost)


PARTS = (
    Part("sweeps-gpu", "gpu", measure_sweeps, sweep_tables, sweep_targets),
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
