"""Writes recorded results into the pages, between the markers <!-- NAME --> and <!-- end -->."""

import re
from collections import defaultdict
from pathlib import Path
from typing import Any

import plot
import summary
from report import Part, Records, Target, Unit, table


def tables_of(part: Part, record: dict[str, Any]) -> str:
    return "\n\n".join(part.tables(record["results"])).replace("DEVICE", record["device"])


def targets_table(device: str, targets: list[Target]) -> str:
    rows = (
        [
            target.name,
            "" if target.case in target.name else target.case,
            ("at most " if target.unit is Unit.COST else "")
            + re.sub(r"\.?0+(?=[x%]?$)", "", target.unit.value.format(target.wanted)),
            target.unit.value.format(target.measured),
        ]
        for target in targets
    )
    return table(f"On {device}:", ["what", "case", "target", "measured"], rows, 2)


def targets_blocks(targets: dict[str, list[Target]]) -> dict[str, str]:
    blocks, counts = {}, {}
    for name, is_met in (("met", True), ("missed", False)):
        chosen = {
            device: [target for target in on_device if (target.margin >= 1) == is_met]
            for device, on_device in targets.items()
        }
        blocks[name] = "\n\n".join(targets_table(*entry) for entry in chosen.items() if entry[1])
        counts[name] = sum(map(len, chosen.values()))
    blocks["score"] = (
        f"Of the project's {sum(counts.values())} targets, {counts['met']} are [met](#met-targets)"
        f" and {counts['missed']} are [missed](#missed-targets)."
    )
    return blocks


def machines_table(records: Records) -> str:
    software: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for record in records.values():
        software[record["device"], record["date"]].update(record["software"])
    rows = (
        [*key, ", ".join(f"{name} {version}" for name, version in versions.items())]
        for key, versions in sorted(software.items())
    )
    return table("The recorded results are from:", ["device", "date", "software"], rows, 3)


def with_blocks(path: Path, blocks: dict[str, str]) -> str:
    text = path.read_text()
    for name, block in blocks.items():
        before, start, rest = text.partition(f"<!-- {name} -->\n")
        if not start:
            raise ValueError(f"{path} has no marker for {name}")
        text = before + start + block + "\n" + rest[rest.index("<!-- end -->") :]
    return text


def render(docs: Path, parts: list[Part], records: Records) -> dict[Path, str]:
    """Returns the page, its plot, and the README with its table."""
    blocks = {"machines": machines_table(records)}
    targets: dict[str, list[Target]] = defaultdict(list)
    for part in parts:
        record = records.get(part.name)
        blocks[part.name] = tables_of(part, record) if record else "Not measured."
        if record:
            targets[record["device"]] += part.targets(record["results"])
    headlines = list(summary.headlines(records))
    shared = {"summary": summary.headline_table(headlines)}
    page, readme = docs / "performance.md", docs.parent / "README.md"
    return {
        page: with_blocks(page, blocks | targets_blocks(targets) | shared),
        readme: with_blocks(readme, shared),
        docs / "performance.svg": plot.draw(headlines),
    }
