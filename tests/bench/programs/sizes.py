#!/usr/bin/env python3
"""Shows how time and peak memory grow with the jobs of sizes.c, up to ten times their sizes.

At a job's greatest size, it fails if the job takes more memory than is allowed, or if the time for
each unit of size is twice that at the least size. The time of an empty job is left out of that.
"""
import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import HERE

# The sizes, and the megabytes allowed for the last.
JOBS = {"blocks": ([100_000, 1_000_000], 500),
        "sum": ([65_536, 655_360], 300),
        "count": ([1000, 2500, 5000, 10_000], 40)}
MOST_GROWTH = 2


def explore(symexe: str, job: str, size: int, level: str, scratch: Path) -> tuple[float, float]:
    """The CPU seconds and the peak megabytes, the second from GNU time: see growth.py."""
    library, peak = scratch / "sizes.so", scratch / "peak"
    subprocess.run(["gcc", f"-O{level}", "-g", "-shared", "-fPIC", f"-DBLOCKS={size}",
                    "-o", library, HERE / "sizes.c"], check=True)
    command = ["time", "-f", "%M", "-o", peak, symexe, "run", library, "--entry", job, "--size",
               str(1 if job == "blocks" else size), "--max-steps", "unlimited", "--out",
               scratch / "out"]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        sys.exit(f"{job} of {size} is not proved")
    return usage.ru_utime + usage.ru_stime, int(peak.read_text()) / 1024


def measure(symexe: str, job: str, level: str, scratch: Path) -> bool:
    sizes, allowance = JOBS[job]
    start_up, _ = explore(symexe, job, 1, level, scratch)
    each, megabytes = [], 0.0
    for size in sizes:
        seconds, megabytes = explore(symexe, job, size, level, scratch)
        each.append((seconds - start_up) / size)
        print(f"{job:8}{size:10}{seconds:9.3f} s{1e6 * each[-1]:8.1f} us each{megabytes:8.1f} MB",
              flush=True)
    fits, is_linear = megabytes <= allowance, each[-1] < MOST_GROWTH * each[0]
    if not fits or not is_linear:
        print(f"{job} takes too much {'time' if fits else 'memory'}")
    return fits and is_linear


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("symexe")
    parser.add_argument("names", nargs="*", default=list(JOBS))
    parser.add_argument("-O", default="0", dest="level", help="the jobs' level of optimisation")
    options = parser.parse_args()
    if unknown := set(options.names) - set(JOBS):
        parser.error(f"no such job: {', '.join(sorted(unknown))}")
    with tempfile.TemporaryDirectory() as scratch:
        held = [measure(options.symexe, job, options.level, Path(scratch)) for job in options.names]
    sys.exit(0 if all(held) else 1)


if __name__ == "__main__":
    main()
