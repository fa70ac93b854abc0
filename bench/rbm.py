"""Times the RBM beside its peers in one run, and prints Markdown."""

from pathlib import Path

from report import find_cpu, number, print_table, run_compiled, run_on_devices, run_peer


def compare(bin_dir: Path, group: str, title: str, peers: list[str]) -> None:
    works = run_compiled(bin_dir / "cumatrix-bench", f"^{group}/")[group]
    theirs = [run_peer(peer, "rbm_peer.py", peer) for peer in peers]
    rows = []
    for work, times in works.items():
        ours = times["cumatrix"]
        # No peer centres, so that row is set beside their plain work.
        others = [peer.get(work.removesuffix(", centred")) for peer in theirs]
        leads = [f"{other / ours:.2f}" if other else "" for other in others]
        rows.append([work, number(ours), *map(number, others), *leads])
    print_table(title, ["work", "cumatrix", *peers, *(f"times {peer}" for peer in peers)], rows)


def on_gpu(bin_dir: Path, gpu: str) -> None:
    compare(bin_dir, "gpu rbm", f"Microseconds on {gpu}:", ["PyTorch", "PyTorch TF32"])


def on_cpu(bin_dir: Path) -> None:
    compare(bin_dir, "cpu rbm", f"Microseconds on all cores of {find_cpu()}:", ["scikit-learn"])


if __name__ == "__main__":
    run_on_devices(__doc__, on_gpu, on_cpu)
