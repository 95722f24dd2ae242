"""Writes results as Markdown tables, which also line up in a terminal."""

import math
import statistics
from collections.abc import Iterator

from .ledger import Figures
from .results import Cell, Results
from .workloads import BY_NAME, CONTENDERS, GROUPS, GROWTH, NETWORKS

Row = list[str]

SECTIONS = {
    ("table", 1): "One server",
    ("table", 3): "Three servers",
    ("shapes", 1): "Other shapes, one server",
    ("shapes", 3): "Other shapes, three servers",
}
COSTS_OF_A_CYCLE = {"requests": "Requests", "wakeups": "Wake-ups", "cpu_us": "CPU µs"}


def number(value: float | None, digits: int = 3) -> str:
    if not value:
        return "" if value is None else "0"
    decimals = digits - 1 - math.floor(math.log10(abs(value)))
    return f"{round(value, decimals):,.{max(decimals, 0)}f}"


def spread(ratios: list[float]) -> str:
    if not ratios:
        return ""
    extremes = f" ({number(min(ratios))} to {number(max(ratios))})" if len(ratios) > 1 else ""
    return f"**{number(statistics.median(ratios))}x**{extremes}"


def verdict(target: str, met: bool) -> str:
    return f"{target}, {'met' if met else '**missed**'}"


def table(title: str, header: Row, rows: list[Row]) -> str:
    """Leaves out columns that are empty, and the table if it is."""
    if not rows:
        return ""
    columns = [column for column in zip(header, *rows, strict=True) if any(column[1:])]
    widths = [max(map(len, column)) for column in columns]
    lines = [
        [text.ljust(width) for text, width in zip(row, widths, strict=True)]
        for row in zip(*columns, strict=True)
    ]
    lines.insert(1, ["-" * width for width in widths])
    return f"### {title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def contender_figures(cell: Cell, contender: str) -> str:
    if contender not in cell.runs:
        return ""
    workload = BY_NAME[cell.workload]
    times = " / ".join(number(cell.median(contender, rank), 2) for rank in ("p50_ms", "p99_ms"))
    if workload.metric != "rate":
        return f"{times} ms"
    text = f"{number(cell.median(contender, 'value'))}/s, {times} ms"
    if contender == "floor" and (ratios := cell.ratios(contender)):
        return f"{number(statistics.median(ratios))}x, {text}"
    if workload.peer_threads and contender not in ("zklock", "floor"):
        text += f", {cell.median(contender, 'threads'):.0f} threads"
    return text


def comparison_row(cell: Cell) -> Row:
    workload, ratios = BY_NAME[cell.workload], cell.ratios()
    target = workload.target(cell.servers, cell.network)
    return [
        workload.title,
        spread(ratios),
        verdict(f"{target:g}x", statistics.median(ratios) >= target) if ratios else "",
        *(contender_figures(cell, contender) for contender in CONTENDERS),
        *(number(cell.median("zklock", cost), 2) for cost in COSTS_OF_A_CYCLE),
    ]


def comparisons(results: Results) -> Iterator[str]:
    header = ["Workload", "Ratio", "Target", *CONTENDERS.values(), *COSTS_OF_A_CYCLE.values()]
    for (group, servers), section in SECTIONS.items():
        for network, setting in NETWORKS.items():
            found = (results.find(workload.name, servers, network) for workload in GROUPS[group])
            cells = [cell for cell in found if cell]
            rounds = min((max(map(len, cell.runs.values())) for cell in cells), default=0)
            title = f"{section}, {setting} ({rounds} round{'s' * (rounds != 1)})"
            yield table(title, header, [comparison_row(cell) for cell in cells])


def growth_rows(results: Results) -> Iterator[Row]:
    for network, setting in NETWORKS.items():
        for short, long, limit in GROWTH:
            few, many = (results.find(each.name, 1, network) for each in (short, long))
            if few and many:
                rounds = zip(few.values("zklock"), many.values("zklock"), strict=False)
                ratios = [slow / fast for fast, slow in rounds]
                yield [
                    f"{long.title}, against {short.job.sessions * short.job.threads}; {setting}",
                    spread(ratios),
                    verdict(f"at most {limit:g}x", statistics.median(ratios) <= limit),
                    *(f"{number(cell.median('zklock', 'value'))} ms" for cell in (many, few)),
                ]


def cost_rows(costs: Figures) -> Iterator[Row]:
    def under(title: str, value: float, limit: int, unit: str) -> Row:
        return [title, f"{number(value)} {unit}", verdict(f"under {limit} {unit}", value < limit)]

    def traffic(title: str, many: str, few: str) -> Row:
        # A heartbeat may fall on either side of the window's edge.
        ours, usual = costs[f"requests_{many}"], costs[f"requests_{few}"]
        return [
            f"Requests in {costs['idle_seconds']:g} s with {title}",
            f"{ours:.0f} against {usual:.0f}",
            verdict("the same, within 1", ours <= usual + 1),
        ]

    for name, title in (("check", "`zkl_check`"), ("reentry", "A re-entry and its release")):
        calls = costs[f"{name}_system_calls"]
        yield under(title, costs[f"{name}_ns"], 100, "ns")
        yield [
            f"System calls in {costs['calls']:,.0f} of them",
            f"{calls:.0f}",
            verdict("0", not calls),
        ]
    yield under("An idle lock handle", costs["handle_bytes"], 512, "bytes")
    yield traffic("100,000 handles, against none", "many_handles", "no_handles")
    yield traffic("1,000 holds, against one", "many_holds", "one_hold")
    yield under("Resident size of a process with a hold", costs["resident_bytes"] / 1e6, 5, "MB")


def render(results: Results) -> str:
    costs = list(cost_rows(results.costs)) if results.costs else []
    blocks = [
        *(origin + "\n" for origin in results.origins()),
        *comparisons(results),
        table(
            "Long queues",
            ["Workload", "Growth", "Target", "Long", "Short"],
            list(growth_rows(results)),
        ),
        table("Costs at rest", ["Cost", "Measured", "Target"], costs),
    ]
    return "\n".join(block for block in blocks if block)
