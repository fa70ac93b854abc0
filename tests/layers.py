"""Checks that includes run one way between folders, and that no header includes itself."""

import graphlib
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
    "cudamatrix": ["cudamatrix/gpu", "itf"],
    **{f"{module}/ops": ["kernels"] for module in MODULES},
    **{f"{module}/gpu": [f"{module}/ops", "cudamatrix/gpu"] for module in MODULES},
    **{f"{module}/no-gpu": [f"{module}/gpu", "cudamatrix/no-gpu"] for module in MODULES},
    **{module: [f"{module}/gpu", "cudamatrix", "util"] for module in MODULES},
    "bin": MODULES,
    "examples": MODULES,
}


def layer_of(name):
    if name in PORTABLE:
        return "portable"
    return max((layer for layer in BELOW if name.startswith(layer + "/")), key=len, default=name)


def reach_of(layer):
    return {layer}.union(*map(reach_of, BELOW[layer]))


def is_device_code(name):
    return "base" not in reach_of(layer_of(name))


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
    try:
        graphlib.TopologicalSorter(includes).prepare()
    except graphlib.CycleError as error:
        faults.append("These include each other: " + " <- ".join(error.args[1]))
    print(f"Checked {len(includes)} files.")
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
