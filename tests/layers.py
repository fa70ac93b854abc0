"""Checks that includes run one way between folders, and that no header includes itself."""

import graphlib
import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MODULES = [f"cudamatrix/{name}" for name in ("assignment", "dot", "rbm", "swarm")]
CORE = ["base", "itf", "matrix"]
LIBRARY = [*CORE, "util", "cudamatrix", *MODULES]
BACKEND = "cudamatrix/gpu"

# What each layer may include, besides itself. The backend compiles the modules' maths, and they
# call it through its headers.
MAY_INCLUDE = {
    "base": [],
    "itf": ["base"],
    "matrix": ["base"],
    "util": CORE,
    "cudamatrix": [*CORE, BACKEND],
    **{module: [*CORE, "cudamatrix", BACKEND] for module in MODULES},
    BACKEND: [*CORE, "cudamatrix", *MODULES],
    "bin": LIBRARY,
    "examples": LIBRARY,
}


def layer_of(name):
    name = name.replace("/no-gpu/", "/gpu/")
    return max(
        (layer for layer in MAY_INCLUDE if name.startswith(layer + "/")), key=len, default=name
    )


def main():
    includes = {
        str(path.relative_to(ROOT)): re.findall(r'^#include "(.*)"', path.read_text(), re.MULTILINE)
        for folder in {layer.split("/")[0] for layer in MAY_INCLUDE}
        for path in (ROOT / folder).rglob("*")
        if path.suffix in (".h", ".cc", ".cu", ".cuh")
    }
    faults = [
        f"{name} may not include {header}"
        for name, headers in includes.items()
        for header in headers
        if layer_of(header) not in (layer_of(name), *MAY_INCLUDE[layer_of(name)])
    ]
    try:
        graphlib.TopologicalSorter(includes).prepare()
    except graphlib.CycleError as error:
        faults.append("These include each other: " + " <- ".join(error.args[1]))
    print(f"Checked {len(includes)} files.")
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
