"""The file tools, beside Kaldi's. This needs GNU time, and about 5 GB in the temporary folder."""

import filecmp
import os
import random
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from time import perf_counter
from typing import Any

from measure import NotMeasured, Setup, Times, microseconds_for, output_of
from report import Part, Target, Unit, ratio, table, worst

Runs = dict[str, dict[str, Any]]  # By work and then by who did it.

COLUMNS = 40
RUNS = 5
OUTPUT = "out.ark"
TARGETS = {"a file": OUTPUT, "/dev/null": "/dev/null"}
BUILDS = ("cumatrix", "Kaldi")


@dataclass(frozen=True)
class Run:
    seconds: float
    mebibytes: float


def run(bin_dir: Path, command: str) -> Run:
    tool, *arguments = command.split()
    Path(OUTPUT).unlink(missing_ok=True)
    # A child of this script would start with its peak of memory, so GNU time stands between.
    words = ["time", "--format=%M", "--output=memory", str(bin_dir / tool), *arguments]
    start = perf_counter()
    subprocess.run(words, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return Run(perf_counter() - start, int(Path("memory").read_text()) / 1024)


def measure(command: str, *bin_dirs: Path) -> Runs:
    """Returns each build's best time and its peak of memory. The builds take turns.

    The median would measure a virtual machine's host, which takes back idle pages every few
    seconds, and then adds half a second to whichever run next fills the page cache.
    """
    rounds = [[run(bin_dir, command) for bin_dir in bin_dirs] for _ in range(RUNS)]
    return {
        who: asdict(Run(min(r.seconds for r in runs), max(r.mebibytes for r in runs)))
        for who, *runs in zip(BUILDS, *rounds, strict=True)
    }


def write_features(ours: Path, name: str, total_bytes: int, rows: range) -> None:
    """Writes a binary archive of normal values, with entries of unequal lengths."""
    pool_rows = 100_000
    command = f"--use-gpu=no --dist=normal --stddev=5 --rows={pool_rows} --cols={COLUMNS} pool"
    run(ours, "rand-matrix --seed=0 " + command)
    pool = Path("pool").read_bytes()[-pool_rows * COLUMNS * 4 :]
    chance = random.Random(0)
    with open(name, "wb") as archive:
        while archive.tell() < total_bytes:
            count = chance.choice(rows)
            start = chance.randrange(pool_rows - count) * COLUMNS * 4
            sizes = b"".join(b"\4" + size.to_bytes(4, "little") for size in (count, COLUMNS))
            archive.write(b"utt%011d \0BFM " % archive.tell() + sizes)
            archive.write(pool[start : start + count * COLUMNS * 4])


def prepare(ours: Path, kaldi: Path) -> None:
    utterances = range(100, 1500)
    write_features(ours, "1GB.ark", 10**9, utterances)
    write_features(ours, "100MB.ark", 10**8, utterances)
    write_features(ours, "small.ark", 10**8, range(1, 4))
    run(kaldi, "copy-feats ark:100MB.ark ark,t:text.ark")
    run(ours, "copy-feats ark:1GB.ark ark,scp:1GB.ark,1GB.scp")
    for method in (1, 3, 5):
        run(
            kaldi, f"copy-feats --compress --compression-method={method} ark:1GB.ark ark:cm{method}"
        )
    os.sync()


def check_same_output(command: str, ours: Path, kaldi: Path) -> None:
    run(kaldi, command)
    os.replace(OUTPUT, "expected")
    run(ours, command)
    if not filecmp.cmp(OUTPUT, "expected", shallow=False):
        raise RuntimeError(f"The outputs differ: {command}")
    os.remove("expected")


def compare(ours: Path, kaldi: Path) -> Runs:
    cases = {
        "copy 1 GB": "copy-feats ark:1GB.ark ark:",
        "the same from a list": "copy-feats scp:1GB.scp ark:",
        "copy 100 MB in entries of 1 to 3 rows": "copy-feats ark:small.ark ark:",
        "text in, 25 million values": "copy-feats ark:text.ark ark:",
        "text out, the same": "copy-feats ark:100MB.ark ark,t:",
        "decode to 1 GB, the default method": "copy-feats ark:cm1 ark:",
        "decode to 1 GB, two bytes": "copy-feats ark:cm3 ark:",
        "decode to 1 GB, one byte": "copy-feats ark:cm5 ark:",
        "compress 100 MB, the default method": "copy-feats --compress ark:100MB.ark ark:",
    }
    results = {}
    for work, command in cases.items():
        if not command.endswith(",t:"):
            check_same_output(command + OUTPUT, ours, kaldi)
        results[work] = {to: measure(command + name, ours, kaldi) for to, name in TARGETS.items()}
    return results


def scale(ours: Path, kaldi: Path) -> Runs:
    return {
        f"`{command.split()[0]}`, {size}": measure(command.format(size + ".ark"), ours, kaldi)
        for command in (
            "copy-feats ark:{0} ark:/dev/null",
            "matrix-sum ark:{0} ark:{0} ark:/dev/null",
        )
        for size in ("100MB", "1GB")
    }


@contextmanager
def in_scratch_folder() -> Iterator[None]:
    before = Path.cwd()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        try:
            yield
        finally:
            os.chdir(before)


def measure_files(setup: Setup) -> dict[str, Runs]:
    if not setup.kaldi_tools or not shutil.which("time"):
        raise NotMeasured("it needs --kaldi-tools and GNU time")
    builds = setup.bin_dir, setup.kaldi_tools
    with in_scratch_folder():
        prepare(*builds)
        return {"speed": compare(*builds), "scale": scale(*builds)}


def files_tables(results: dict[str, Runs]) -> Iterator[str]:
    rows = []
    for work, by_target in results["speed"].items():
        rows.append([work])
        for runs in by_target.values():
            ours, theirs = (runs[who]["seconds"] for who in BUILDS)
            rows[-1] += [f"{ours:.2f}", f"{theirs:.2f}", ratio(theirs, ours, ".1f")]
    header = [cell for target in TARGETS for cell in (f"to {target}", "Kaldi", "ratio")]
    yield table("Seconds for `copy-feats` on DEVICE:", ["work", *header], rows)
    rows = [
        [
            work,
            *(f"{runs[who]['seconds']:.3f}" for who in BUILDS),
            *(f"{runs[who]['mebibytes']:,.0f}" for who in BUILDS),
        ]
        for work, runs in results["scale"].items()
    ]
    yield table("At ten times the size:", ["work", "seconds", "Kaldi", "peak MiB", "Kaldi"], rows)


def files_targets(results: dict[str, Runs]) -> Iterator[Target]:
    for start, wanted in (("copy 1 GB", 1), ("text", 4), ("decode", 2)):
        leads = {
            f"{work}, to {target}": runs["Kaldi"]["seconds"] / runs["cumatrix"]["seconds"]
            for work, by_target in results["speed"].items()
            for target, runs in by_target.items()
            if work.startswith(start)
        }
        yield from worst(f"`copy-feats`, {start}, against Kaldi", Unit.TIMES, wanted, leads)


def measure_multiply(setup: Setup) -> Times:
    tool, files = setup.bin_dir / "matrix-multiply", ("a.npy", "a.npy", "product.npy")
    results = {}
    with in_scratch_folder():
        for side in (2048, 8192):
            output_of(
                setup.bin_dir / "rand-matrix",
                "--use-gpu=no",
                "--seed=0",
                f"--rows={side}",
                f"--cols={side}",
                "a.npy",
            )
            results[str(side)] = {
                option: microseconds_for(tool, option, *files, runs=3)
                for option in ("--use-gpu=yes", "--use-gpu=no")
            }
    return results


def multiply_table(sides: Times) -> Iterator[str]:
    rows = ([side, *(f"{t / 1e6:.2f}" for t in times.values())] for side, times in sides.items())
    header = ["side", "`--use-gpu=yes`", "`--use-gpu=no`"]
    yield table("Seconds for `matrix-multiply` on DEVICE and its host:", header, rows)


PARTS = (
    Part("files-cpu", "cpu", measure_files, files_tables, files_targets),
    Part("files-gpu", "gpu", measure_multiply, multiply_table),
)
