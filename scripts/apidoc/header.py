"""Reads a header: its public declarations in order, grouped under their comments."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from .declarations import TYPES, Source, declarations_of, type_of
from .model import Declaration, Entry, Section

TRANSPARENT = (
    "declaration_list",
    "linkage_specification",
    "preproc_else",
    "preproc_if",
    "preproc_ifdef",
)
TRAILING = ("///<", "/**<")


def read_header(data: bytes) -> list[Entry | Section]:
    source = Source(data)
    return Scope(source, "").read(source.root)


def children_of(node: Node) -> Iterator[Node]:
    """Looks through `#if` and `extern "C"`."""
    for child in node.named_children:
        if child.type in TRANSPARENT:
            yield from children_of(child)
        else:
            yield child


def without_markers(comment: str) -> str:
    if comment.startswith("///"):
        return re.sub(r"^///<? ?", "", comment)
    return re.sub(r"(?m)\A/\*\*<? ?|\s*\*/\Z|^ +\*( |$)", "", comment)


class Scope:
    """The reader of one file, namespace, class or enum."""

    def __init__(self, source: Source, namespace: str, is_public: bool = True) -> None:
        self.source, self.namespace, self.is_public = source, namespace, is_public
        self.items: list[Entry | Section] = []
        self.aliases: dict[str, str] = {}
        self.comment: list[str] = []
        self.group: Entry | None = None

    def read(self, body: Node) -> list[Entry | Section]:
        end = body.start_byte
        for node in children_of(body):
            if b"\n\n" in self.source.data[max(end - 1, 0) : node.start_byte]:
                self.end_run()
            end = node.end_byte
            if node.type == "comment":
                self.read_comment(self.source.text(node))
            elif node.type == "access_specifier":
                self.is_public = self.source.text(node) == "public"
            elif node.type == "namespace_definition":
                self.read_namespace(node)
            elif node.type == "ERROR":
                raise SyntaxError(f"line {node.start_point.row + 1} cannot be parsed")
            elif node.type == "preproc_call":
                self.end_run()
            else:
                self.add(self.declared_by(node))
        self.end_run()
        return self.items

    def end_run(self) -> None:
        """A comment that no declaration has taken is a section."""
        if self.comment and self.is_public:
            text = "\n".join(self.comment)
            titled = re.fullmatch(r"(?s)# ([^\n]*)\n*(.*)", text)
            self.items.append(Section(titled[1], titled[2]) if titled else Section("", text))
        self.comment, self.group = [], None

    def read_comment(self, text: str) -> None:
        if not self.is_public:
            return
        if text.startswith(TRAILING) and self.group:
            line = self.group.declarations[-1].line
            own = [each for each in self.group.declarations if each.line == line]
            if own != self.group.declarations:
                del self.group.declarations[-len(own) :]
                self.group = Entry("", own)
                self.items.append(self.group)
            self.group.comment = f"{self.group.comment} {without_markers(text)}".strip()
            self.group = None
        elif text.startswith(("///", "/**")):
            self.comment.append(without_markers(text))

    def read_namespace(self, node: Node) -> None:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        inner = self.namespace
        if name and node.children[0].type != "inline":
            inner = f"{inner}::{self.source.text(name)}".removeprefix("::")
        if body:
            self.items += Scope(self.source, inner).read(body)

    def declared_by(self, node: Node) -> list[Declaration]:
        if node.type in ("template_declaration", "friend_declaration"):
            found = self.declared_by(node.named_children[-1])
            if parameters := node.child_by_field_name("parameters"):
                for each in found:
                    each.template = [self.source.code_of(p) for p in parameters.named_children]
                    each.line = node.start_point.row
            return found
        # A nested or typedef'd type is wrapped in another declaration.
        inner = node if node.type in TYPES else node.child_by_field_name("type")
        body = inner.child_by_field_name("body") if inner and inner.type in TYPES else None
        if inner and body and (declared := type_of(self.source, inner)):
            scope = Scope(self.source, self.namespace, is_public=declared.kind != "class")
            declared.members, declared.aliases = scope.read(body), scope.aliases
            return [declared]
        return declarations_of(self.source, node)

    def add(self, found: list[Declaration]) -> None:
        for each in found:
            each.namespace = self.namespace
            if not self.is_public and each.kind == "alias" and not each.template:
                self.aliases[each.name] = each.signature.partition(" = ")[2]
        if not found or not self.is_public:
            return
        if self.comment or not self.group or self.group.declarations[0].kind != found[0].kind:
            self.group = Entry("\n".join(self.comment), [])
            self.items.append(self.group)
            self.comment = []
        self.group.declarations += found
