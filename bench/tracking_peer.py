"""Scores track-points beside SciPy's frame-by-frame matching, and prints JSON.

Usage: tracking_peer.py BIN_DIR [MOT15_DIR]
"""

import json
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from measure import printed_by
from scipy.optimize import linear_sum_assignment

Array = Any
Links = set[tuple[int, int]]
FIXTURES = Path(__file__).parent.parent / "tests/fixtures/assignment"


@dataclass
class Scene:
    name: str
    frames: Array
    points: Array
    truth: Array  # Negative for a false alarm.
    options: tuple[str, ...] = ()


def links_of(frames: Array, tracks: Array) -> Links:
    """Pairs of rows that follow each other in a track."""
    order = np.lexsort((frames, tracks)).tolist()
    return {(a, b) for a, b in pairwise(order) if tracks[a] == tracks[b] and tracks[a] >= 0}


def frame_by_frame(scene: Scene) -> Links:
    """The least total distance between each frame and the next."""
    links: Links = set()
    for before, after in pairwise(np.unique(scene.frames)):
        a, b = np.flatnonzero(scene.frames == before), np.flatnonzero(scene.frames == after)
        distances = np.linalg.norm(scene.points[a, None] - scene.points[None, b], axis=2)
        rows, cols = linear_sum_assignment(distances)
        links.update(zip(a[rows].tolist(), b[cols].tolist(), strict=True))
    return links


def track(bin_dir: Path, scene: Scene) -> tuple[Links, float]:
    with tempfile.TemporaryDirectory() as folder:
        given, found = Path(folder, "detections.csv"), Path(folder, "tracks.csv")
        table = np.column_stack([scene.frames, scene.points])
        np.savetxt(given, table, delimiter=",", header="frame,x,y", comments="")
        result = printed_by(bin_dir / "track-points", "--json", *scene.options, given, found)
        tracks = np.loadtxt(found, delimiter=",", skiprows=1)[:, -1]
    return links_of(scene.frames, tracks), result["gap"]


def cluttered(scene: Scene) -> Scene:
    """It misses a tenth of the detections, and adds as many false alarms."""
    random = np.random.default_rng(1)
    kept = random.random(len(scene.frames)) >= 0.1
    count = int((~kept).sum())
    alarms = random.uniform(scene.points.min(axis=0), scene.points.max(axis=0), (count, 2))
    return Scene(
        f"{scene.name}, with clutter",
        np.concatenate([scene.frames[kept], random.choice(scene.frames, count)]),
        np.concatenate([scene.points[kept], alarms]),
        np.concatenate([scene.truth[kept], np.full(count, -1)]),
    )


def synthetic_scenes() -> Iterator[Scene]:
    for name in ("easy", "medium", "hard"):
        table = np.loadtxt(FIXTURES / f"{name}-60x20.csv", delimiter=",", skiprows=1)
        columns = table[:, 0], table[:, 1:3], table[:, 3]
        yield Scene(f"{name}, `--closed`", *columns, ("--closed",))
        if name == "hard":
            options = ("--closed", "--distance-weight=1")
            yield Scene(f"{name}, `{' '.join(options)}`", *columns, options)
        yield Scene(name, *columns)
        yield cluttered(Scene(name, *columns))


def identify(detections: Array, truth: Array) -> Array:
    """Each detection's true track, where the boxes' intersection is half their union or more."""
    tracks = np.full(len(detections), -1.0)
    for frame in np.unique(detections[:, 0]):
        rows, true = np.flatnonzero(detections[:, 0] == frame), truth[truth[:, 0] == frame]
        a, b = detections[rows, None, 2:6], true[None, :, 2:6]
        ends = np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:])
        shared = (ends - np.maximum(a[..., :2], b[..., :2])).clip(0).prod(axis=2)
        overlap = shared / (a[..., 2:].prod(axis=2) + b[..., 2:].prod(axis=2) - shared)
        overlap[overlap < 0.5] = 0
        for row, col in zip(*linear_sum_assignment(overlap, maximize=True), strict=True):
            tracks[rows[row]] = true[col, 1] if overlap[row, col] > 0 else -1
    return tracks


def mot_scenes(folder: Path) -> Iterator[Scene]:
    truth = np.loadtxt(folder / "TUD-Campus-gt.txt", delimiter=",")
    detections = np.loadtxt(folder / "TUD-Campus-det.txt", delimiter=",")
    detections[:, 1] = identify(detections, truth)
    for name, table in (("detections", detections), ("true boxes", truth)):
        for every, which in ((1, ""), (3, ", every third frame")):
            rows = table[(table[:, 0] - 1) % every == 0]
            centres = rows[:, 2:4] + rows[:, 4:6] / 2
            yield Scene(f"TUD-Campus {name}{which}", rows[:, 0], centres, rows[:, 1])


def main() -> None:
    bin_dir, *mot15 = map(Path, sys.argv[1:])
    scores = {}
    for scene in [*synthetic_scenes(), *(mot_scenes(mot15[0]) if mot15 else ())]:
        true = links_of(scene.frames, scene.truth)
        ours, gap = track(bin_dir, scene)
        scores[scene.name] = {
            "links": len(true),
            "cumatrix": len(ours & true) / len(true),
            "SciPy": len(frame_by_frame(scene) & true) / len(true),
            "gap": gap,
        }
    print(json.dumps(scores))


if __name__ == "__main__":
    main()
