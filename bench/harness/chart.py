"""Draws the one-server table as an SVG chart."""

import math
import statistics
from collections.abc import Iterator
from html import escape

from .results import Cell, Results
from .tables import number
from .workloads import BY_NAME, NETWORKS, TABLE

WIDTH, LEFT, RIGHT, TOP, BOTTOM = 860, 290, 830, 84, 44
ROW, BAR = 38, 14
COLOURS = {"relay": "#1f6fb2", "loopback": "#e8973a"}
INK, FAINT = "#1f2328", "#d8dee4"
TICKS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)


def text(x: float, y: float, words: str, anchor: str = "start", size: int = 13) -> str:
    return (
        f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" font-size="{size}" fill="{INK}">'
        f"{escape(words)}</text>"
    )


def box(x: float, other_x: float, y: float, height: float, colour: str) -> str:
    return (
        f'<rect x="{min(x, other_x):.1f}" y="{y:.1f}" width="{abs(other_x - x):.1f}"'
        f' height="{height}" fill="{colour}"/>'
    )


def spread_mark(low: float, high: float, y: float) -> str:
    return box(low, high, y + BAR / 2 - 0.75, 1.5, INK)


def target_mark(x: float, y: float) -> str:
    return f'<path d="M{x:.1f} {y + BAR / 2 - 5:.1f}l5 5l-5 5l-5-5z" fill="white" stroke="{INK}"/>'


class Axis:
    """Logarithmic, from tick to tick."""

    def __init__(self, values: list[float]) -> None:
        self.low = max((tick for tick in TICKS if tick <= min(values)), default=min(values))
        self.high = min((tick for tick in TICKS if tick > max(values)), default=max(values))

    def x(self, ratio: float) -> float:
        return LEFT + (RIGHT - LEFT) * math.log(ratio / self.low, self.high / self.low)

    def draw(self, bottom: float) -> Iterator[str]:
        for tick in (tick for tick in TICKS if self.low <= tick <= self.high):
            x = self.x(tick)
            yield box(x - 0.5, x + 0.5, TOP - 6, bottom - TOP + 6, INK if tick == 1 else FAINT)
            yield text(x, bottom + 18, f"{tick:g}x", "middle")


def legend() -> Iterator[str]:
    y = 46
    for x, (network, setting) in zip((LEFT, LEFT + 150), NETWORKS.items(), strict=True):
        yield box(x, x + 20, y, BAR, COLOURS[network])
        yield text(x + 26, y + 12, setting)
    yield spread_mark(LEFT + 260, LEFT + 280, y)
    yield text(LEFT + 286, y + 12, "lowest to highest round")
    yield target_mark(LEFT + 475, y)
    yield text(LEFT + 486, y + 12, "target")


def target_of(cell: Cell) -> float:
    return BY_NAME[cell.workload].target(cell.servers, cell.network)


def bar(cell: Cell, axis: Axis, y: float) -> Iterator[str]:
    ratios = cell.ratios()
    median = statistics.median(ratios)
    yield box(axis.x(1), axis.x(median), y, BAR, COLOURS[cell.network])
    yield spread_mark(axis.x(min(ratios)), axis.x(max(ratios)), y)
    yield target_mark(axis.x(target_of(cell)), y)
    yield text(LEFT - 6, y + 11, f"{number(median, 2)}x", "end", 12)


def draw(results: Results) -> str:
    names = [workload.name for workload in TABLE]
    cells = [c for c in results.cells if c.servers == 1 and c.workload in names and c.ratios()]
    axis = Axis([1, *(value for cell in cells for value in (*cell.ratios(), target_of(cell)))])
    bottom = TOP + ROW * len(TABLE)
    title = "How many times faster zklock is than the faster of Curator and kazoo, on one server"
    shapes = [
        box(0, WIDTH, 0, bottom + BOTTOM, "white"),
        text(WIDTH / 2, 28, title, "middle", 16),
        *legend(),
        *axis.draw(bottom),
    ]
    for row, workload in enumerate(TABLE):
        shapes.append(text(LEFT - 48, TOP + row * ROW + BAR + 5, workload.title, "end"))
    for cell in cells:
        y = TOP + names.index(cell.workload) * ROW + list(NETWORKS).index(cell.network) * (BAR + 1)
        shapes += bar(cell, axis, y)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + BOTTOM}"'
        f' viewBox="0 0 {WIDTH} {bottom + BOTTOM}" font-family="sans-serif" role="img">\n'
        f"<title>{title}</title>\n" + "\n".join(shapes) + "\n</svg>\n"
    )
