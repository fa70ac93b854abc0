"""Turns one node of tree-sitter's syntax tree into declarations, with their text as written."""

import re

import tree_sitter_cpp
from tree_sitter import Language, Node, Parser

from .model import Declaration, Kind

# The grammar knows neither the project's macros nor `= {}` as a default argument. What replaces
# them has their length, so that a node's offsets hold in the original text too.
MACROS = re.compile(
    rb"(?<!define )\b(CUMATRIX_(HOST_DEVICE|ALWAYS_INLINED|SELDOM_CALLED|CALLS_ONE_DEVICE|UNROLL)\b"
    rb"|(KALDI_DISALLOW_COPY_AND_ASSIGN|CUMATRIX_NAME_\w*TABLES)\([^;#]*\);)"
    rb"|&& __has_include\(.*\)"
)
EMPTY_BRACES = re.compile(rb"= \{\}(?=[,)])")
NOISE = re.compile(r"\b(CUMATRIX_HOST_DEVICE|inline|friend|extern) |//.*|\[\[\w+\]\] ")
TYPES: dict[str, Kind] = {
    "class_specifier": "class",
    "struct_specifier": "struct",
    "enum_specifier": "enum",
}
WRAPPERS = ("init_declarator", "pointer_declarator", "reference_declarator", "array_declarator")
FUNCTIONS = ("function_declarator", "operator_cast")


class Source:
    def __init__(self, data: bytes) -> None:
        self.data = data
        plain = MACROS.sub(lambda macro: re.sub(rb".", b" ", macro[0]), data)
        parser = Parser(Language(tree_sitter_cpp.language()))
        self.root = parser.parse(EMPTY_BRACES.sub(b"= 0 ", plain)).root_node

    def text(self, node: Node) -> str:
        return self.data[node.start_byte : node.end_byte].decode()

    def code(self, start: int, end: int) -> str:
        """On one line, without what concerns only the compiler."""
        text = " ".join(NOISE.sub("", self.data[start:end].decode()).split())
        return re.sub(r"/\*(\w+)\*/", r"\1", text).replace("( ", "(").removesuffix(";").strip()

    def code_of(self, node: Node) -> str:
        return self.code(node.start_byte, node.end_byte)


def innermost(declarator: Node) -> Node:
    """Looks through pointers, references, arrays and initial values."""
    while declarator.type in WRAPPERS:
        declarator = declarator.child_by_field_name("declarator") or declarator.named_children[-1]
    return declarator


def type_of(source: Source, node: Node) -> Declaration | None:
    """A class, a struct or an enum, still without members. None for a forward declaration."""
    name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
    if body is None:
        return None
    clause = next((child for child in node.children if child.type == "base_class_clause"), None)
    bases = [source.code_of(base) for base in clause.named_children] if clause else []
    return Declaration(
        TYPES[node.type],
        source.text(name) if name else "",
        source.code(node.start_byte, (clause or body).start_byte),
        node.start_point.row,
        bases=[base for base in bases if base != "public"],
    )


def function_of(source: Source, node: Node, declarator: Node) -> Declaration:
    ends = ("field_initializer_list", "compound_statement", "default_method_clause")
    end = next((child.start_byte for child in node.children if child.type in ends), node.end_byte)
    name = re.split(r"(?<!operator)\(", source.code_of(declarator))[0]
    return Declaration("function", name, source.code(node.start_byte, end), node.start_point.row)


def variables_of(source: Source, node: Node, declarators: list[Node]) -> list[Declaration]:
    """`int a = 1, b = 2;` gives two."""
    kind: Kind = "field" if node.type == "field_declaration" else "variable"
    shared = source.code(node.start_byte, declarators[0].start_byte)
    ends = [child.start_byte for child in node.children if child.type in (",", ";")]
    found = []
    for declarator, end in zip(declarators, ends, strict=True):
        own = source.code(declarator.start_byte, end).removesuffix(" = {}")
        signature = shared + ("" if own[0] in "*&" else " ") + own
        name = source.text(innermost(declarator))
        found.append(Declaration(kind, name, signature, node.start_point.row))
    return found


def declarations_of(source: Source, node: Node) -> list[Declaration]:
    """Of any node other than a type's or a template's."""
    name, line = node.child_by_field_name("name"), node.start_point.row
    if name and node.type in ("preproc_def", "preproc_function_def"):
        end = (node.child_by_field_name("parameters") or name).end_byte
        value = node.child_by_field_name("value")
        if value and re.fullmatch(r"[\d.]+", source.code_of(value)):
            end = value.end_byte
        return [Declaration("macro", source.text(name), source.code(node.start_byte, end), line)]
    if name and node.type in ("alias_declaration", "enumerator"):
        kind: Kind = "alias" if node.type == "alias_declaration" else "enumerator"
        return [Declaration(kind, source.text(name), source.code_of(node), line)]
    declarators = node.children_by_field_name("declarator")
    if not declarators:
        return []
    inner = innermost(declarators[0])
    if node.type == "type_definition":
        return [Declaration("alias", source.text(inner), source.code_of(node), line)]
    if inner.type in FUNCTIONS:
        return [function_of(source, node, inner)]
    return variables_of(source, node, declarators)
