"""Common matrix calls, beside the memory limit, Kaldi, PyTorch and BLAS."""

import csv
from collections.abc import Iterator
from pathlib import Path

from measure import Setup, Times, run_peer
from report import Part, Target, Unit, leads_over, number, ratio, table, worst, worst_and_mean

Shapes = dict[str, Times]

SMALL, LARGE, TALL = "512x1024", "16384x16384", "1048576x40"
MEMBERS_SIDE = 8192
RETURN_A_NUMBER = ("Sum", "Max", "TraceMatMat(kTrans)")

# The fewest values that each call must move: whole matrices, and vectors with one per row.
TRAFFIC = {
    (1, 0): ("SetRandUniform", "SetRandn", "AddRowSumMat", "Sum", "Max"),
    (1, 1): ("AddColSumMat", "AddDiagMat2", "FindRowMaxId"),
    (2, 1): ("MulRowsVec", "CopyRows"),
    (3, 0): ("AddMat", "AddMat(kTrans)", "MulElements", "DiffSigmoid", "DiffSoftmaxPerRow"),
    (4, 0): ("AddMatMatElements",),
}
USUAL_TRAFFIC = (2, 0)


def values_moved(call: str, shape: str) -> int:
    rows, cols = map(int, shape.split("x"))
    matrices, vectors = next((k for k, calls in TRAFFIC.items() if call in calls), USUAL_TRAFFIC)
    return rows * (matrices * cols + vectors)


def by_shape(groups: dict[str, Times]) -> Shapes:
    return {name.split("/")[1]: times for name, times in groups.items()}


def add_kaldi(shapes: Shapes, path: Path) -> None:
    with path.open(newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            call = row.pop("call")
            for shape, cell in row.items():
                if cell != "fails":
                    shapes[shape][call]["Kaldi"] = float(cell)


def measure_calls(setup: Setup) -> Shapes:
    shapes = by_shape(setup.groups("^small api/", shuffled=True) | setup.groups("^api/"))
    for shape, times in run_peer("PyTorch", "api_peer.py").items():
        for call, microseconds in times.items():
            shapes[shape][call]["PyTorch"] = microseconds
    if setup.kaldi_times:
        add_kaldi(shapes, setup.kaldi_times)
    return shapes | {"members": setup.times("members")}


class Calls:
    def __init__(self, shapes: Shapes) -> None:
        self.shapes = shapes
        self.launch = shapes[SMALL]["empty launch"]["limit"]
        self.per_value = shapes[LARGE]["copy"]["limit"] / values_moved("CopyFromMat", LARGE)
        self.names = [call for call, times in shapes[SMALL].items() if "cumatrix" in times]
        self.peers = [who for who in ("Kaldi", "PyTorch") if who in shapes[LARGE]["Sum"]]

    def share(self, call: str, shape: str) -> float:
        return self.per_value * values_moved(call, shape) / self.shapes[shape][call]["cumatrix"]

    def launches(self) -> dict[str, float]:
        calls = (call for call in self.names if call not in RETURN_A_NUMBER)
        return {call: self.shapes[SMALL][call]["cumatrix"] / self.launch for call in calls}

    def members(self) -> dict[str, tuple[float, float]]:
        """The time and the limit of each of the other calls. A limit of 0 is none."""
        return {
            call: (took, float(matrices) * MEMBERS_SIDE**2 * self.per_value)
            for call, times in self.shapes["members"].items()
            for matrices, took in times.items()
        }

    def leads(self, peer: str) -> dict[str, float]:
        return {
            f"{call}, {shape}": lead
            for shape in (LARGE, TALL)
            for call, lead in leads_over(peer, self.shapes[shape]).items()
        }


def products(shapes: Shapes) -> Times:
    return {shape: calls["AddMatMat"] for shape, calls in shapes.items() if "AddMatMat" in calls}


def products_table(shapes: Shapes, peer: str) -> str:
    rows = (
        [shape, number(t["cumatrix"]), number(t[peer]), ratio(t[peer], t["cumatrix"], ".1%")]
        for shape, t in products(shapes).items()
    )
    return table("`AddMatMat` on DEVICE:", ["shape", "cumatrix", peer, "of its speed"], rows)


def products_target(shapes: Shapes, peer: str, wanted: float) -> Iterator[Target]:
    return worst(f"`AddMatMat`, of {peer}", Unit.SHARE, wanted, leads_over(peer, products(shapes)))


def calls_tables(shapes: Shapes) -> Iterator[str]:
    calls, rows = Calls(shapes), []
    launches = calls.launches()
    for call in calls.names:
        row = [call, number(shapes[SMALL][call]["cumatrix"]), number(launches.get(call))]
        for shape in (LARGE, TALL):
            times = shapes[shape][call]
            row += [number(times["cumatrix"]), f"{calls.share(call, shape):.0%}"]
            row += [number(times.get(who)) for who in calls.peers]
        rows.append(row)
    large = ["of the limit", *calls.peers]
    yield table(
        f"On DEVICE, which copies {4e-6 / calls.per_value:.2f} TB/s"
        f" and launches an empty kernel in {calls.launch:.1f}:",
        ["call", SMALL, "launches", LARGE, *large, TALL, *large],
        rows,
    )
    rows = [
        [call, number(took), ratio(limit, took, ".0%")]
        for call, (took, limit) in calls.members().items()
    ]
    title = f"Other calls, at a side of {MEMBERS_SIDE} unless one is named:"
    yield table(title, ["call", "time", "of the limit"], rows)
    yield products_table(shapes, "cuBLAS")


def calls_targets(shapes: Shapes) -> Iterator[Target]:
    calls = Calls(shapes)
    for shape in (LARGE, TALL):
        shares = {call: calls.share(call, shape) for call in calls.names if call != "SetRandn"}
        yield from worst(f"calls at {shape}, of the limit", Unit.SHARE, 0.85, shares)
    yield from worst(f"calls at {SMALL}, in launches", Unit.COST, 1.25, calls.launches())
    others = {call: limit / took for call, (took, limit) in calls.members().items() if limit}
    yield from worst(
        f"other calls at a side of {MEMBERS_SIDE}, of the limit", Unit.SHARE, 0.7, others
    )
    for peer in calls.peers:
        each, mean = (0.97, 2.2) if peer == "Kaldi" else (1, 1)
        name = f"large calls against {peer}"
        yield from worst_and_mean(name, Unit.TIMES, each, mean, calls.leads(peer))
    yield from products_target(shapes, "cuBLAS", 0.98)


PARTS = (
    Part("calls-gpu", "gpu", measure_calls, calls_tables, calls_targets),
    Part(
        "calls-cpu",
        "cpu",
        lambda setup: by_shape(setup.groups("^blas/", "cumatrix-bench-blas")),
        lambda shapes: [products_table(shapes, "OpenBLAS")],
        lambda shapes: products_target(shapes, "OpenBLAS", 0.9),
    ),
)
