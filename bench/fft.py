"""The Fourier transforms, beside Kaldi's."""

import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from measure import NotMeasured, Setup, Times, output_of
from report import Part, Target, Unit, leads_over, number, table, worst

SOURCE = Path(__file__).with_name("fft-bench.cc")


def best_times(setup: Setup) -> dict[str, float]:
    works = setup.groups("^fft/", statistic="least")["fft"]
    return {f"{work} {way}": took for work, ways in works.items() for way, took in ways.items()}


def measure(setup: Setup) -> Times:
    """Compiles the same source against the Kaldi that is installed around its tools."""
    if setup.kaldi_tools is None:
        raise NotMeasured("it needs --kaldi-tools")
    include, lib = (setup.kaldi_tools.parent / name for name in ("include", "lib"))
    with tempfile.TemporaryDirectory() as folder:
        output_of(
            # With this version, Kaldi's headers need none of OpenFst's.
            *("c++", "-std=c++17", "-O2", "-DOPENFST_VER=10800", f"-I{include}/kaldi"),
            *(SOURCE, f"-L{lib}", f"-Wl,-rpath,{lib}", "-lkaldi-matrix", "-lkaldi-base"),
            *("-lbenchmark_main", "-lbenchmark", "-o", Path(folder, "cumatrix-bench")),
        )
        theirs = best_times(replace(setup, bin_dir=Path(folder)))
    return {
        work: {"cumatrix": took, "Kaldi": theirs[work]} for work, took in best_times(setup).items()
    }


def tables(works: Times) -> Iterator[str]:
    rows: dict[str, dict[str, str]] = defaultdict(dict)
    for work, lead in leads_over("Kaldi", works).items():
        call, points, way = work.rsplit(" ", 2)
        if way == "forward":
            rows[call][points] = f"{number(works[work]['cumatrix'])} ({lead:.1f}x)"
    sizes = sorted({points for cells in rows.values() for points in cells}, key=int)
    yield table(
        "Forward transforms on one core of DEVICE, with the speed over Kaldi's in brackets:",
        ["call", *sizes],
        ([call, *(cells.get(points, "") for points in sizes)] for call, cells in rows.items()),
    )


def targets(works: Times) -> Iterator[Target]:
    return worst("FFTs against Kaldi", Unit.TIMES, 1, leads_over("Kaldi", works))


PARTS = (Part("fft-cpu", "cpu", measure, tables, targets),)
