"""Writes recorded results into the page, between the markers <!-- NAME --> and <!-- end -->."""

import re
from collections import defaultdict
from pathlib import Path
from typing import Any

import plot
from report import Part, Target, Unit, table

Records = dict[str, dict[str, Any]]  # By the part's name: device, date, software and results.


def tables_of(part: Part, record: dict[str, Any]) -> str:
    return "\n\n".join(part.tables(record["results"])).replace("DEVICE", record["device"])


def targets_table(device: str, targets: list[Target]) -> str:
    rows = []
    for target in targets:
        wanted, measured = map(target.unit.value.format, (target.wanted, target.measured))
        wanted = re.sub(r"\.?0+(?=[x%]?$)", "", wanted)
        rows.append(
            [
                target.name,
                "" if target.case in target.name else target.case,
                f"at most {wanted}" if target.unit is Unit.COST else wanted,
                measured if target.margin >= 1 else f"**{measured}, missed**",
            ]
        )
    return table(f"On {device}:", ["what", "worst case", "target", "measured"], rows, 2)


def machines_table(records: Records) -> str:
    software: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for record in records.values():
        software[record["device"], record["date"]].update(record["software"])
    rows = (
        [*key, ", ".join(f"{name} {version}" for name, version in versions.items())]
        for key, versions in sorted(software.items())
    )
    return table("The recorded results are from:", ["device", "date", "software"], rows, 3)


def render(docs: Path, parts: list[Part], records: Records) -> dict[Path, str]:
    """Returns the page and its plot."""
    blocks = {"machines": machines_table(records)}
    targets: dict[str, list[Target]] = defaultdict(list)
    for part in parts:
        record = records.get(part.name)
        blocks[part.name] = tables_of(part, record) if record else "Not measured."
        if record:
            targets[record["device"]] += part.targets(record["results"])
    blocks["targets"] = "\n\n".join(targets_table(*entry) for entry in targets.items())

    path = docs / "performance.md"
    text = path.read_text()
    for name, block in blocks.items():
        before, start, rest = text.partition(f"<!-- {name} -->\n")
        if not start:
            raise ValueError(f"{path} has no marker for {name}")
        text = before + start + block + "\n" + rest[rest.index("<!-- end -->") :]
    return {path: text, docs / "performance.svg": plot.draw(targets)}
