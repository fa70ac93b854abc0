"""Draws the leads over the peers. It needs no package, so any machine gives the same bytes."""

import math
from html import escape

from report import Target, Unit

WIDTH, LINE = 860, 20
LEFT, RIGHT = 400, 790
TICKS = (0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500)
MET, MISSED, INK, GRID = "#2b6cb0", "#c05621", "#1a202c", "#d9dee5"


def place(lead: float) -> float:
    share = math.log(lead / TICKS[0]) / math.log(TICKS[-1] / TICKS[0])
    return round(LEFT + (RIGHT - LEFT) * min(max(share, 0), 1), 1)


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:g}" y="{y:g}"{style}>{escape(words)}</text>'


def upright(x: float, top: float, length: float, colour: str) -> str:
    return f'<path d="M{x:g} {top:g}v{length:g}" stroke="{colour}"/>'


def bar(y: int, target: Target) -> list[str]:
    start, end = sorted((place(1), place(target.measured)))
    colour = MET if target.margin >= 1 else MISSED
    return [
        text(LEFT - 8, y, target.name.replace("`", ""), ' text-anchor="end"'),
        f'<rect x="{start:g}" y="{y - 10}" width="{end - start:g}" height="12" fill="{colour}"/>',
        upright(place(target.wanted), y - 13, 18, INK),
        text(max(end, place(target.wanted)) + 6, y, f"{target.measured:.3g}"),
    ]


def draw(targets: dict[str, list[Target]]) -> str:
    top = y = 3 * LINE
    shapes = []
    for device, on_device in targets.items():
        y += LINE + 6
        shapes.append(text(10, y, device, ' font-weight="bold"'))
        for target in on_device:
            if target.unit is Unit.TIMES:
                y += LINE
                shapes += bar(y, target)
    title = "Times as fast as the peer. A black line marks the target, and an orange bar misses it."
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
