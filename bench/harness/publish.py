"""Puts results into the manual."""

from pathlib import Path

from . import chart, tables
from .ledger import BenchError
from .results import Results

BEGIN = "<!-- begin results: `make bench-report` writes this part -->\n"
END = "<!-- end results -->\n"


def publish(results: Results, docs: Path) -> None:
    page = docs / "speed.md"
    before, _, rest = page.read_text().partition(BEGIN)
    _, end, after = rest.partition(END)
    if not end:
        raise BenchError(f"{page} has lost the comments around its results")
    picture = "![zklock's speed against the faster peer, for each workload](speed.svg)"
    (docs / "speed.svg").write_text(chart.draw(results))
    page.write_text(f"{before}{BEGIN}\n{picture}\n\n{tables.render(results)}\n{END}{after}")
