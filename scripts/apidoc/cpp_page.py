"""Writes a page of the C++ reference."""

import re
from itertools import groupby

from .markdown import NOTICE, contents, fenced, joined, listed, on_one_line, prose
from .model import Declaration, Entry, Part
from .settings import Page, Settings
from .signatures import as_code

#: Blocks marked `cpp` are examples, which the tests compile.
SIGNATURES = "c++"


def qualified(declared: Declaration) -> str:
    return f"{declared.namespace}::{declared.name}".removeprefix("kaldi").removeprefix("::")


def is_value(entry: Entry) -> bool:
    return entry.declarations[0].kind in ("field", "enumerator")


def value_text(entry: Entry) -> str:
    """Fields and enumerators are items of a list."""
    signatures = ", ".join(f"`{each.signature}`" for each in entry.declarations)
    return f"- {signatures}: {on_one_line(entry.comment)}".removesuffix(": ")


def title_of(entry: Entry, is_member: bool) -> str:
    def label(declared: Declaration) -> str:
        if declared.kind == "constructor":
            return "Constructors"
        name = declared.name if is_member else qualified(declared)
        return f"`{name}`" if name else "Constants"

    return ", ".join(dict.fromkeys(map(label, entry.declarations)))


def entry_text(entry: Entry, level: int) -> str:
    members = [m for each in entry.declarations for m in each.members if isinstance(m, Entry)]
    return joined(
        fenced(SIGNATURES, "\n".join(map(as_code, entry.declarations))),
        prose(entry.comment),
        entries_text(members, level + 1, is_member=True),
    )


def entries_text(entries: list[Entry], level: int, is_member: bool) -> str:
    """Adjacent overloads share a heading."""
    blocks = ["\n".join(value_text(entry) for entry in entries if is_value(entry))]
    others = [entry for entry in entries if not is_value(entry)]
    for title, overloads in groupby(others, lambda entry: title_of(entry, is_member)):
        blocks += [f"{'#' * level} {title}", *(entry_text(entry, level) for entry in overloads)]
    return joined(*blocks)


def part_text(part: Part) -> str:
    if not part.title:
        return entries_text(part.entries, 2, is_member=False)
    return joined(
        f"## `{qualified(part.head)}`" if part.head else f"## {part.title}",
        fenced(SIGNATURES, as_code(part.head)) if part.head else "",
        f"Members of {listed(part.owners)}." if part.owners else "",
        prose(part.text),
        entries_text(part.entries, 3, is_member=bool(part.head or part.owners)),
    )


def legend(body: str, settings: Settings) -> str:
    """Explains the placeholders that this page's signatures use."""
    code = "\n".join(re.findall(rf"(?ms)^```{re.escape(SIGNATURES)}$(.*?)^```$", body))
    used = [text for pattern, text in settings.placeholders.items() if re.search(pattern, code)]
    items = "\n".join(f"- {on_one_line(text)}" for text in used)
    return joined("The signatures use these abbreviations:", items) if used else ""


def cpp_page(page: Page, parts: list[Part], settings: Settings) -> str:
    body = joined(*map(part_text, parts))
    headers = dict.fromkeys(source.partition("#")[0] for source in page.sources)
    return joined(
        NOTICE.format("the headers' comments"),
        f"# {page.title}",
        *(prose(part.text) for part in parts if not part.title),
        legend(body, settings),
        contents(body),
        body,
        "---",
        prose("Declared in " + ",\n".join(f"[`{header}`]({header})" for header in headers) + "."),
    )
