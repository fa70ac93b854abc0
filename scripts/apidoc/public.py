"""Picks what a user may call from a header, and divides it into the parts of a page."""

import re

from .model import Declaration, Entry, Part, Section
from .settings import Settings
from .signatures import INTERNAL, for_users

TYPES = ("class", "struct", "enum")
#: Deleted functions and deduction guides.
UNCALLABLE = re.compile(r"= delete$|\) -> ")


def explains_itself(declared: Declaration, about_owner: str) -> bool:
    return (
        declared.kind in ("constructor", "enumerator")
        or declared.name.startswith("operator")
        or declared.signature.endswith(" override")
        or (declared.kind == "field" and f"`{declared.name}`" in about_owner)
    )


class PublicView:
    """`faults` collects what is wrong with the comments, as (line, message)."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.faults: list[tuple[int, str]] = []

    def parts(self, items: list[Entry | Section]) -> list[Part]:
        """The first part is the introduction."""
        parts, is_open = [Part("")], False
        for item in self.shown(items, None, ""):
            if isinstance(item, Section) and not item.title:
                parts[0].text += item.text + "\n\n"
            elif isinstance(item, Section):
                parts.append(Part(item.title, item.text))
                is_open = True
            elif self.has_own_parts(item.declarations[0]):
                parts += self.parts_of_class(item)
                is_open = False
            else:
                if not is_open:
                    parts.append(Part(""))
                    is_open = True
                parts[-1].entries.append(item)
        return parts

    def has_own_parts(self, declared: Declaration) -> bool:
        """Small classes, such as errors, are single entries."""
        kinds = [m.declarations[0].kind for m in declared.members if isinstance(m, Entry)]
        is_large = declared.name in self.settings.mixins or "function" in kinds
        return declared.kind == "class" and is_large

    def parts_of_class(self, entry: Entry) -> list[Part]:
        """A mixin is not shown itself, so all of its members are in sections."""
        declared = entry.declarations[0]
        owners = self.settings.mixins.get(declared.name, [declared.name])
        parts = [Part(declared.name, entry.comment, head=declared)]
        for member in declared.members:
            if isinstance(member, Section):
                parts.append(Part(member.title, member.text, owners=owners))
            else:
                parts[-1].entries.append(member)
        if declared.name not in self.settings.mixins:
            return parts
        if parts[0].entries:
            self.faults.append((declared.line, f"{declared.name} must start with a section"))
        return parts[1:]

    def shown(
        self, items: list[Entry | Section], owner: Declaration | None, about_owner: str
    ) -> list[Entry | Section]:
        kept: list[Entry | Section] = []
        for item in items:
            if isinstance(item, Section):
                kept.append(item)
            elif declarations := self.shown_of(item, owner, about_owner):
                kept.append(Entry(item.comment, declarations))
        return kept

    def shown_of(
        self, entry: Entry, owner: Declaration | None, about_owner: str
    ) -> list[Declaration]:
        kept: dict[str, Declaration] = {}
        for found in entry.declarations:
            if self.is_private(found, owner):
                continue
            is_mixin = found.name in self.settings.mixins and found.kind == "class"
            declared = for_users(found, owner, self.settings)
            if INTERNAL.search(declared.signature):
                if entry.comment and found is entry.declarations[0]:
                    self.faults.append((found.line, f"{found.name} shows an internal name"))
                continue
            if not entry.comment and found.name.startswith("~"):
                continue
            if owner and found.name == owner.name:
                declared.kind = "constructor"
            if not (entry.comment or is_mixin or explains_itself(declared, about_owner)):
                self.faults.append((found.line, f"{found.name} has no comment"))
            if found.kind in TYPES:
                declared.members = self.shown(found.members, found, entry.comment)
            # The branches of an #if may repeat a declaration.
            kept.setdefault(f"{declared.template} {declared.signature}", declared)
        return list(kept.values())

    def is_private(self, found: Declaration, owner: Declaration | None) -> bool:
        if owner is None and found.name not in self.settings.mixins:
            spaces = found.namespace.split("::")
            if any(space in self.settings.private_namespaces for space in spaces):
                return True
        name = f"{owner.name}::{found.name}" if owner else found.name
        is_hidden = any(re.fullmatch(pattern, name) for pattern in self.settings.hidden)
        return is_hidden or bool(UNCALLABLE.search(found.signature))
