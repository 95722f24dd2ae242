"""The figures of every run, as they are kept in JSON."""

import json
import statistics
from dataclasses import asdict, dataclass, field
from pathlib import Path

from .ledger import BenchError, Figures
from .workloads import BY_NAME, PEERS


@dataclass
class Cell:
    """One workload in one setting. Item i of each contender's runs is from round i."""

    workload: str
    servers: int
    network: str
    origin: str
    runs: dict[str, list[Figures]] = field(default_factory=dict)

    def values(self, contender: str) -> list[float]:
        return [run["value"] for run in self.runs.get(contender, [])]

    def median(self, contender: str, figure: str) -> float | None:
        known = [run[figure] for run in self.runs.get(contender, []) if figure in run]
        return statistics.median(known) if known else None

    def ratios(self, contender: str = "zklock") -> list[float]:
        """For each round, how many times faster it was than that round's faster peer."""
        peers = zip(*(self.values(peer) for peer in PEERS if peer in self.runs), strict=False)
        rounds = zip(self.values(contender), peers, strict=False)
        if BY_NAME[self.workload].metric == "rate":
            return [ours / max(theirs) for ours, theirs in rounds]
        return [min(theirs) / ours for ours, theirs in rounds]


@dataclass
class Results:
    cells: list[Cell] = field(default_factory=list)
    costs: Figures = field(default_factory=dict)
    costs_origin: str = ""

    def find(self, workload: str, servers: int, network: str) -> Cell | None:
        for cell in self.cells:
            if (cell.workload, cell.servers, cell.network) == (workload, servers, network):
                return cell
        return None

    def origins(self) -> list[str]:
        return sorted({self.costs_origin, *(cell.origin for cell in self.cells)} - {""})

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(asdict(self), indent=1) + "\n")


def load(path: Path) -> Results:
    try:
        saved = json.loads(path.read_text())
        return Results(**saved | {"cells": [Cell(**fields) for fields in saved["cells"]]})
    except (ValueError, KeyError, TypeError) as error:
        raise BenchError(f"{path} does not hold results of the benchmark: {error}") from None


def merge(paths: list[Path]) -> Results:
    """A later file replaces whole cells, so that no ratio mixes two occasions."""
    merged = Results()
    for later in map(load, paths):
        for cell in later.cells:
            if earlier := merged.find(cell.workload, cell.servers, cell.network):
                merged.cells.remove(earlier)
            merged.cells.append(cell)
        if later.costs:
            merged.costs, merged.costs_origin = later.costs, later.costs_origin
    return merged
