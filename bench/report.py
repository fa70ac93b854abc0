"""What a part of the benchmark is, and how its figures are written."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from statistics import geometric_mean
from typing import Any, Literal

from measure import Setup, Times

Device = Literal["gpu", "cpu"]
Records = dict[str, dict[str, Any]]  # By the part's name: device, date, software and results.


class Unit(Enum):
    TIMES = "{:.2f}x"  # As fast as a peer.
    SHARE = "{:.1%}"  # Of a limit's speed.
    COST = "{:.2f}"  # Less is better.


@dataclass(frozen=True)
class Target:
    name: str
    unit: Unit
    wanted: float
    measured: float
    case: str = ""

    @property
    def margin(self) -> float:
        """It is below 1 if the target is missed."""
        ratio = self.measured / self.wanted
        return 1 / ratio if self.unit is Unit.COST else ratio


@dataclass(frozen=True)
class Part:
    """measure() returns what JSON can hold, and the tables and targets come from that alone.

    DEVICE in a table stands for the name of the card or the CPU.
    """

    name: str
    device: Device
    measure: Callable[[Setup], Any]
    tables: Callable[[Any], Iterable[str]]
    targets: Callable[[Any], Iterable[Target]] = lambda _: ()


def worst(name: str, unit: Unit, wanted: float, cases: dict[str, float]) -> Iterator[Target]:
    """Yields the case that does worst, unless none was measured."""
    if cases:
        targets = (Target(name, unit, wanted, figure, case) for case, figure in cases.items())
        yield min(targets, key=lambda target: target.margin)


def worst_and_mean(
    name: str, unit: Unit, each: float, mean: float, cases: dict[str, float]
) -> Iterator[Target]:
    yield from worst(name, unit, each, cases)
    if cases:
        yield Target(name, unit, mean, geometric_mean(cases.values()), "geometric mean")


def leads_over(
    peer: str, works: Times, start: str = "", ours: str = "cumatrix"
) -> dict[str, float]:
    """Our speed over the peer's, for each work that it did and whose name starts so."""
    return {
        work: times[peer] / times[ours]
        for work, times in works.items()
        if work.startswith(start) and peer in times
    }


def leads_over_best(peers: Iterable[str], works: Times) -> dict[str, float]:
    return {
        work: best / times["cumatrix"]
        for work, times in works.items()
        if (best := best_of(times, peers))
    }


def best_of(times: dict[str, float], peers: Iterable[str]) -> float | None:
    return min((times[peer] for peer in peers if peer in times), default=None)


def number(microseconds: float | None) -> str:
    if microseconds is None:
        return ""
    return f"{microseconds:,.{2 if microseconds < 10 else 1 if microseconds < 100 else 0}f}"


def ratio(theirs: float | None, ours: float, style: str = ".2f") -> str:
    return format(theirs / ours, style) if theirs else ""


def table(title: str, header: list[str], rows: Iterable[list[str]], text_columns: int = 1) -> str:
    rule = ["---"] * text_columns + ["---:"] * (len(header) - text_columns)
    lines = ("| " + " | ".join(cells) + " |" for cells in [header, rule, *rows])
    return "\n".join([title, "", *lines])
