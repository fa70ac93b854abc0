"""Writes the page of the Python package, from its source alone."""

import ast
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

from .markdown import NOTICE, contents, fenced, joined, on_one_line, prose
from .package import name_of, parsed, resolve, signature_of
from .settings import Page

#: Blocks marked `python` are examples, which the tests run.
SIGNATURES = "py"
LISTS = ("Args:", "Attributes:", "Raises:")


def paragraph_text(paragraph: str) -> str:
    """Docstrings follow Google's style."""
    first, _, rest = paragraph.partition("\n")
    if first.startswith(">>>"):
        return fenced("pycon", paragraph)
    if first == "Returns:":
        return f"**Returns:** {on_one_line(rest)}"
    if first not in LISTS:
        return prose(paragraph)
    items = [item.partition(": ") for item in re.split(r"\n(?=\S)", textwrap.dedent(rest))]
    lines = [f"- `{names.replace(', ', '`, `')}`: {on_one_line(text)}" for names, _, text in items]
    return joined(f"**{first.replace('Args', 'Arguments')}**", "\n".join(lines))


def docstring_text(docstring: str) -> str:
    return joined(*map(paragraph_text, docstring.split("\n\n")))


def methods_of(module: Path, owner: ast.ClassDef) -> Iterator[tuple[Path, ast.FunctionDef]]:
    """With those of its bases in the package, and without the setters of properties."""
    for node in owner.body:
        if isinstance(node, ast.FunctionDef) and ".setter" not in ast.unparse(node).split("\n")[0]:
            yield module, node
    for base in owner.bases:
        match resolve(module, ast.unparse(base)):
            case (Path() as home, ast.ClassDef() as inherited):
                yield from methods_of(home, inherited)


def comment_above(module: Path, node: ast.stmt) -> str:
    """A variable is documented by a `#:` comment."""
    line = module.read_text("utf-8").splitlines()[node.lineno - 2]
    return line.removeprefix("#: ") if line.startswith("#: ") else ""


def definition_text(module: Path, node: ast.stmt, name: str, faults: list[str]) -> str:
    members = []
    if isinstance(node, ast.FunctionDef):
        signature, about = signature_of(module, node, name), ast.get_docstring(node)
    elif isinstance(node, ast.ClassDef):
        bases = [ast.unparse(base) for base in node.bases if not resolve(module, ast.unparse(base))]
        signature = f"class {name}({', '.join(bases)})".removesuffix("()")
        about = ast.get_docstring(node)
        for home, method in methods_of(module, node):
            if method.name == "__init__":
                signature = signature_of(home, method, f"class {name}")
            elif not method.name.startswith("_"):
                members.append(definition_text(home, method, f"{name}.{method.name}", faults))
    else:
        signature, about = ast.unparse(node).partition(" = ")[0], comment_above(module, node)
    if not about:
        faults.append(f"{module}:{node.lineno}: {name} has no docstring")
    heading = f"{'###' if '.' in name else '##'} `{name}`"
    return joined(heading, fenced(SIGNATURES, signature), docstring_text(about or ""), *members)


def python_page(page: Page, package: Path, faults: list[str]) -> str:
    top = package / "__init__.py"
    exported = next(node for node in parsed(top).body if name_of(node) == "__all__")
    assert isinstance(exported, ast.Assign)
    texts = []
    for name in sorted(ast.literal_eval(exported.value), key=str.lower):
        if found := resolve(top, name):
            texts.append(definition_text(*found, name, faults))
        else:
            faults.append(f"{top}: {name} is not defined")
    body = joined(*texts)
    return joined(
        NOTICE.format("the docstrings"),
        f"# {page.title}",
        docstring_text(ast.get_docstring(parsed(top)) or ""),
        contents(body),
        body,
    )
