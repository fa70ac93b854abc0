"""Tests the examples and the links of README.md and docs/, as they stand in the pages.

Usage: pages.py extract FOLDER              writes the C, C++ and CUDA blocks as sources
       pages.py run TOOLS PROGRAM [MPIRUN]  runs the blocks; PROGRAM is built from those sources
       pages.py links                       checks relative links and their anchors

| block     | test                                                                             |
| sh        | runs in a folder for its page, after the blocks above it                         |
| cpp       | runs there too. It is a program with `int main()`, or else the body of one       |
| c, kernel | is compiled, since it needs a GPU to run                                         |
| python    | runs in tests/python/manual_test.py, in one namespace for its page. If its first |
|           | line is `# NAME.py`, it is saved under that name instead, for an sh block to run |
| text      | must equal the standard output of the example above it. One line of prose may    |
|           | stand between the two                                                            |

Any other block fails, unless is_tested_elsewhere, or it follows `<!-- Not tested: REASON -->`.
"""

import difflib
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
from dataclasses import dataclass, replace
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCED = re.compile(r"^ *(?P<fence>```+|~~~+)(?P<language>.*)\n(?P<code>(?s:.*?))^ *\1$", re.M)
EXEMPTION = re.compile(r"<!-- Not tested: \w.* -->\s*\Z")
AT_MOST_ONE_LINE = re.compile(r"\s*([^#\n].*)?\s*")
INCLUDE = re.compile(r"^#include .*", re.M)
CXX20_HEADERS = ("cu-functor.h", "functor-costs.h", "swarm-functor.h")
DATA_SET = "/usr/share/datasets/fashion-mnist"
# On inputs this small, a GPU or more threads would only add to the time.
ONE_CORE = {"CUDA_VISIBLE_DEVICES": "", "CUMATRIX_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


@dataclass(frozen=True)
class Block:
    page: Path
    line: int
    language: str
    code: str
    output: str | None = None  # What the page says that it prints.

    @property
    def place(self) -> str:
        return f"{self.page.relative_to(ROOT)}:{self.line}"

    @property
    def needs_gpu(self) -> bool:
        return self.language == "c" or "__global__" in self.code

    @property
    def needs_mpi(self) -> bool:
        return "MPI_" in self.code

    @property
    def script_name(self) -> str | None:
        name = re.match(r"# (\S+\.py)\n", self.code)
        return name[1] if name and self.language == "python" else None

    @property
    def is_run(self) -> bool:
        return self.language in ("sh", "cpp", "python") and not (self.needs_gpu or self.script_name)

    def runs(self, script: "Block") -> bool:
        name = script.script_name
        return self.language == "sh" and name is not None and name in self.code


def is_tested_elsewhere(block: Block) -> bool:
    return (
        block.page.match("docs/building.md")
        or block.language in ("cmake", "diff")  # tests/package has them.
        # The reference's signatures come from the sources, and tests/python runs its doctests.
        or (block.page.match("docs/api/*") and block.language in ("c++", "py", "pycon"))
        or all(line.startswith(("scripts/", "pip install .")) for line in block.code.splitlines())
    )


def blocks_of(page: Path) -> list[Block]:
    """An example's output is a part of that example, and not a block of its own."""
    text, blocks, end_of_example = page.read_text("utf-8"), [], None
    for match in FENCED.finditer(text):
        before = text[: match.start()]
        block = Block(page, before.count("\n") + 2, match["language"], match["code"])
        follows_example = end_of_example and AT_MOST_ONE_LINE.fullmatch(before[end_of_example:])
        end_of_example = None
        if EXEMPTION.search(before):
            continue
        if block.language == "text" and follows_example:
            blocks[-1] = replace(blocks[-1], output=block.code)
        elif not is_tested_elsewhere(block):
            blocks.append(block)
            end_of_example = match.end() if block.is_run else None
    return blocks


def needs_package(block: Block, blocks: list[Block]) -> bool:
    """Such blocks are run by tests/python, where the Python package can be imported."""
    if block.language == "python":
        return block.is_run
    return any(block.runs(script) and "import cumatrix" in script.code for script in blocks)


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


def make_inputs(folder: Path) -> None:
    """Tiny stand-ins for the files that README.md and docs/api/ name."""
    first_entry = "one [\n 1 2 3\n 4 5 6 ]\n"
    texts = {
        "sheet.csv": "width,height\n1.5,2\n3,4.5\n",
        "points.csv": "name,x,y\nfirst,1,2\nsecond,3,4\n",
        "feats.ark": first_entry + "two [\n 7 8 9 ]\n",
        "feats.scp": f"one feats.ark:4\ntwo feats.ark:{len(first_entry) + 4}\n",
    }
    for name, text in texts.items():
        (folder / name).write_text(text)


def make_data_set(folder: Path) -> None:
    """A tiny stand-in for the images in DATA_SET."""
    images = struct.pack(">4i", 0x803, 20, 2, 2) + random.Random(0).randbytes(20 * 2 * 2)
    for name in ("train", "t10k"):
        (folder / f"{name}-images-idx3-ubyte.gz").write_bytes(gzip.compress(images))


def save_scripts(blocks: list[Block], folder: Path) -> None:
    for block in blocks:
        if block.script_name:
            (folder / block.script_name).write_text(block.code, "utf-8")


def shell_command(block: Block, mpirun: str | None) -> list[str]:
    """Without MPI a command runs as one rank. The battery is replaced by a reader that stops."""
    launch = f'{shlex.quote(mpirun)} "$@"' if mpirun else '"${@:3}"'
    code = block.code.replace(DATA_SET, ".").replace("python3 ", shlex.quote(sys.executable) + " ")
    script = f"""mpirun() {{ {launch}; }}
dieharder() {{ test "$(head -c 4096 | wc -c)" = 4096; }}
{code}"""
    return ["bash", "-e", "-o", "pipefail", "-c", script]


def check_output(block: Block, printed: str) -> list[str]:
    if block.output in (None, printed):
        return []
    lines = (map(repr, text.splitlines(keepends=True)) for text in (block.output, printed))
    difference = difflib.unified_diff(*map(list, lines), "the page", "printed", lineterm="")
    return ["\n".join([f"{block.place}: the output differs", *difference])]


def check_command(block: Block, command: list[str], folder: Path, path: str) -> list[str]:
    print(f"{block.place}: running", flush=True)
    environment = os.environ | ONE_CORE | {"PATH": path}
    result = subprocess.run(command, cwd=folder, env=environment, input=b"", capture_output=True)
    if result.returncode != 0:
        errors = result.stderr.decode(errors="replace")
        return [f"{block.place}: status {result.returncode}\n{errors}"]
    return check_output(block, result.stdout.decode(errors="replace"))


def run_page(page: Path, folder: Path, tools: str, program: str, mpirun: str | None) -> list[str]:
    blocks, commands, failures = blocks_of(page), {}, []
    save_scripts(blocks, folder)
    if page.parent != ROOT / "docs":  # The manual's examples must make their own inputs.
        make_inputs(folder)
    if any(DATA_SET in block.code for block in blocks):
        make_data_set(folder)
    (folder / "build").mkdir()
    (folder / "build/bin").symlink_to(tools)
    if "```" in prose_of(page):
        failures.append(f"{page.relative_to(ROOT)}: a block is not closed, or is in a quotation")
    for block in blocks:
        if needs_package(block, blocks):
            print(f"{block.place}: left to tests/python/manual_test.py")
        elif block.language == "sh":
            commands[block] = shell_command(block, mpirun)
        elif block.language in ("c", "cpp") and block.needs_gpu:
            print(f"{block.place}: not run, since it needs a GPU")
        elif block.language == "cpp" and not block.needs_mpi:
            commands[block] = [program, block.place]
        elif block.language == "cpp" and mpirun:
            commands[block] = [mpirun, "-n", "2", program, block.place]
        elif block.language == "cpp":
            print(f"{block.place}: not run, since it needs MPI")
        elif not any(other.runs(block) for other in blocks):
            failures.append(f"{block.place}: nothing tests this block; see {__file__}")
    for block, command in commands.items():
        failures += check_command(block, command, folder, f"{tools}:{os.environ['PATH']}")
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
