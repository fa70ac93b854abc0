"""Measures cumatrix beside its peers and limits, and rewrites the manual's figures.

A part that is not measured keeps its recorded results.
"""

import argparse
import datetime
import json
import os
import sys
import time
from importlib import metadata
from pathlib import Path
from typing import Any

import api
import assignment
import dot
import fft
import files
import fills
import formulas
import host_calls
import optimiser
import page
import python_package
import ranks
import rbm
import rbm_quality
import repeatable
import samples
import shapes
import stats
import streams
import swarm
import tracking
from measure import NotMeasured, Setup, find_cpu, find_gpu, output_of
from report import Part, Records

SUITES = (
    api,
    shapes,
    streams,
    host_calls,
    fft,
    stats,
    formulas,
    repeatable,
    fills,
    samples,
    rbm,
    rbm_quality,
    optimiser,
    swarm,
    assignment,
    tracking,
    dot,
    ranks,
    files,
    python_package,
)
PARTS: list[Part] = [part for suite in SUITES for part in suite.PARTS]
PEER_PACKAGES = (
    *("torch", "cupy", "jax", "numpy", "numexpr", "scipy", "sklearn", "kaldi_native_io"),
    *("cma", "ioh", "trackpy", "lap"),
)
DOCS = Path(__file__).resolve().parent.parent / "docs"
FORMAT = 1


def software(setup: Setup) -> dict[str, str]:
    versions = {"cumatrix": output_of(setup.bin_dir / "rand-matrix", "--version").split()[-1]}
    installed = metadata.packages_distributions()
    for package in PEER_PACKAGES:
        for name in installed.get(package, ())[:1]:
            versions[name] = metadata.version(name)
    return versions


def measure(part: Part, setup: Setup) -> dict[str, Any]:
    device = find_gpu(setup.bin_dir) if part.device == "gpu" else find_cpu()
    start = time.perf_counter()
    # Five digits are more than any of these figures has.
    results = json.loads(
        json.dumps(part.measure(setup)), parse_float=lambda x: float(f"{float(x):.5g}")
    )
    print(f"{part.name} took {time.perf_counter() - start:.0f} s", file=sys.stderr)
    date = datetime.date.today().isoformat()
    return {"device": device, "date": date, "software": software(setup), "results": results}


def load(path: Path) -> Records:
    if not path.exists():
        return {}
    stored = json.loads(path.read_text())
    if stored["format"] != FORMAT:
        sys.exit(f"{path} has format {stored['format']}, and this script reads {FORMAT}.")
    return dict(stored["parts"])


def replace(path: Path, text: str) -> None:
    partial = path.with_name(path.name + ".partial")
    partial.write_text(text)
    os.replace(partial, path)


def existing_path(text: str) -> Path:
    if not Path(text).exists():
        raise argparse.ArgumentTypeError(f"{text} does not exist")
    return Path(text).resolve()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    names = dict.fromkeys(["gpu", "cpu", *(part.name for part in PARTS)])
    add(
        "--bin",
        type=existing_path,
        help="the folder with cumatrix-bench and the tools; without it, nothing is measured",
    )
    add("--only", nargs="+", choices=names, metavar="PART", help=f"some of: {', '.join(names)}")
    add(
        "--kaldi-times",
        type=existing_path,
        help="a TSV file of Kaldi's times on this card: a column 'call', and one for each shape",
    )
    add("--kaldi-tools", type=existing_path, help="the bin/ of an installed Kaldi")
    add("--mot15", type=existing_path, help="a folder with TUD-Campus-det.txt and -gt.txt")
    add("--nist", type=existing_path, help="a folder with NIST's nonlinear regressions, as .dat")
    add("--proteins", type=existing_path, help="a folder with PGM's alignments, as *_MSA.fasta.gz")
    add("--check", action="store_true", help="only fail if the page is not what the results give")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    stored = DOCS / "performance.json"
    records = load(stored)
    if arguments.bin and not arguments.check:
        setup = Setup(
            arguments.bin,
            arguments.kaldi_times,
            arguments.kaldi_tools,
            arguments.mot15,
            arguments.nist,
            arguments.proteins,
        )
        for part in PARTS:
            if arguments.only and not {part.name, part.device} & {*arguments.only}:
                continue
            print(f"Measuring {part.name}", file=sys.stderr)
            try:
                records[part.name] = measure(part, setup)
            except NotMeasured as cause:
                print(f"{part.name} keeps its recorded results: {cause}", file=sys.stderr)
                continue
            replace(stored, json.dumps({"format": FORMAT, "parts": records}, indent=1) + "\n")
            print(page.tables_of(part, records[part.name]), end="\n\n", flush=True)

    for path, text in page.render(DOCS, PARTS, records).items():
        if not arguments.check:
            replace(path, text)
        elif path.read_text() != text:
            sys.exit(f"{path} is not what {stored.name} gives. Run bench/run.py to rewrite it.")


if __name__ == "__main__":
    main()
