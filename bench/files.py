"""Times the file tools beside Kaldi's, and prints the tables of docs/performance-files.md.

Usage: files.py BIN_DIR KALDI_BIN_DIR [SCRATCH_DIR]. It needs about 5 GB of scratch space.
"""

import filecmp
import os
import random
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter

from report import find_cpu, print_table

COLUMNS = 40
RUNS = 5
OUTPUT = "out.ark"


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


def measure(command: str, *bin_dirs: Path) -> list[Run]:
    """Returns each build's best time and its peak of memory. The builds take turns.

    The median would measure a virtual machine's host, which takes back idle pages every few
    seconds, and then adds half a second to whichever run next fills the page cache.
    """
    rounds = [[run(bin_dir, command) for bin_dir in bin_dirs] for _ in range(RUNS)]
    return [
        Run(min(r.seconds for r in runs), max(r.mebibytes for r in runs))
        for runs in zip(*rounds, strict=True)
    ]


def write_features(ours: Path, name: str, total_bytes: int, rows: range) -> None:
    """Writes a binary archive of normal values, with entries of unequal lengths."""
    pool_rows = 100_000
    command = f"--use-gpu=no --dist=normal --stddev=5 --rows={pool_rows} --cols={COLUMNS} pool"
    run(ours, "rand-matrix " + command)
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
        sys.exit(f"The outputs differ: {command}")
    os.remove("expected")


def compare(ours: Path, kaldi: Path) -> None:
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
    rows = []
    for work, command in cases.items():
        if not command.endswith(",t:"):
            check_same_output(command + OUTPUT, ours, kaldi)
        cells = [work]
        for target in (OUTPUT, "/dev/null"):
            mine, theirs = measure(command + target, ours, kaldi)
            ratio = theirs.seconds / mine.seconds
            cells += [f"{mine.seconds:.2f}", f"{theirs.seconds:.2f}", f"**{ratio:.1f}**"]
        rows.append(cells)
    header = ["work", "to a file", "Kaldi", "ratio", "to /dev/null", "Kaldi", "ratio"]
    print_table(f"Seconds on {find_cpu()}, {len(os.sched_getaffinity(0))} cores", header, rows)


def scale(ours: Path, kaldi: Path) -> None:
    rows = []
    for command in ("copy-feats ark:{0} ark:/dev/null", "matrix-sum ark:{0} ark:{0} ark:/dev/null"):
        for size in ("100MB", "1GB"):
            runs = measure(command.format(size + ".ark"), ours, kaldi)
            cells = [f"{r.seconds:.3f}" for r in runs] + [f"{r.mebibytes:,.0f}" for r in runs]
            rows.append([f"`{command.split()[0]}`, {size}", *cells])
    print_table("At ten times the size", ["work", "seconds", "Kaldi", "peak MiB", "Kaldi"], rows)


def main() -> None:
    if len(sys.argv) not in (3, 4) or shutil.which("time") is None:
        sys.exit(f"{__doc__}It also needs GNU time.")
    ours, kaldi = (Path(argument).resolve() for argument in sys.argv[1:3])
    with tempfile.TemporaryDirectory(dir=sys.argv[3] if len(sys.argv) == 4 else None) as scratch:
        os.chdir(scratch)
        prepare(ours, kaldi)
        compare(ours, kaldi)
        scale(ours, kaldi)


if __name__ == "__main__":
    main()
