"""Two runs of kernels, one after the other and side by side."""

from collections.abc import Iterator

from report import Part, number, ratio, table


def tables(ways: dict[str, float]) -> Iterator[str]:
    rows = ([way, number(took), ratio(ways["one stream"], took)] for way, took in ways.items())
    yield table("On DEVICE:", ["the runs are in", "time", "times as fast"], rows)


PARTS = (Part("streams-gpu", "gpu", lambda setup: setup.times("streams")["two runs"], tables),)
