"""Tracking, beside trackpy, SORT and matching frame by frame."""

import math
import random
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from measure import NotMeasured, Setup, output_of, printed_by, run_script
from report import (
    Device,
    Part,
    Target,
    Unit,
    table,
    worst,
)

Figures = dict[str, dict[str, float]]
ROUGH_STOP = "--gap=0.01"
SORT_SCORES = {
    "PETS09-S2L1": {"mota": 0.619, "idf1": 0.351},
    "KITTI-17": {"mota": 0.602, "idf1": 0.711},
}
DIRECTED, LARGE = "directed, 100 x 50", "Brownian, 10,000 x 50"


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
    name = "closed tracking of 400 x 400"
    yield Target(f"{name}, gap in percent", Unit.COST, 1, 100 * run["gap"])
    yield Target(f"{name}, seconds", Unit.COST, 10, run["seconds"])
    yield Target(f"{name}, GB", Unit.COST, 4, run["MiB"] * 2**20 / 1e9)


def measure_links(setup: Setup) -> Figures:
    return dict(run_script("tracking_peer.py", setup.bin_dir, *filter(None, [setup.mot15])))


def links_table(scenes: Figures) -> Iterator[str]:
    rows = (
        [name, f"{s['links']:,}", f"{s['cumatrix']:.1%}", f"{s['SciPy']:.1%}", f"{s['gap']:.2%}"]
        for name, s in scenes.items()
    )
    header = ["data", "true links", "`track-points`", "frame by frame", "gap"]
    yield table("The share of true links that is recovered:", header, rows)


def against_trackpy(scenes: dict[str, Figures], figure: str) -> dict[str, float]:
    """Our figure over trackpy's, in each scene."""
    return {
        name: scores["cumatrix"][figure] / scores["trackpy"][figure]
        for name, scores in scenes.items()
    }


def leads_over_trackpy(scenes: dict[str, Figures]) -> dict[str, float]:
    return {name: 1 / cost for name, cost in against_trackpy(scenes, "seconds").items()}


def small_scene_targets(scenes: dict[str, Figures]) -> Iterator[Target]:
    for figure, wanted in (("recall", 0.96), ("precision", 0.94)):
        shares = against_trackpy(scenes, figure)
        yield from worst(f"tracking's {figure}, of trackpy's", Unit.SHARE, 1, shares)
        share = scenes[DIRECTED]["cumatrix"][figure]
        yield Target(f"tracking's {figure}", Unit.SHARE, wanted, share, DIRECTED)
    yield from worst("tracking against trackpy", Unit.TIMES, 1, leads_over_trackpy(scenes))
    yield Target("tracking, MB", Unit.COST, 400, scenes[LARGE]["cumatrix"]["megabytes"], LARGE)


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
            yield Target("tracking, seconds", Unit.COST, most, seconds, name)
        if device == "cpu":
            yield from small_scene_targets(scenes)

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


def boxes_targets(sequences: Figures) -> Iterator[Target]:
    for name, scores in SORT_SCORES.items():
        for score, wanted in scores.items():
            label = f"{score.upper()} of boxes, against SORT's"
            yield Target(label, Unit.SHARE, wanted, sequences[name][score], name)


PARTS = (
    Part("tracking-gpu", "gpu", measure_tracking, tracking_table, tracking_targets),
    sizes_part("cpu", "On one core of DEVICE:", {"Brownian, 100 x 50": 0.1, LARGE: 5}),
    sizes_part("gpu", "On DEVICE:", {"Brownian, 100,000 x 100": 5, "directed, 100,000 x 100": 5}),
    Part("tracking-boxes", "cpu", measure_boxes, boxes_table, boxes_targets),
    Part("tracking-quality", "cpu", measure_links, links_table),
)
