"""Tracks simulated targets in rising numbers, and prints JSON.

Usage: tracking_sizes_peer.py cpu BIN_DIR   The tool's whole process, beside trackpy, on one core.
       tracking_sizes_peer.py gpu           The Python package on a GPU, with no files.
"""

import importlib
import json
import os
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from measure import printed_by

Array = Any
Score = dict[str, float]


def simulate(motion: str, targets: int, frames: int) -> Array:
    """Rows of frame, x, y and the true track, which is -1 for clutter."""
    random = np.random.default_rng(5)
    side = 10 * targets**0.5
    places, velocities = random.uniform(0, side, (targets, 2)), random.normal(0, 3, (targets, 2))
    names, rows = np.arange(targets), []
    for frame in range(frames):
        seen = np.column_stack([places + random.normal(0, 0.1, places.shape), names])
        alarms = random.uniform(0, side, (random.binomial(targets, 0.05), 3))
        alarms[:, 2] = -1
        both = np.concatenate([seen[random.random(targets) >= 0.05], alarms])
        rows.append(np.insert(both, 0, frame, axis=1))
        velocities += random.normal(0, 0.2, places.shape)
        places += velocities if motion == "directed" else random.normal(0, 1, places.shape)
        has_left = ((places < 0) | (places >= side)).any(axis=1)
        places %= side
        names[has_left] = names.max() + 1 + np.arange(has_left.sum())
    return np.concatenate(rows)


def successors(tracks: Array) -> Array:
    """Each row's next in its track, or -1. The rows are in the order of time."""
    order = np.argsort(tracks, kind="stable")
    is_link = (np.diff(tracks[order]) == 0) & (tracks[order[1:]] >= 0)
    following = np.full(len(tracks), -1)
    following[order[:-1][is_link]] = order[1:][is_link]
    return following


def score(rows: Array, tracks: Array, seconds: float) -> Score:
    true, found = successors(rows[:, 3]), successors(tracks)
    right = ((true == found) & (true >= 0)).sum()
    return {
        "recall": right / (true >= 0).sum(),
        "precision": right / (found >= 0).sum(),
        "seconds": seconds,
    }


def by_tool(rows: Array, bin_dir: Path) -> Score:
    with tempfile.TemporaryDirectory() as folder:
        given, found = Path(folder, "detections.csv"), Path(folder, "tracks.csv")
        np.savetxt(given, rows[:, :3], "%d,%.4f,%.4f", header="frame,x,y", comments="")
        # A child of this script would start with its peak of memory, so GNU time stands between.
        peak = Path(folder, "peak")
        tool = "time", "--format=%M", f"--output={peak}", bin_dir / "track-points"
        start = time.perf_counter()
        printed_by(*tool, "--use-gpu=no", "--json", given, found)
        seconds = time.perf_counter() - start
        tracks = np.loadtxt(found, delimiter=",", skiprows=1)[:, -1]
        return score(rows, tracks, seconds) | {"megabytes": int(peak.read_text()) * 1024 / 1e6}


def by_trackpy(rows: Array, search_ranges: tuple[float, ...]) -> Score:
    """The best of the ranges, with a memory of one or two frames."""
    trackpy, pandas = map(importlib.import_module, ("trackpy", "pandas"))
    trackpy.quiet()
    table = pandas.DataFrame(rows[:, :3], columns=["frame", "x", "y"])
    scores = []
    for search_range in search_ranges:
        for memory in (1, 2):
            start = time.perf_counter()
            linked = trackpy.link(table, search_range, memory=memory, adaptive_stop=1)
            seconds = time.perf_counter() - start
            scores.append(score(rows, linked.sort_index().particle.to_numpy(), seconds))
    return max(scores, key=lambda each: each["recall"] + each["precision"])


def on_gpu(rows: Array) -> Score:
    cumatrix = importlib.import_module("cumatrix")
    cumatrix.track(rows[:2000, :3], device="cuda")
    start = time.perf_counter()
    tracks = cumatrix.track(rows[:, :3], device="cuda")
    return score(rows, tracks, time.perf_counter() - start)


def main() -> None:
    scores = {}
    if sys.argv[1] == "gpu":
        for motion in ("Brownian", "directed"):
            scores[f"{motion}, 100,000 x 100"] = {"cumatrix": on_gpu(simulate(motion, 100000, 100))}
    else:
        os.environ["CUMATRIX_NUM_THREADS"] = "1"
        for motion, targets, search_ranges in (
            ("Brownian", 100, (3.5, 4, 4.5)),
            ("directed", 100, (6, 8, 10)),
            ("Brownian", 1000, (3.5, 4, 4.5)),
            ("Brownian", 10000, (4,)),
        ):
            rows = simulate(motion, targets, 50)
            scores[f"{motion}, {targets:,} x 50"] = {
                "cumatrix": by_tool(rows, Path(sys.argv[2])),
                "trackpy": by_trackpy(rows, search_ranges),
            }
    print(json.dumps(scores))


if __name__ == "__main__":
    main()
