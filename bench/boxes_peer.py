"""Scores track-points on MOTChallenge's sequences with motmetrics, and prints JSON.

Usage: boxes_peer.py BIN_DIR MOT15_DIR
"""

import importlib
import json
import sys
import tempfile
from pathlib import Path

import numpy as np
from measure import output_of


def main() -> None:
    bin_dir, folder = map(Path, sys.argv[1:])
    vars(np)["asfarray"] = lambda values: np.asarray(values, float)  # motmetrics is for NumPy 1.
    metrics = importlib.import_module("motmetrics")
    scores = {}
    for detections in sorted(folder.glob("*-det.txt")):
        name = detections.name.removesuffix("-det.txt")
        with tempfile.TemporaryDirectory() as scratch:
            output_of(bin_dir / "track-points", detections, results := Path(scratch, "results.txt"))
            found = metrics.io.loadtxt(results, fmt="mot15-2D")
        truth = metrics.io.loadtxt(folder / f"{name}-gt.txt", fmt="mot15-2D", min_confidence=1)
        events = metrics.utils.compare_to_groundtruth(truth, found, "iou", distth=0.5)
        summary = metrics.metrics.create().compute(events, metrics=["mota", "idf1"])
        scores[name] = summary.iloc[0].to_dict()
    print(json.dumps(scores))


if __name__ == "__main__":
    main()
