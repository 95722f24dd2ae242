"""The benchmark's command line."""

import argparse
import fnmatch
import math
import resource
import shlex
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from . import publish, results, schedule, tables
from .ledger import BenchError
from .workloads import BY_NAME, CONTENDERS, GROUPS, NETWORKS


def list_of(names: Iterable[str], groups: dict[str, list[str]]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        chosen = []
        for word in map(str.strip, text.split(",")):
            matches = groups.get(word) or fnmatch.filter(names, word)
            if not matches:
                known = ", ".join([*groups, *names])
                raise argparse.ArgumentTypeError(f"'{word}' is none of {known}")
            chosen += matches
        return list(dict.fromkeys(chosen))

    return parse


def at_least(least: float, kind: Callable[[str], float]) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not least <= kind(text) < math.inf:
            raise argparse.ArgumentTypeError(f"'{text}' is not a number from {least:g} up")
        return kind(text)

    return number


def add_measure_options(parser: argparse.ArgumentParser) -> None:
    groups = {name: [workload.name for workload in group] for name, group in GROUPS.items()}
    names = [*BY_NAME, "costs"]
    parser.epilog = "; ".join(f"{name}: {', '.join(group)}" for name, group in groups.items())
    add = parser.add_argument
    add(
        "-w",
        "--workloads",
        type=list_of(names, groups),
        default=names,
        help="names, patterns, groups, or costs",
    )
    add(
        "-c",
        "--contenders",
        type=list_of(CONTENDERS, {}),
        default=list(CONTENDERS),
        help=",".join(CONTENDERS),
    )
    add("-n", "--networks", type=list_of(NETWORKS, {}), help=",".join(NETWORKS))
    add("-s", "--servers", type=int, choices=(1, 3), help="one server, or an ensemble of three")
    add("-t", "--seconds", type=at_least(0.01, float), help="the measured length of each run")
    add("-r", "--rounds", type=at_least(1, int), help="by default, as many as fit in 20 minutes")
    add("--warm", type=at_least(0, float), default=18, help="seconds of warm-up (%(default)s)")
    add("--wrap", type=shlex.split, default=[], help="a command to run zklock's driver under")
    add("--port", type=at_least(1, int), help="use your own server on this port of 127.0.0.1")
    add("-o", "--output", type=Path, help="the JSON file (PROGRAMS/results/TIME.json)")
    add("--programs", type=Path, default=Path("bench"), help="where make built them (%(default)s)")


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(description="zklock's benchmark; see docs/speed.md.")
    commands = top.add_subparsers(required=True)
    measuring = commands.add_parser("measure", help="run workloads, print and save the results")
    measuring.set_defaults(action=measure)
    add_measure_options(measuring)
    reporting = commands.add_parser("report", help="merge saved results and print them")
    reporting.set_defaults(action=report)
    reporting.add_argument("files", type=Path, nargs="+", help="later ones replace earlier cells")
    reporting.add_argument("--docs", type=Path, help="rewrite speed.md and speed.svg there")
    return top


def command_to_repeat() -> str:
    """Leaves out the options with paths, which mean nothing to a reader."""
    paths = argparse.ArgumentParser(add_help=False)
    paths.add_argument("-o", "--output", "--programs")
    flags = shlex.join(paths.parse_known_args(sys.argv[2:])[1])
    return f'make bench BENCH="{flags}"' if flags else "make bench"


def measure(arguments: argparse.Namespace) -> None:
    programs = arguments.programs.resolve()
    if not (programs / "driver").exists():
        raise BenchError(f"there is no {programs / 'driver'}: use `make bench`, or --programs")
    if arguments.port and arguments.servers != 1:
        raise BenchError("--port needs --servers 1")
    # A thousand threads have a connection each to Redis, and the relay has two for every one.
    _, most_descriptors = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_descriptors, most_descriptors))
    options = schedule.Options(
        programs=programs,
        output=arguments.output or programs / "results" / time.strftime("%Y%m%d-%H%M%S.json"),
        command=command_to_repeat(),
        workloads=arguments.workloads,
        contenders=arguments.contenders,
        networks=arguments.networks,
        servers=arguments.servers,
        seconds=arguments.seconds,
        rounds=arguments.rounds,
        warm=arguments.warm,
        wrap=arguments.wrap,
        port=arguments.port,
    )
    measured = schedule.run(options)
    if not measured.origins():
        raise BenchError("these options leave nothing to measure")
    print(f"{tables.render(measured)}\nSaved in {options.output}")


def report(arguments: argparse.Namespace) -> None:
    merged = results.merge(arguments.files)
    print(tables.render(merged), end="")
    if arguments.docs:
        publish.publish(merged, arguments.docs)


def main() -> None:
    arguments = parser().parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        arguments.action(arguments)
    except (BenchError, OSError, subprocess.SubprocessError) as error:
        sys.exit(f"bench: {error}")
    except KeyboardInterrupt:
        sys.exit("bench: interrupted; the rounds that were complete are saved")
