"""Runs clang-tidy on each C and C++ source, as the first of the given builds compiles it.

Usage: tidy.py CLANG_TIDY BUILD_DIR...

Much of clang-tidy's time goes to the standard headers, so a folder's sources are checked joined
into one file. If that finds anything, they are checked one by one, which gives the true places.
So two private names that clash in a folder cost time, and nothing else.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MAX_JOINED = 10
OWN_INSTANTIATIONS = ("cu-block-matrix.cc", "cusolver.cc", "sparse-io.cc", "swarm-io.cc")
# The analyser's deep mode spends most of the run inside the standard library.
OWN_FLAGS = (
    "-Wno-unknown-warning-option",
    "-Xclang",
    "-analyzer-config",
    "-Xclang",
    "mode=shallow",
)
INCLUDE = re.compile(r"^#(?:include|define ZLIB_CONST).*\n", re.MULTILINE)
# Each test and each tool can have a namespace of its own, so their names never clash.
LEAF_NAMESPACE = re.compile(r"^(namespace|}  // namespace) (kaldi::(?:test|tool))\b", re.MULTILINE)


@dataclass(frozen=True)
class Group:
    flags: tuple[str, ...]
    sources: list[Path]


def flags_of(command: str) -> tuple[str, ...]:
    words = shlex.split(command.replace("-isystem ", "-isystem"))
    return tuple(w for w in words if w.startswith(("-D", "-I", "-isystem", "-std", "-W", "-f")))


def stands_alone(source: Path) -> bool:
    """Programs and benchmarks repeat names, and so do files that instantiate whole classes."""
    if source.parent.name in ("bench", "compat") or source.name in OWN_INSTANTIATIONS:
        return True
    return re.search(r'^int main\(|-inl\.h"', source.read_text(), re.MULTILINE) is not None


def find_groups(builds: list[Path]) -> list[Group]:
    """clang-tidy cannot parse CUDA 13, so nvcc's warnings cover what only nvcc compiles."""
    flags: dict[Path, tuple[str, ...]] = {}
    for build in builds:
        for entry in json.loads((build / "compile_commands.json").read_text()):
            source, command = Path(entry["file"]), entry["command"]
            is_ours = source.is_relative_to(ROOT) and not source.is_relative_to(builds[0])
            if is_ours and " -x cu " not in command:
                flags.setdefault(source, flags_of(command))
    folders: dict[tuple[Path, tuple[str, ...]], list[Path]] = defaultdict(list)
    for source in sorted(flags):
        folders[source if stands_alone(source) else source.parent, flags[source]].append(source)
    groups = []
    for (_, shared), sources in folders.items():
        parts = -(-len(sources) // MAX_JOINED)
        groups += [Group(shared, sources[part::parts]) for part in range(parts)]
    return sorted(groups, key=lambda group: -sum(s.stat().st_size for s in group.sources))


def join(sources: list[Path], scratch: Path) -> Path:
    includes, bodies = [], []
    for number, source in enumerate(sources):
        text = source.read_text()
        includes += INCLUDE.findall(text)
        if source.name.endswith("-test.cc") or source.parent.name == "bin":
            text = LEAF_NAMESPACE.sub(rf"\1 \2::file{number}", text)
        bodies.append(INCLUDE.sub("", text))
    joined = scratch / sources[0].relative_to(ROOT)
    joined.parent.mkdir(parents=True, exist_ok=True)
    joined.write_text("".join(includes + bodies))
    return joined


def findings(source: Path, flags: tuple[str, ...]) -> str:
    command = [sys.argv[1], "--quiet", str(source), "--", *flags, *OWN_FLAGS]
    result = subprocess.run(command, capture_output=True, text=True)
    return "" if result.returncode == 0 else result.stdout + result.stderr + f"in {source}\n"


def passes(group: Group, scratch: Path) -> bool:
    joined = len(group.sources) > 1 and findings(join(group.sources, scratch), group.flags)
    if joined == "":
        return True
    found = "".join(findings(source, group.flags) for source in group.sources)
    if joined and not found:
        print(f"Note: these files pass, but slowly, because not when joined:\n{joined[:600]}\n")
    print(found, end="", flush=True)
    return not found


def main() -> None:
    builds = [Path(argument).resolve() for argument in sys.argv[2:]]
    scratch = builds[0] / "tidy"
    for folder in (".", "bench", "tests"):
        (scratch / folder).mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / folder / ".clang-tidy", scratch / folder)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda group: passes(group, scratch), find_groups(builds)))
    sys.exit(0 if results and all(results) else 1)


if __name__ == "__main__":
    main()
