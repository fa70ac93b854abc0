"""The distributions, beside each peer."""

from collections.abc import Iterator, Sequence

from fills import ENGINES
from measure import Setup, Times, add_peer
from peers import PEERS
from report import Device, Part, Target, Unit, best_of, number, table, worst


def leads(works: Times, peers: Sequence[str], start: str = "") -> dict[str, float]:
    return {
        work: other / max(times[engine] for engine in ENGINES)
        for work, times in works.items()
        if work.startswith(start) and (other := best_of(times, peers))
    }


def part(
    device: Device, title: str, ours: list[str], peers: list[str], wanted: dict[str, float]
) -> Part:
    """`wanted` has the lead for each work whose name starts with a key."""

    def measure(setup: Setup) -> Times:
        works = setup.times(f"{device} samples")
        for peer in peers:
            add_peer(works, peer, "samples_peer.py")
        return works

    def tables(works: Times) -> Iterator[str]:
        lead_of = leads(works, peers)
        rows = (
            [
                work,
                *(number(times.get(who)) for who in ours + peers),
                number(lead_of.get(work)),
            ]
            for work, times in works.items()
        )
        yield table(title, ["work", *ours, *peers, "times the best peer"], rows)

    def targets(works: Times) -> Iterator[Target]:
        against = peers[0] if len(peers) == 1 else "the best peer"
        for start, lead in wanted.items():
            yield from worst(
                f"{start} against {against}", Unit.TIMES, lead, leads(works, peers, start)
            )

    return Part(f"distributions-{device}", device, measure, tables, targets)


GPU_LEADS = {
    "binomial 20, 0.2": 5.0,
    "binomial 1000, 0.3": 10,
    "binomial mixed": 15,
    "Poisson": 2,
    "gamma": 2,
    "categorical": 2,
}
PARTS = (
    part("gpu", "2^26 floats on DEVICE:", [*ENGINES, "own kernel"], [*PEERS], GPU_LEADS),
    part("cpu", "2^22 floats on one core of DEVICE:", [*ENGINES], ["NumPy"], {"binomial": 2}),
)
