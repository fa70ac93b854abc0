"""Restates a declaration in the names that a user knows, and lays it out."""

import re
from dataclasses import replace

from .model import Declaration
from .settings import Settings

WIDTH = 100
INTERNAL = re.compile(r"internal::|\bSpan<|Traits\b")


def rewritten(text: str, owner: Declaration | None, settings: Settings) -> str:
    for alias, meaning in (owner.aliases if owner else {}).items():
        text = re.sub(rf"(?<!template )(?<!::)\b{alias}\b(?!<)", meaning, text)
    for pattern, replacement in settings.rewrites:
        text = re.sub(pattern, replacement, text)
    return text


def for_users(found: Declaration, owner: Declaration | None, settings: Settings) -> Declaration:
    """Template parameters that only constrain, or that rewriting has removed, are left out."""
    signature = rewritten(found.signature, owner, settings)

    def is_shown(parameter: str) -> bool:
        name = re.compile(rf"\b{re.escape(parameter.partition(' = ')[0].split()[-1])}\b")
        is_gone = name.search(found.signature) and not name.search(signature)
        return not is_gone and not re.match(r"std::enable_if|class =", parameter)

    bases = [rewritten(base, None, settings) for base in found.bases]
    return replace(
        found,
        signature=signature,
        template=list(filter(is_shown, found.template)),
        bases=[base for base in bases if not INTERNAL.search(base)],
    )


def wrapped(signature: str) -> str:
    """Breaks a long line between parameters."""
    pieces, depth = [""], 0
    for word in signature.split(" "):
        pieces[-1] += word + " "
        depth += sum(map(word.count, "(<{")) - sum(map(word.count, ")>}"))
        if word.endswith(",") and depth == 1:
            pieces.append("")
    indent = signature.find("(") + 1
    if indent + max(map(len, pieces[1:]), default=0) > WIDTH or len(pieces[0]) > WIDTH:
        indent = 4
    lines = [pieces[0]]
    for piece in pieces[1:]:
        if len(lines[-1] + piece) > WIDTH + 1:
            lines.append(" " * indent)
        lines[-1] += piece
    return "\n".join(line.rstrip() for line in lines)


def as_code(declared: Declaration) -> str:
    if declared.kind == "macro":
        return declared.signature
    template = f"template <{', '.join(declared.template)}>\n" if declared.template else ""
    bases = " : " + ", ".join(f"public {base}" for base in declared.bases) if declared.bases else ""
    return template + wrapped(f"{declared.signature}{bases};")
