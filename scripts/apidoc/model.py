"""What is read from a header."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

Kind = Literal[
    "alias",
    "class",
    "constructor",
    "enum",
    "enumerator",
    "field",
    "function",
    "macro",
    "struct",
    "variable",
]


@dataclass
class Declaration:
    kind: Kind
    name: str
    signature: str
    line: int
    namespace: str = ""
    template: list[str] = field(default_factory=list)
    bases: list[str] = field(default_factory=list)
    members: list[Entry | Section] = field(default_factory=list)
    #: A class's private aliases, which its public signatures may use.
    aliases: dict[str, str] = field(default_factory=dict)


@dataclass
class Entry:
    """Declarations that share a comment, which is empty if they have none."""

    comment: str
    declarations: list[Declaration]


@dataclass
class Section:
    """A comment that stands alone. The introduction of a page has no title."""

    title: str
    text: str


@dataclass
class Part:
    """What goes under one heading of a page. Entries outside any section have no title."""

    title: str
    text: str = ""
    entries: list[Entry] = field(default_factory=list)
    #: The class that the part describes, if it starts one.
    head: Declaration | None = None
    #: The classes that the entries are members of.
    owners: list[str] = field(default_factory=list)
