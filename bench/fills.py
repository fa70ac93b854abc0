"""The random fills, beside the memory limits and each peer."""

from collections.abc import Iterator, Sequence

from measure import Setup, Times, add_peer, microseconds_for
from peers import PEERS
from report import Part, Target, Unit, best_of, number, table, worst

ENGINES = ("tausworthe", "philox")
CPU_PEERS = ("std", "std native")
GPU_PEERS = ("cuRAND", *PEERS)
TOOL_START = "a tool's start"


def measure_gpu(setup: Setup) -> Times:
    fills = setup.times("gpu")
    fills.update(setup.groups("^small gpu/", shuffled=True)["small gpu"])
    for peer in PEERS:
        add_peer(fills, peer, "peers.py")
    return fills


def measure_cpu(setup: Setup) -> Times:
    fills = setup.times("cpu")
    for work, times in setup.times("cpu", "cumatrix-bench-native").items():
        fills[work].update(times)
    tool = setup.bin_dir / "rand-matrix", "--use-gpu=no", "--rows=1", "--cols=1", "/dev/null"
    return fills | {TOOL_START: {"cumatrix": microseconds_for(*tool, runs=51)}}


def ratios(times: dict[str, float], peers: Sequence[str], style: str) -> str:
    other = best_of(times, peers)
    return " / ".join(format(other / times[engine], style) for engine in ENGINES) if other else ""


def leads(fills: Times, peers: Sequence[str], *works: str) -> dict[str, float]:
    return {
        f"{work}, {engine}": other / fills[work][engine]
        for work in works
        for engine in ENGINES
        if (other := best_of(fills[work], peers))
    }


def gpu_tables(fills: Times) -> Iterator[str]:
    columns = [*ENGINES, "limit", *GPU_PEERS]
    rows = (
        [
            work,
            *(number(times.get(who)) for who in columns),
            ratios(times, ["limit"], ".0%"),
            ratios(times, GPU_PEERS, ".2f"),
        ]
        for work, times in fills.items()
    )
    yield table("On DEVICE:", ["work", *columns, "of the limit", "times the best peer"], rows)


def gpu_targets(fills: Times) -> Iterator[Target]:
    bound = leads(fills, ["limit"], "uniform float", "binarize float", "add noise float")
    yield from worst("uniforms, binarizing and noise, of the limit", Unit.SHARE, 0.9, bound)
    floats = leads(fills, GPU_PEERS, "uniform float", "normal float")
    yield from worst("float fills against the best peer", Unit.TIMES, 1, floats)
    for work, wanted in (("normal float", 1.15), ("uniform double", 1.5), ("normal double", 1)):
        yield from worst(
            f"{work}s against cuRAND", Unit.TIMES, wanted, leads(fills, ["cuRAND"], work)
        )


def cpu_tables(fills: Times) -> Iterator[str]:
    columns = [*ENGINES, *CPU_PEERS]
    rows = (
        [
            work,
            *(number(times[who]) for who in columns),
            *(ratios(times, [peer], ".1f") for peer in CPU_PEERS),
        ]
        for work, times in fills.items()
        if work != TOOL_START
    )
    header = ["work", *columns, *(f"times {peer}" for peer in CPU_PEERS)]
    yield table("On one core of DEVICE:", header, rows)


def cpu_targets(fills: Times) -> Iterator[Target]:
    yield from worst("fills against `std::mt19937`", Unit.TIMES, 5, leads(fills, ["std"], *fills))
    yield Target("a tool's start and end, ms", Unit.COST, 10, fills[TOOL_START]["cumatrix"] / 1e3)


PARTS = (
    Part("fills-gpu", "gpu", measure_gpu, gpu_tables, gpu_targets),
    Part("fills-cpu", "cpu", measure_cpu, cpu_tables, cpu_targets),
)
