"""From saved figures to the manual's page."""

import shutil
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from harness import publish, results, tables
from harness.processes import SOURCE
from harness.results import Cell, Results


def cell(workload: str, **values: list[float]) -> Cell:
    runs = {
        contender: [{"value": value, "p50_ms": 1.0, "p99_ms": 2.0} for value in rounds]
        for contender, rounds in values.items()
    }
    return Cell(workload, 1, "relay", "A machine.", runs)


BUSY = cell(
    "threads-16", zklock=[300, 380, 400], curator=[10, 20, 10], kazoo=[20, 10, 10], redis=[90]
)
HANDOVER = cell("handover-8", zklock=[2], curator=[5], kazoo=[6])


class Report(unittest.TestCase):
    def setUp(self) -> None:
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_each_round_is_compared_with_its_faster_peer(self) -> None:
        self.assertEqual(BUSY.ratios(), [15, 19, 40])
        self.assertEqual(HANDOVER.ratios(), [2.5])

    def test_the_median_decides_and_a_miss_is_shown(self) -> None:
        text = tables.render(Results([BUSY, HANDOVER]))
        self.assertRegex(text, r"\*\*19.0x\*\* \(15.0 to 40.0\) +\| 20x, \*\*missed\*\*")
        self.assertRegex(text, r"\*\*2.50x\*\* .*\| 2x, met")

    def test_later_results_replace_whole_cells(self) -> None:
        again = cell("threads-16", zklock=[500])
        paths = [self.directory / "first.json", self.directory / "second.json"]
        Results([BUSY, HANDOVER]).save(paths[0])
        Results([again]).save(paths[1])
        self.assertEqual(results.merge(paths).cells, [HANDOVER, again])

    def test_publishing_replaces_only_the_results(self) -> None:
        page = Path(shutil.copyfile(SOURCE / "docs/speed.md", self.directory / "speed.md"))
        original = page.read_text()
        publish.publish(Results([BUSY]), self.directory)
        publish.publish(Results([HANDOVER]), self.directory)
        text = page.read_text()
        self.assertEqual(text.split(publish.BEGIN)[0], original.split(publish.BEGIN)[0])
        self.assertEqual(text.split(publish.END)[1], original.split(publish.END)[1])
        self.assertIn("2.50x", text)
        self.assertNotIn("19.0x", text)
        self.assertIn("2.5x", ElementTree.parse(self.directory / "speed.svg").getroot().itertext())
