"""How well RBMs learn with the tools' defaults, beside published and exact scores."""

import gzip
import random
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from measure import NotMeasured, Setup, output_of, printed_by
from report import Device, Part, Target, Unit, table, worst

Runs = list[dict[str, float]]

FASHION = Path("/usr/share/datasets/fashion-mnist")
ISING, CLOTHES, LATTICE = "Ising model", "Fashion-MNIST", "lattice proteins, a site"
WW_HELD_OUT, WW_TRAINING = "WW domains, a site", "WW domains in training, a site"
BESIDE = {
    ISING: "about -40, by Onsager's entropy",
    CLOTHES: "about -383 for independent units",
    LATTICE: "-1.813, published",
    WW_TRAINING: "-1.318, published",
}


@dataclass(frozen=True)
class Study:
    training: Path
    scored: Path
    seeds: int
    sites: int = 1
    options: tuple[str, ...] = ()
    weighting: tuple[str, ...] = ()


def ising_study(folder: Path) -> Study:
    """Each row ends its own Metropolis chain on 16 x 16 spins at T = 2, from a random phase."""
    import numpy as np

    draw = np.random.default_rng(1)
    spins = np.tile(draw.choice([-1, 1], (12000, 1, 1)), (16, 16)).astype(np.int8)
    colours = np.indices((16, 16)).sum(0) % 2
    for half_sweep in range(600):
        field = sum(np.roll(spins, step, axis) for step in (-1, 1) for axis in (1, 2))
        flips = draw.standard_exponential(spins.shape, np.float32) > spins * field
        spins = np.where(flips & (colours == half_sweep % 2), -spins, spins)
    rows = (spins.reshape(-1, 256) > 0).astype(np.uint8)
    study = Study(folder / "ising.npy", folder / "more-ising.npy", seeds=10)
    np.save(study.training, rows[:10000])
    np.save(study.scored, rows[10000:])
    return study


def sequences_in(setup: Setup, name: str) -> list[str]:
    if setup.proteins is None:
        raise NotMeasured("it needs --proteins")
    with gzip.open(setup.proteins / f"{name}_MSA.fasta.gz", "rt") as file:
        return [line.strip() for line in file if not line.startswith(">")]


def as_fasta(path: Path, sequences: list[str]) -> Path:
    path.write_text("".join(f">{n}\n{sequence}\n" for n, sequence in enumerate(sequences)))
    return path


def lattice_study(setup: Setup, folder: Path, seeds: int) -> Study:
    rows = sequences_in(setup, "Lattice_Proteins")
    first, last = as_fasta(folder / "a.fa", rows[:-10000]), as_fasta(folder / "b.fa", rows[-10000:])
    return Study(first, last, seeds, len(rows[0]), ("--hidden=100",))


def studies(setup: Setup, folder: Path) -> dict[str, Study]:
    domains = list(dict.fromkeys(sequences_in(setup, "WW_domain")))
    random.Random(1).shuffle(domains)
    whole, most, rest = (
        as_fasta(folder / f"ww-{n}.fa", part)
        for n, part in enumerate((domains, domains[:6000], domains[6000:]))
    )
    ww = 1, len(domains[0]), ("--hidden=50",), ("--identity=0.9",)
    training, test = (FASHION / f"{name}-images-idx3-ubyte.gz" for name in ("train", "t10k"))
    return {
        ISING: ising_study(folder),
        CLOTHES: Study(training, test, seeds=3),
        LATTICE: lattice_study(setup, folder, seeds=3),
        WW_HELD_OUT: Study(most, rest, *ww),
        WW_TRAINING: Study(whole, whole, *ww),
    }


def run(setup: Setup, study: Study, seed: int, device: Device, model: Path) -> dict[str, float]:
    common = f"--use-gpu={'yes' if device == 'gpu' else 'no'}", *study.weighting
    train, score = setup.bin_dir / "rbm-train", setup.bin_dir / "rbm-loglike"
    start = time.perf_counter()
    output_of(train, *common, f"--seed={seed}", *study.options, study.training, model)
    seconds = time.perf_counter() - start
    scores = printed_by(score, *common, "--seed=0", "--json", model, study.scored)
    return {"score": scores["log_likelihood"] / study.sites, "seconds": seconds}


def share_of_one_phase(setup: Setup, model: Path) -> float:
    import numpy as np

    samples = model.with_name("samples.npy")
    tool = setup.bin_dir / "rbm-sample", "--use-gpu=no", "--seed=0", "--samples=4000"
    output_of(*tool, model, samples)
    return float((np.load(samples).mean(1) > 0.5).mean())


def measure_cpu(setup: Setup) -> dict[str, Runs]:
    results: dict[str, Runs] = {}
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model.rbm")
        for name, study in studies(setup, Path(folder)).items():
            for seed in range(study.seeds):
                figures = run(setup, study, seed, "cpu", model)
                if name == ISING:
                    figures["phase"] = share_of_one_phase(setup, model)
                results.setdefault(name, []).append(figures)
    return results


def measure_gpu(setup: Setup) -> dict[str, Runs]:
    with tempfile.TemporaryDirectory() as folder:
        study = lattice_study(setup, Path(folder), seeds=1)
        return {LATTICE: [run(setup, study, 0, "gpu", Path(folder, "model.rbm"))]}


def span(runs: Runs, figure: str, style: str) -> str:
    values = sorted(one[figure] for one in runs)
    return " to ".join(dict.fromkeys(format(value, style) for value in (values[0], values[-1])))


def tables(results: dict[str, Runs]) -> Iterator[str]:
    rows = (
        [
            name,
            BESIDE.get(name, ""),
            str(len(runs)),
            span(runs, "score", "#.4g"),
            span(runs, "seconds", ".0f"),
        ]
        for name, runs in results.items()
    )
    header = ["data", "for comparison", "seeds", "log-likelihood", "seconds to train"]
    yield table("On DEVICE:", header, rows, 2)


def by_seed(runs: Runs, figure: str, sign: int = 1) -> dict[str, float]:
    return {f"seed {seed}": sign * one[figure] for seed, one in enumerate(runs)}


def lattice_time(results: dict[str, Runs], most: float) -> Iterator[Target]:
    seconds = by_seed(results[LATTICE], "seconds")
    return worst("training an RBM on lattice proteins, seconds", Unit.COST, most, seconds)


def cpu_targets(results: dict[str, Runs]) -> Iterator[Target]:
    for name, most in ((ISING, 44), (CLOTHES, 237.5), (LATTICE, 1.81)):
        losses = by_seed(results[name], "score", -1)
        yield from worst(f"an RBM's negative log-likelihood: {name}", Unit.COST, most, losses)
    rarer = {seed: min(p, 1 - p) for seed, p in by_seed(results[ISING], "phase").items()}
    yield from worst("an RBM's samples in the rarer Ising phase", Unit.SHARE, 0.45, rarer)
    yield from lattice_time(results, 600)


PARTS = (
    Part("rbm-quality-cpu", "cpu", measure_cpu, tables, cpu_targets),
    Part("rbm-quality-gpu", "gpu", measure_gpu, tables, lambda results: lattice_time(results, 30)),
)
