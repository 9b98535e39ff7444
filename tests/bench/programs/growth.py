#!/usr/bin/env python3
"""Shows how time per path and peak memory grow when a program has ten times the paths.

The smaller size is the first that has 4,000 paths, which keeps start-up from hiding any growth.
Starting the SAT solver takes 3 MB once, so both sizes move up until both runs or neither need it.
Paths come in steps, so the larger is the first that has over nine times as many, and each growth is
scaled to exactly ten times as a power law. A longer input can also make longer paths, so the growth
of the time per emulated instruction is shown too, but not judged.
"""
import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from measure import PROGRAMS, compile_program

# The bytes by which an input can grow. The other programs take one size only.
STRIDES = {"base64": 3, "glob": 1, "histogram": 1, "json": 1, "options": 1, "tree": 2, "utf8": 1}
FEWEST_PATHS, MOST_GROWTH = 4000, 1.5

# Merging and the provers would settle some programs in a few paths, at any size.
SEARCH_ALONE = ["--merge=off", *(f"--search.{name}=off"
                                 for name in ("prune", "induction", "exhaust", "guess", "fair"))]


@dataclass
class Run:
    size: int
    paths: int
    steps: int
    seconds: float
    megabytes: float
    needs_sat: bool


def explore(symexe: str, library: str, size: int) -> Run:
    """GNU time gives the peak, since a child of Python's starts with Python's own."""
    command = ["time", "-f", "%M", symexe, "run", library, "--entry", "target", "--size", str(size),
               "--json", *SEARCH_ALONE]
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        _, _, usage = os.wait4(subprocess.Popen(command, stdout=output, stderr=errors).pid, 0)
        output.seek(0)
        errors.seek(0)
        report, kilobytes = json.load(output), int(errors.read().split()[-1])
    if not report["complete"]:
        sys.exit(f"{library}: the search of {size} bytes is not complete")
    counts = report["statistics"]
    return Run(size, report["paths"], counts["steps"], usage.ru_utime + usage.ru_stime,
               kilobytes / 1024, counts["solver.sat.answers"] > 0)


def first_with(paths: int, symexe: str, library: str, size: int, stride: int) -> Run:
    while (run := explore(symexe, library, size)).paths < paths:
        size += stride
    return run


def time_in_turns(symexe: str, library: str, small: Run, large: Run, rounds: int) -> None:
    """Sets both times to their means. A shared machine changes speed from second to second, so each
    large run stands between small ones that take as long."""
    on_each_side = round(large.paths / small.paths / 2)
    turns = ([small] * on_each_side + [large] + [small] * on_each_side) * rounds
    timed = [explore(symexe, library, run.size) for run in turns]
    for run in (small, large):
        run.seconds = statistics.mean(other.seconds for other in timed if other.size == run.size)


def choose_runs(symexe: str, library: str, size: int, stride: int) -> tuple[Run, Run]:
    while True:
        small = first_with(FEWEST_PATHS, symexe, library, size, stride)
        size = small.size + stride
        large = first_with(9 * small.paths + 1, symexe, library, size, stride)
        if small.needs_sat or not large.needs_sat:
            return small, large


def compare(symexe: str, name: str, library: str, repeats: int) -> bool:
    small, large = choose_runs(symexe, library, PROGRAMS[name][0], STRIDES[name])
    time_in_turns(symexe, library, small, large, repeats)
    before, after = (1e6 * run.seconds / run.paths for run in (small, large))
    to_tenfold = 1 / math.log10(large.paths / small.paths)
    per_path = (after / before) ** to_tenfold
    per_step = (large.seconds / large.steps / (small.seconds / small.steps)) ** to_tenfold
    memory = (large.megabytes / small.megabytes) ** to_tenfold
    holds = max(per_path, memory) < MOST_GROWTH
    print(f"{name:10}{small.size:4}{large.size:4}{small.paths:9}{large.paths:9}"
          f"{before:8.1f}{after:8.1f}{per_path:7.2f}{per_step:10.2f}"
          f"{small.megabytes:7.1f}{large.megabytes:7.1f}{memory:7.2f}"
          f"{'' if holds else '  grows by half or more'}", flush=True)
    return holds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("symexe")
    parser.add_argument("names", nargs="*", default=list(STRIDES))
    parser.add_argument("--repeats", type=int, default=3, help="of the larger size")
    options = parser.parse_args()
    if unknown := set(options.names) - set(STRIDES):
        parser.error(f"cannot scale {', '.join(sorted(unknown))}")
    print(f"{'':10}{'bytes':>8}{'paths':>18}{'us a path':>16}{'growth':>7}{'per step':>10}"
          f"{'peak MB':>14}{'growth':>7}")
    with tempfile.TemporaryDirectory() as scratch:
        held = [compare(options.symexe, name, compile_program(name, Path(scratch)), options.repeats)
                for name in options.names]
    sys.exit(0 if all(held) else 1)


if __name__ == "__main__":
    main()
