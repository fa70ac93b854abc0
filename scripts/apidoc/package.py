"""Finds the definitions in a Python package, and restates signatures without its private names."""

import ast
import copy
from functools import cache
from pathlib import Path

WIDTH = 100


@cache
def parsed(path: Path) -> ast.Module:
    return ast.parse(path.read_text("utf-8"))


def name_of(node: ast.AST) -> str:
    match node:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return name
        case ast.AnnAssign(target=ast.Name(id=name)) | ast.Assign(targets=[ast.Name(id=name)]):
            return name
    return ""


def resolve(module: Path, name: str) -> tuple[Path, ast.stmt] | None:
    """The module and the statement that define a name, through any relative imports."""
    for statement in parsed(module).body:
        if name_of(statement) == name:
            return module, statement
    for node in ast.walk(parsed(module)):
        match node:
            case ast.ImportFrom(level=1, module=str(home)) if name in (n.name for n in node.names):
                return resolve(min(module.parent.glob(f"{home}.py*")), name)
    return None


class AliasExpander(ast.NodeTransformer):
    """An alias of `Any` keeps its name, which says more."""

    def __init__(self, module: Path) -> None:
        self.module = module

    def visit_Name(self, node: ast.Name) -> ast.AST:
        match resolve(self.module, node.id):
            case (
                Path() as module,
                ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value),
            ):
                if ast.unparse(value) != "Any":
                    expanded: ast.AST = AliasExpander(module).visit(copy.deepcopy(value))
                    return expanded
        return node


def type_text(module: Path, annotation: ast.expr) -> str:
    return ast.unparse(AliasExpander(module).visit(copy.deepcopy(annotation)))


def parameter_text(module: Path, parameter: ast.arg, default: ast.expr | None = None) -> str:
    hint = f": {type_text(module, parameter.annotation)}" if parameter.annotation else ""
    return parameter.arg + hint + (f" = {ast.unparse(default)}" if default else "")


def unpacked_keywords(module: Path, parameter: ast.arg | None) -> list[str]:
    """The keywords that `**name: Unpack[A TypedDict]` stands for."""
    match parameter and parameter.annotation:
        case ast.Subscript(value=ast.Name(id="Unpack"), slice=ast.Name(id=name)):
            match resolve(module, name):
                case (Path() as home, ast.ClassDef(body=body)):
                    keys = [key for key in body if isinstance(key, ast.AnnAssign)]
                    return [f"{name_of(k)}: {type_text(home, k.annotation)} = ..." for k in keys]
    return []


def parameters_of(module: Path, arguments: ast.arguments) -> list[str]:
    positional = arguments.posonlyargs + arguments.args
    defaults = [None] * (len(positional) - len(arguments.defaults)) + arguments.defaults
    texts = [parameter_text(module, *pair) for pair in zip(positional, defaults, strict=True)]
    if arguments.posonlyargs:
        texts.insert(len(arguments.posonlyargs), "/")
    unpacked = unpacked_keywords(module, arguments.kwarg)
    if arguments.vararg:
        texts.append("*" + parameter_text(module, arguments.vararg))
    elif arguments.kwonlyargs or unpacked:
        texts.append("*")
    keywords = zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
    texts += [parameter_text(module, *pair) for pair in keywords] + unpacked
    if arguments.kwarg and not unpacked:
        texts.append("**" + parameter_text(module, arguments.kwarg))
    return [text for text in texts if text not in ("self", "cls")]


def signature_of(module: Path, function: ast.FunctionDef, name: str) -> str:
    returns = type_text(module, function.returns) if function.returns else "None"
    if "property" in map(ast.unparse, function.decorator_list):
        return f"{name}: {returns}"
    end = ")" if function.name == "__init__" else f") -> {returns}"
    parameters = parameters_of(module, function.args)
    line = f"{name}({', '.join(parameters)}{end}"
    if len(line) <= WIDTH:
        return line
    return f"{name}(\n" + "".join(f"    {parameter},\n" for parameter in parameters) + end
