"""Tests the examples and the links of README.md and docs/, as they stand in the pages.

Usage: pages.py extract FOLDER              writes the C, C++ and CUDA blocks as sources
       pages.py run TOOLS PROGRAM [MPIRUN]  runs the blocks; PROGRAM is built from those sources
       pages.py links                       checks relative links and their anchors

| block     | test                                                                             |
| sh        | runs in a folder for its page, on the files of make_inputs                       |
| cpp       | runs there too. It is a program with `int main()`, or else the body of one       |
| c, kernel | is compiled, since it needs a GPU to run                                         |
| python    | is saved under the name in its first line, `# NAME`, for an sh block to run      |

Any other block fails, unless is_tested_elsewhere, or it follows `<!-- Not tested: REASON -->`.
"""

import gzip
import os
import random
import re
import shlex
import struct
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCED = re.compile(r"^ *(?P<fence>```+|~~~+)(?P<language>.*)\n(?P<code>(?s:.*?))^ *\1$", re.M)
EXEMPTION = re.compile(r"<!-- Not tested: \w.* -->\s*\Z")
INCLUDE = re.compile(r"^#include .*", re.M)
CXX20_HEADERS = ("cu-functor.h", "functor-costs.h", "swarm-functor.h")
DATA_SET = "/usr/share/datasets/fashion-mnist"


@dataclass(frozen=True)
class Block:
    page: Path
    line: int
    language: str
    code: str

    @property
    def place(self) -> str:
        return f"{self.page.relative_to(ROOT)}:{self.line}"

    @property
    def needs_gpu(self) -> bool:
        return self.language == "c" or "__global__" in self.code

    @property
    def needs_mpi(self) -> bool:
        return "MPI_" in self.code


def is_tested_elsewhere(block: Block) -> bool:
    return (
        block.page.match("docs/building.md")
        or block.language in ("cmake", "diff")  # tests/package has them.
        or (block.language == "python" and not block.code.startswith("#"))  # And tests/python.
        or all(line.startswith(("scripts/", "pip install .")) for line in block.code.splitlines())
    )


def blocks_of(page: Path) -> list[Block]:
    text, blocks = page.read_text("utf-8"), []
    for match in FENCED.finditer(text):
        before = text[: match.start()]
        block = Block(page, before.count("\n") + 2, match["language"], match["code"])
        if not is_tested_elsewhere(block) and not EXEMPTION.search(before):
            blocks.append(block)
    return blocks


def prose_of(page: Path) -> str:
    return FENCED.sub("", page.read_text("utf-8"))


def as_function(block: Block, name: str, marker: str) -> str:
    """Includes stay in order, so README's program, which comes first, sees only its own."""
    code = marker + INCLUDE.sub("", block.code)
    if "int main()" in code:
        code = code.replace("int main()", "void Run()")
    else:
        code = f"using namespace kaldi;\nvoid Run() {{\n{code}}}\n"
    return "\n".join([*INCLUDE.findall(block.code), f"namespace {name} {{\n{code}}}\n"])


def extract(folder: Path) -> None:
    """The headers take most of the compiler's time, so there is one source for each language."""
    sources = dict.fromkeys(("cxx17.cc", "cxx20.cc", "kernels.cu", "c89.c"), "")
    declarations = calls = ""
    blocks = [b for page in PAGES for b in blocks_of(page) if b.language in ("c", "cpp")]
    for number, block in enumerate(blocks):
        marker = f'#line {block.line} "{block.page}"\n'
        if block.needs_gpu:
            sources["c89.c" if block.language == "c" else "kernels.cu"] += marker + block.code
            continue
        name = f"example{number}"
        guard = f"#if {'CUMATRIX_HAVE_MPI' if block.needs_mpi else 1}\n"
        source = "cxx20.cc" if any(h in block.code for h in CXX20_HEADERS) else "cxx17.cc"
        sources[source] += f"{guard}{as_function(block, name, marker)}#endif\n"
        declarations += f"namespace {name} {{ void Run(); }}\n"
        calls += f'{guard}if (place == "{block.place}") return {name}::Run(), 0;\n#endif\n'
    sources["cxx17.cc"] += f"""{declarations}
int main(int, char** argv) {{
const std::string place = argv[1];
{calls}std::cerr << "This block is newer than the build.\\n";
return 1;
}}
"""
    for name, text in sources.items():
        (folder / name).write_text(text, "utf-8")


def npy(values: list[float]) -> bytes:
    header = f"{{'descr': '<f8', 'fortran_order': False, 'shape': ({len(values)},), }}"
    start = b"\x93NUMPY\x01\x00\x76\x00" + header.ljust(117).encode() + b"\n"
    return start + struct.pack(f"<{len(values)}d", *values)


