"""Assignment, beside the memory limit and SciPy."""

import math
import random
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

from measure import NotMeasured, Setup, Times, output_of, printed_by, run_peer, run_script
from report import Device, Part, Target, Unit, best_of, leads_over, number, ratio, table, worst

Figures = dict[str, dict[str, float]]
REDUCERS, TYPES = ("min", "soft-min"), ("float", "double")
ROUGH_STOP = "--gap=0.01"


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
    peers = ["SciPy"] if device == "gpu" else ["SciPy", "lap"]

    def measure(setup: Setup) -> Times:
        works = setup.times(f"{device} {form} matching")
        for work, times in works.items():
            for peer in peers:
                times |= run_peer(peer, "assignment_peer.py", setup.bin_dir, peer, work)
        return works

    def tables(works: Times) -> Iterator[str]:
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
        leads = {
            work: best / times["cumatrix"]
            for work, times in works.items()
            if (best := best_of(times, peers))
        }
        name = f"{form} assignment, against {' and '.join(peers)}"
        yield from worst(name, Unit.TIMES, each, leads)
        if leads and mean:
            yield Target(
                "the same, geometric mean", Unit.TIMES, mean, geometric_mean(leads.values())
            )

    return Part(f"{form}-matchings-{device}", device, measure, tables, targets)


def write_targets(path: Path, targets: int, frames: int) -> None:
    """Constant velocities, with one target to a unit of area at the middle frame."""
    speed, noise = 0.5, 0.1
    draw = random.Random(1)
    with path.open("w") as file:
        file.write("frame,x,y\n")
        for _ in range(targets):
            axes = [(draw.uniform(0, math.sqrt(targets)), draw.gauss(0, speed)) for _ in "xy"]
            for frame in range(frames):
                x, y = (at + v * (frame - frames // 2) + draw.gauss(0, noise) for at, v in axes)
                file.write(f"{frame},{x:.4f},{y:.4f}\n")


def card_mebibytes() -> int:
    used = output_of("nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits")
    return sum(map(int, used.split()))


def time_tracking(setup: Setup, detections: Path, option: str) -> dict[str, float]:
    """The whole process is timed. A second run is watched for its memory."""
    command = [str(setup.bin_dir / "track-points"), "--use-gpu=yes", "--closed", "--json", option]
    command += [str(detections), "/dev/null"]
    start = time.perf_counter()
    result = printed_by(*command)
    seconds = time.perf_counter() - start
    idle = peak = card_mebibytes()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        while run.poll() is None:
            peak = max(peak, card_mebibytes())
    return {
        "gap": result["gap"],
        "passes": result["passes"],
        "seconds": seconds,
        "MiB": peak - idle,
    }


def measure_tracking(setup: Setup) -> Figures:
    with tempfile.TemporaryDirectory() as folder:
        detections = Path(folder, "detections.csv")
        write_targets(detections, 400, 400)
        return {stop: time_tracking(setup, detections, stop) for stop in (ROUGH_STOP, "--gap=1e-6")}


def tracking_table(runs: Figures) -> Iterator[str]:
    rows = (
        [
            f"`{stop}`",
            f"{run['gap']:.4%}",
            f"{run['passes']}",
            f"{run['seconds']:.1f}",
            f"{run['MiB']:,}",
        ]
        for stop, run in runs.items()
    )
    header = ["stop", "gap", "passes", "seconds", "MiB on the card"]
    yield table("400 targets in 400 frames on DEVICE:", header, rows)


def tracking_targets(runs: Figures) -> Iterator[Target]:
    run = runs[ROUGH_STOP]
    yield Target("tracking 400 x 400, gap in percent", Unit.COST, 1, 100 * run["gap"])
    yield Target("the same, seconds", Unit.COST, 10, run["seconds"])
    yield Target("the same, GB", Unit.COST, 4, run["MiB"] * 2**20 / 1e9)


def measure_links(setup: Setup) -> Figures:
    return dict(run_script("tracking_peer.py", setup.bin_dir, *filter(None, [setup.mot15])))


def links_table(scenes: Figures) -> Iterator[str]:
    rows = (
        [name, f"{s['links']:,}", f"{s['cumatrix']:.1%}", f"{s['SciPy']:.1%}", f"{s['gap']:.2%}"]
        for name, s in scenes.items()
    )
    header = ["data", "true links", "`track-points`", "frame by frame", "gap"]
    yield table("The share of true links that is recovered:", header, rows)


def sizes_part(device: Device, title: str, most_seconds: dict[str, float]) -> Part:
    def tables(scenes: dict[str, Figures]) -> Iterator[str]:
        rows = (
            [name, who, f"{s['recall']:.1%}", f"{s['precision']:.1%}", f"{s['seconds']:.2f}"]
            for name, scores in scenes.items()
            for who, s in scores.items()
        )
        yield table(title, ["targets x frames", "tracker", "recall", "precision", "seconds"], rows)

    def targets(scenes: dict[str, Figures]) -> Iterator[Target]:
        for name, most in most_seconds.items():
            seconds = scenes[name]["cumatrix"]["seconds"]
            yield Target(f"tracking, {name}, seconds", Unit.COST, most, seconds)

    def measure(setup: Setup) -> dict[str, Figures]:
        return dict(run_script("tracking_sizes_peer.py", device, setup.bin_dir))

    return Part(f"tracking-sizes-{device}", device, measure, tables, targets)


def measure_boxes(setup: Setup) -> Figures:
    if setup.mot15 is None:
        raise NotMeasured("it needs --mot15")
    return dict(run_script("boxes_peer.py", setup.bin_dir, setup.mot15))


def boxes_table(sequences: Figures) -> Iterator[str]:
    rows = ([name, f"{s['mota']:.1%}", f"{s['idf1']:.1%}"] for name, s in sequences.items())
    yield table("MOTChallenge 2015, with no options:", ["sequence", "MOTA", "IDF1"], rows)


PARTS = (
    Part("passes-gpu", "gpu", lambda setup: setup.times("gpu pass"), passes_table, passes_targets),
    matchings_part("gpu", "Linear assignment on DEVICE:", {"1 x 4096": 5, "1024 x 256": 100}),
    matchings_part("cpu", "On one core of DEVICE:", {"1 x 4096": 1}),
    costs_part("gpu", "dense", "One matrix of doubles on DEVICE:", each=10, mean=30),
    costs_part("cpu", "dense", "One matrix of doubles on one core of DEVICE:", each=1, mean=2),
    costs_part("cpu", "sparse", "A sparse matrix on one core of DEVICE:", each=1, mean=None),
    Part("tracking-gpu", "gpu", measure_tracking, tracking_table, tracking_targets),
    sizes_part(
        "cpu", "On one core of DEVICE:", {"Brownian, 100 x 50": 0.1, "Brownian, 10,000 x 50": 5}
    ),
    sizes_part("gpu", "On DEVICE:", {"Brownian, 100,000 x 100": 5}),
    Part("tracking-boxes", "cpu", measure_boxes, boxes_table),
    Part("tracking-quality", "cpu", measure_links, links_table),
)
