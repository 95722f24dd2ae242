"""Tests of the benchmark, for `make check-bench`. They assert nothing about speed."""

import os
from pathlib import Path

PROGRAMS = Path(os.environ["BENCH_PROGRAMS"])