def make_inputs(folder: Path) -> None:
    """Tiny stand-ins for the files that the pages name."""
    moves = [(t, 2 * t + 40 * i, t + 30 * i) for t in range(1, 6) for i in range(3)]
    first_entry = "one [\n 1 2 3\n 4 5 6 ]\n"
    texts = {
        "a.csv": "1\n2\n3\n",
        "b.csv": "4\n5\n6\n",
        "sheet.csv": "width,height\n1.5,2\n3,4.5\n",
        "points.csv": "name,x,y\nfirst,1,2\nsecond,3,4\n",
        "spots.csv": "frame,x,y\n" + "".join(f"{t},{x},{y}\n" for t, x, y in moves),
        "det.txt": "".join(f"{t},-1,{x},{y},10,20,1,-1,-1,-1\n" for t, x, y in moves),
        "feats.ark": first_entry + "two [\n 7 8 9 ]\n",
        "feats.scp": f"one feats.ark:4\ntwo feats.ark:{len(first_entry) + 4}\n",
    }
    for name, text in texts.items():
        (folder / name).write_text(text)
    for name in ("a.npy", "b.npy"):
        (folder / name).write_bytes(npy([1, 2, 3, 4, 5]))
    images = struct.pack(">4i", 0x803, 20, 2, 2) + random.Random(0).randbytes(20 * 2 * 2)
    for name in ("train", "t10k"):
        (folder / f"{name}-images-idx3-ubyte.gz").write_bytes(gzip.compress(images))


def as_script(block: Block, mpirun: str | None) -> str:
    """Without MPI a command runs as one rank. The battery is replaced by a reader that stops."""
    launch = f'{shlex.quote(mpirun)} "$@"' if mpirun else '"${@:3}"'
    return f"""mpirun() {{ {launch}; }}
dieharder() {{ test "$(head -c 4096 | wc -c)" = 4096; }}
{block.code.replace(DATA_SET, ".")}"""


def save_python(block: Block, blocks: list[Block], folder: Path) -> bool:
    name = re.match(r"# (\S+\.py)\n", block.code)
    if not name or not any(b.language == "sh" and name[1] in b.code for b in blocks):
        return False
    (folder / name[1]).write_text(block.code, "utf-8")
    return True


def run_page(page: Path, folder: Path, tools: str, program: str, mpirun: str | None) -> list[str]:
    make_inputs(folder)
    (folder / "build").mkdir()
    (folder / "build/bin").symlink_to(tools)
    # On inputs this small, a GPU or more threads would only add to the time.
    environment = os.environ | {
        "PATH": f"{tools}:{os.environ['PATH']}",
        "CUDA_VISIBLE_DEVICES": "",
        "CUMATRIX_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
    }
    blocks, commands, failures = blocks_of(page), {}, []
    if "```" in prose_of(page):
        failures.append(f"{page.relative_to(ROOT)}: a block is not closed, or is in a quotation")
    for block in blocks:
        if block.language == "sh":
            commands[block] = ["bash", "-e", "-o", "pipefail", "-c", as_script(block, mpirun)]
        elif block.language in ("c", "cpp") and block.needs_gpu:
            print(f"{block.place}: not run, since it needs a GPU")
        elif block.language == "cpp" and not block.needs_mpi:
            commands[block] = [program, block.place]
        elif block.language == "cpp" and mpirun:
            commands[block] = [mpirun, "-n", "2", program, block.place]
        elif block.language == "cpp":
            print(f"{block.place}: not run, since it needs MPI")
        elif block.language != "python" or not save_python(block, blocks, folder):
            failures.append(f"{block.place}: nothing tests this block; see {__file__}")
    for block, command in commands.items():
        print(f"{block.place}: running", flush=True)
        result = subprocess.run(
            command, cwd=folder, env=environment, input=b"", capture_output=True
        )
        if result.returncode != 0:
            errors = result.stderr.decode(errors="replace")
            failures.append(f"{block.place}: status {result.returncode}\n{errors}")
    return failures


def run(tools: str, program: str, mpirun: str | None = None) -> list[str]:
    failures = []
    for page in PAGES:
        with tempfile.TemporaryDirectory() as folder:
            failures += run_page(page, Path(folder), tools, program, mpirun)
    return failures


def anchors_of(page: Path) -> set[str]:
    """As GitHub makes them: a heading that repeats gains a number."""
    seen: dict[str, int] = defaultdict(int)
    anchors = set()
    for heading in re.findall(r"^#+ (.*)", prose_of(page), re.M):
        anchor = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        anchors.add(f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor)
        seen[anchor] += 1
    return anchors


def broken_links() -> list[str]:
    failures = []
    for page in PAGES:
        without_code = re.sub(r"`[^`\n]*`", "", prose_of(page))
        for link in re.findall(r"\]\((?!\w+:)([^)\s]+)", without_code):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                failures.append(f"{page.relative_to(ROOT)}: broken link to {link}")
    return failures


def main() -> None:
    match sys.argv[1:]:
        case ["extract", folder]:
            extract(Path(folder))
        case ["run", tools, program, *mpirun]:
            sys.exit("\n".join(run(tools, program, *mpirun)) or 0)
        case ["links"]:
            sys.exit("\n".join(broken_links()) or 0)
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
