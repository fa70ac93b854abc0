"""Checks that includes run one way between folders, and that no definition is in a cycle."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MODULES = [f"cudamatrix/{name}" for name in ("assignment", "dot", "rbm", "swarm")]
STANDARD = "base/portable-std.h"
PORTABLE = [
    STANDARD,
    "base/host-device.h",
    "base/integer-math.h",
    "base/kaldi-types.h",
    "base/nvrtc-std.h",
    "base/portable-math.h",
    "base/rough-math.h",
]

# The layers directly below each. A file may include its own layer, and any that is below it.
BELOW = {
    "portable": [],
    "base": ["portable"],
    "itf": ["base"],
    "kernels": ["portable"],
    "kernels/cuda": ["kernels"],
    "matrix": ["base", "kernels"],
    "util": ["itf", "matrix"],
    "cudamatrix/gpu": ["kernels/cuda", "matrix"],
    "cudamatrix/no-gpu": ["cudamatrix/gpu"],
    "cudamatrix": ["cudamatrix/gpu", "util"],
    "cudamatrix/comm/gpu": ["cudamatrix/gpu"],
    "cudamatrix/comm/no-gpu": ["cudamatrix/comm/gpu", "cudamatrix/no-gpu"],
    "cudamatrix/comm": ["cudamatrix/comm/gpu", "cudamatrix"],
    "cudamatrix/expr/ops": ["kernels"],
    "cudamatrix/expr/cuda": ["cudamatrix/expr/ops", "kernels/cuda"],
    "cudamatrix/expr": ["cudamatrix/expr/cuda", "cudamatrix"],
    "cudamatrix/expr/no-gpu": ["cudamatrix/expr", "cudamatrix/no-gpu"],
    **{f"{module}/ops": ["kernels"] for module in MODULES},
    **{f"{module}/gpu": [f"{module}/ops", "cudamatrix/gpu"] for module in MODULES},
    **{f"{module}/no-gpu": [f"{module}/gpu", "cudamatrix/no-gpu"] for module in MODULES},
    **{module: [f"{module}/gpu", "cudamatrix/comm", "cudamatrix/expr"] for module in MODULES},
    "cudamatrix/swarm/ops": ["cudamatrix/expr/ops"],
    "cudamatrix/swarm/cuda": ["cudamatrix/swarm/ops", "cudamatrix/expr/cuda"],
    "cudamatrix/swarm/gpu": ["cudamatrix/swarm/cuda", "cudamatrix/expr"],
    "bin": MODULES,
    "examples": MODULES,
    "python": MODULES,
}


def layer_of(name):
    if name in PORTABLE:
        return "portable"
    return max((layer for layer in BELOW if name.startswith(layer + "/")), key=len, default=name)


def reach_of(layer):
    return {layer}.union(*map(reach_of, BELOW[layer]))


def is_device_code(name):
    return "base" not in reach_of(layer_of(name))


def brought_in(name, includes):
    found, pending = set(), [name]
    while pending:
        new = set(includes.get(pending.pop(), [])) - found
        found |= new
        pending += new
    return found


def unlike_kaldi(texts):
    """Kaldi's sources rely on what its headers bring in."""
    ours = {name: re.findall(r'(?m)^#include "?(<.*>|[^"]*)', text) for name, text in texts.items()}
    lines = (ROOT / "tests/fixtures/kaldi-includes.txt").read_text().splitlines()
    kaldis = {line.split()[0]: line.split()[1:] for line in lines if not line.startswith("#")}
    return [f"{name} is missing" for name in kaldis if name not in ours] + [
        f"{name} must bring in {header}"
        for name in kaldis
        for header in sorted(brought_in(name, kaldis) - brought_in(name, ours) - {name})
    ]


def main():
    texts = {
        str(path.relative_to(ROOT)): path.read_text()
        for folder in {layer.split("/")[0] for layer in BELOW}
        for path in (ROOT / folder).rglob("*")
        if path.suffix in (".h", ".cc", ".cu", ".cuh")
    }
    includes = {name: re.findall(r'(?m)^#include "(.*)"', text) for name, text in texts.items()}
    faults = [
        f"{name} may not include {header}"
        for name, headers in includes.items()
        for header in headers
        if layer_of(header) not in reach_of(layer_of(name))
    ]
    faults += [
        f"{name} is device code, so it includes {STANDARD} in place of {header}"
        for name, text in texts.items()
        if is_device_code(name) and name != STANDARD
        for header in re.findall(r"(?m)^#include (<.*>)", text)
    ]
    # Some of Kaldi's headers bring each other in, which is harmless for those that define nothing.
    faults += [
        f"{name} defines something, and includes itself through other headers"
        for name, text in texts.items()
        if re.search(r"(?m)^(?!//|#include|#pragma|using std::|$)", text)
        and name in brought_in(name, includes)
    ]
    faults += unlike_kaldi(texts)
    print(f"Checked {len(includes)} files.")
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
