"""Deals the parts of the public headers out to the pages, and reports any that none has."""

import re
from pathlib import Path

from .cpp_page import cpp_page
from .header import read_header
from .model import Part
from .public import PublicView
from .settings import Settings


def public_headers(root: Path, headers: list[str]) -> list[str]:
    """These, and any that they include which opens a public namespace."""
    found, public = list(dict.fromkeys(headers)), []
    for header in found:
        text = (root / header).read_text("utf-8")
        included = dict.fromkeys(re.findall(r'(?m)^#include "(.*\.h)"', text))
        found += [each for each in included if each not in found]
        if header in headers or re.search(r"(?m)^namespace kaldi(?!::internal)", text):
            public.append(header)
    return public


def parts_of(root: Path, header: str, settings: Settings, faults: list[str]) -> list[Part]:
    view = PublicView(settings)
    try:
        parts = view.parts(read_header((root / header).read_bytes()))
    except SyntaxError as error:
        faults.append(f"{header}: {error}")
        return []
    faults += [f"{header}:{line + 1}: {message}" for line, message in view.faults]
    return parts


def cpp_pages(root: Path, settings: Settings, faults: list[str]) -> dict[str, str]:
    sources = [source for page in settings.pages for source in page.sources]
    listed = [source.partition("#")[0] for source in sources]
    by_source: dict[str, list[Part]] = {source: [] for source in sources}
    for header in public_headers(root, listed):
        for part in parts_of(root, header, settings, faults):
            source = f"{header}#{part.title}" if f"{header}#{part.title}" in sources else header
            if source in sources:
                by_source[source].append(part)
            elif part.entries:
                faults.append(f"{header}: it has public names, but is on no page of pages.toml")
    faults += [f"pages.toml: there is no {source}" for source in sources if not by_source[source]]
    return {
        page.name: cpp_page(page, [p for each in page.sources for p in by_source[each]], settings)
        for page in settings.pages
        if page.sources
    }
