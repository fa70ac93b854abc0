"""Writes docs/api/, or with --check fails if it is out of date."""

import argparse
import sys
from pathlib import Path

from .cpp_pages import cpp_pages
from .markdown import FOLDER, NOTICE, joined, prose
from .python_page import python_page
from .settings import Settings, load_settings

ROOT = Path(__file__).resolve().parents[2]


def index_page(settings: Settings) -> str:
    rows = [f"| [{page.title}]({page.name}.md) | {page.summary} |" for page in settings.pages]
    return joined(
        NOTICE.format("scripts/apidoc/pages.toml"),
        "# API reference",
        prose(settings.index),
        "\n".join(["| Page | Contents |", "| --- | --- |", *rows]),
    )


def generate(faults: list[str]) -> dict[Path, str]:
    settings = load_settings()
    python = next(page for page in settings.pages if page.name == "python")
    pages = cpp_pages(ROOT, settings, faults) | {
        "README": index_page(settings),
        "python": python_page(python, ROOT / "python/cumatrix", faults),
    }
    return {ROOT / FOLDER / f"{name}.md": text + "\n" for name, text in pages.items()}


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/reference", description=__doc__)
    parser.add_argument("--check", action="store_true", help="compare, and write nothing")
    only_checks = parser.parse_args().check
    faults: list[str] = []
    pages = generate(faults)
    for path in sorted({*pages, *(ROOT / FOLDER).glob("*.md")}):
        if path.exists() and path.read_text("utf-8") == pages.get(path):
            continue
        if only_checks:
            faults.append(f"{path.relative_to(ROOT)} is out of date; run scripts/reference")
        elif path in pages:
            path.write_text(pages[path], "utf-8")
        else:
            path.unlink()
    sys.exit("\n".join(faults) or 0)


main()
