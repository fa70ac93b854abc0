"""Times common matrix calls beside the memory limit, PyTorch and BLAS, and prints Markdown."""

import argparse
import csv
import statistics
from collections import defaultdict
from pathlib import Path

from report import Times, find_cpu, find_gpu, number, print_table, run_compiled, run_peer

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


def add_table(shapes: dict[str, Times], who: str, path: Path) -> None:
    with path.open(newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            call = row.pop("call")
            for shape, cell in row.items():
                if cell != "fails":
                    shapes[shape][call][who] = float(cell)


def print_calls(gpu: str, shapes: dict[str, Times], per_value: float) -> None:
    """`per_value` is the time in which a device copy moves one float."""
    launch = shapes[SMALL].pop("empty launch")["limit"]
    peers = [who for who in ("Kaldi", "PyTorch") if who in shapes[LARGE]["Sum"]]
    rows = []
    for call, small in shapes[SMALL].items():
        row = [call, number(small["cumatrix"])]
        row.append("" if call in RETURN_A_NUMBER else f"{small['cumatrix'] / launch:.2f}")
        for shape in (LARGE, TALL):
            times = shapes[shape][call]
            share = per_value * values_moved(call, shape) / times["cumatrix"]
            row += [number(times["cumatrix"]), f"{share:.0%}"]
            row += [number(times.get(who)) for who in peers]
        rows.append(row)
    large = ["of the limit", *peers]
    print_table(
        f"Microseconds on {gpu}, which copies {4e-6 / per_value:.2f} TB/s"
        f" and launches an empty kernel in {launch:.1f}:",
        ["call", SMALL, "launches", LARGE, *large, TALL, *large],
        rows,
    )
    for who in peers:
        gains = [
            times[who] / times["cumatrix"]
            for shape in (LARGE, TALL)
            for times in shapes[shape].values()
            if who in times
        ]
        print(
            f"\nOver the {len(gains)} large cases that {who} runs, cumatrix is"
            f" {statistics.geometric_mean(gains):.2f} times as fast (geometric mean),"
            f" and at worst {min(gains):.3f}."
        )


def print_members(gpu: str, members: Times, per_value: float) -> None:
    rows = []
    for call, times in members.items():
        ((matrices, took),) = times.items()
        share = float(matrices) * MEMBERS_SIDE**2 * per_value / took
        rows.append([call, number(took), f"{share:.0%}" if share else ""])
    print_table(f"Other calls on {gpu}:", ["call", "microseconds", "of the limit"], rows)


def print_products(device: str, peer: str, shapes: dict[str, Times]) -> None:
    products = {
        shape: calls["AddMatMat"] for shape, calls in shapes.items() if "AddMatMat" in calls
    }
    print_table(
        f"Microseconds for AddMatMat on {device}:",
        ["shape", "cumatrix", peer, "of its speed"],
        [
            [shape, number(t["cumatrix"]), number(t[peer]), f"{t[peer] / t['cumatrix']:.1%}"]
            for shape, t in products.items()
        ],
    )


def by_shape(program: Path, group: str) -> dict[str, Times]:
    groups = run_compiled(program, f"^{group}/")
    return defaultdict(dict, {name.split("/")[1]: times for name, times in groups.items()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bin_dir", type=Path, help="the folder with cumatrix-bench and the tools")
    table = "a TSV file of microseconds, with a column 'call' and one for each shape"
    parser.add_argument("--kaldi", type=Path, help=f"Kaldi's times on this card: {table}")
    parser.add_argument("--ours", type=Path, help="cumatrix's times from another program, likewise")
    arguments = parser.parse_args()
    bin_dir = arguments.bin_dir.resolve()

    if gpu := find_gpu(bin_dir):
        shapes = by_shape(bin_dir / "cumatrix-bench", "api")
        for shape, times in run_peer("PyTorch", "api_peer.py").items():
            for call, microseconds in times.items():
                shapes[shape][call]["PyTorch"] = microseconds
        for who, path in (("Kaldi", arguments.kaldi), ("cumatrix", arguments.ours)):
            if path:
                add_table(shapes, who, path)
        per_value = shapes[LARGE].pop("copy")["limit"] / values_moved("CopyFromMat", LARGE)
        print_calls(gpu, shapes, per_value)
        print_members(
            gpu, run_compiled(bin_dir / "cumatrix-bench", "^members/")["members"], per_value
        )
        print_products(gpu, "cuBLAS", shapes)
    print_products(find_cpu(), "OpenBLAS", by_shape(bin_dir / "cumatrix-bench-blas", "blas"))


if __name__ == "__main__":
    main()
