"""The contents of pages.toml, which describes each field."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Page:
    name: str
    title: str
    summary: str
    sources: list[str] = field(default_factory=list)


@dataclass
class Settings:
    pages: list[Page] = field(default_factory=list)
    index: str = ""
    private_namespaces: list[str] = field(default_factory=list)
    hidden: list[str] = field(default_factory=list)
    mixins: dict[str, list[str]] = field(default_factory=dict)
    rewrites: list[list[str]] = field(default_factory=list)
    placeholders: dict[str, str] = field(default_factory=dict)


def load_settings() -> Settings:
    table = tomllib.loads(Path(__file__).with_name("pages.toml").read_text("utf-8"))
    return Settings(**table | {"pages": [Page(**page) for page in table["pages"]]})
