"""Runs the manual's examples that need this package. tests/docs/pages.py has the rules."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parents[1] / "docs"))
import pages


def examples_of(page, language):
    blocks = pages.blocks_of(page)
    return [b for b in blocks if b.language == language and pages.needs_package(b, blocks)]


PYTHON_PAGES = [page for page in pages.PAGES if examples_of(page, "python")]
COMMANDS = [block for page in pages.PAGES for block in examples_of(page, "sh")]


def test_the_examples_are_found():
    assert {"README.md", "python.md"} <= {page.name for page in PYTHON_PAGES}
    assert COMMANDS


@pytest.mark.parametrize("page", PYTHON_PAGES, ids=lambda page: str(page.relative_to(pages.ROOT)))
def test_a_pages_python_prints_what_the_page_says(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names, failures = {}, []
    for block in examples_of(page, "python"):
        # The padding makes a traceback point to the line of the page.
        exec(compile("\n" * (block.line - 1) + block.code, page, "exec"), names)
        failures += pages.check_output(block, capsys.readouterr().out)
    assert not failures, "\n".join(failures)


@pytest.mark.parametrize("block", COMMANDS, ids=lambda block: block.place)
def test_a_command_that_runs_a_script_prints_what_the_page_says(block, tmp_path):
    has_mpi4py = [sys.executable, "-c", "import mpi4py"]
    if "mpirun" in block.code and subprocess.run(has_mpi4py, capture_output=True).returncode:
        pytest.skip("mpi4py is not installed")
    pages.save_scripts(pages.blocks_of(block.page), tmp_path)
    command = pages.shell_command(block, str(pages.ROOT / "tests/mpi/run"))
    failures = pages.check_command(block, command, tmp_path, os.environ["PATH"])
    assert not failures, "\n".join(failures)
