"""Times the distributions beside each peer in one run, and prints Markdown."""

from pathlib import Path

from peers import PEERS
from report import find_cpu, number, print_table, run_compiled, run_on_devices, run_peer
from run import ENGINES


def compare(bin_dir: Path, group: str, title: str, ours: list[str], peers: list[str]) -> None:
    works = run_compiled(bin_dir / "cumatrix-bench", f"^{group}/")[group]
    for peer in peers:
        for work, microseconds in run_peer(peer, "samples_peer.py", peer).items():
            works[work][peer] = microseconds
    rows = []
    for work, times in works.items():
        best_peer = min((times[peer] for peer in peers if peer in times), default=None)
        lead = f"{best_peer / max(times[engine] for engine in ENGINES):.2f}" if best_peer else ""
        rows.append([work, *(number(times.get(who)) for who in ours + peers), lead])
    print_table(title, ["work", *ours, *peers, "times the best peer"], rows)


def on_gpu(bin_dir: Path, gpu: str) -> None:
    title = f"Microseconds for 2^26 floats on {gpu}:"
    compare(bin_dir, "gpu samples", title, [*ENGINES, "own kernel"], list(PEERS))


def on_cpu(bin_dir: Path) -> None:
    title = f"Microseconds for 2^22 floats on one core of {find_cpu()}:"
    compare(bin_dir, "cpu samples", title, list(ENGINES), ["NumPy"])


if __name__ == "__main__":
    run_on_devices(__doc__, on_gpu, on_cpu)
