"""Draws the headline figures. It needs no package, so any machine gives the same bytes."""

import math
from html import escape

from summary import Headline, times_text

WIDTH, LINE = 860, 20
LEFT, RIGHT = 400, 800
TICKS = (0.2, 0.5, 1, 2, 5, 10, 20, 50)
AHEAD, BEHIND, INK, GRID = "#2b6cb0", "#c05621", "#1a202c", "#d9dee5"


def place(lead: float) -> float:
    share = math.log(lead / TICKS[0]) / math.log(TICKS[-1] / TICKS[0])
    return round(LEFT + (RIGHT - LEFT) * min(max(share, 0), 1), 1)


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:g}" y="{y:g}"{style}>{escape(words)}</text>'


def upright(x: float, top: float, length: float, colour: str) -> str:
    return f'<path d="M{x:g} {top:g}v{length:g}" stroke="{colour}"/>'


def bar(y: int, row: Headline) -> list[str]:
    start, end = sorted((place(1), place(row.mean)))
    colour = AHEAD if row.mean >= 1 else BEHIND
    return [
        text(LEFT - 8, y, f"{row.job} ({row.peer})", ' text-anchor="end"'),
        f'<rect x="{start:g}" y="{y - 10}" width="{end - start:g}" height="12" fill="{colour}"/>',
        f'<path d="M{place(row.least):g} {y - 4}H{place(row.most):g}" stroke="{INK}"/>',
        text(WIDTH - 10, y, times_text(row.mean), ' text-anchor="end"'),
    ]


def draw(rows: list[Headline]) -> str:
    top = y = 2 * LINE + 10
    shapes = []
    for device in dict.fromkeys(row.device for row in rows):
        y += LINE + 6
        shapes.append(text(10, y, device, ' font-weight="bold"'))
        for row in rows:
            if row.device == device:
                y += LINE
                shapes += bar(y, row)
    title = "Times as fast as the fastest peer. A bar is the geometric mean, and a line the range."
    frame = [text(10, LINE + 4, title, ' font-size="14"')]
    for tick in TICKS:
        frame.append(text(place(tick), top, f"{tick}", ' text-anchor="middle"'))
        frame.append(upright(place(tick), top + 6, y - top, GRID))
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y + LINE}"'
            f' font-family="sans-serif" font-size="12" fill="{INK}">',
            '<rect width="100%" height="100%" fill="white"/>',
            *frame,
            *shapes,
            "</svg>\n",
        ]
    )
