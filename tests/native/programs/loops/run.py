#!/usr/bin/env python3
"""Generates loops, has a build of each batch judged, and counts what each technique settled."""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.dont_write_bytecode = True
from generate import write_programs  # noqa: E402

SKIPPED = 77
COUNT = re.compile(r"^# count (\S+) (\d+) (\d+)$", re.MULTILINE)
COMPILERS = {"gcc": shutil.which("gcc"), "clang": shutil.which("clang") or shutil.which("clang-14")}
BUILDS = ["gcc-O0", "clang-O2", "gcc-O2-checked", "gcc-O2", "clang-O0", "clang-O1-checked",
          "gcc-Os", "clang-O1"]

# The sanitizer shows that the generator keeps its promise of no undefined behaviour.
REFERENCE_FLAGS = ["-DREFERENCE", "-fsanitize=undefined", "-fsanitize-undefined-trap-on-error"]

# With fewer, the test would say little about a prover, and yet pass.
LEAST_SHARES = {"prune": 0.4, "induction": 0.1}
SEEDS_FOR_ONE_TIMEOUT = 500  # in the other settings


def compile_to(output, compiler, *arguments):
    subprocess.run([COMPILERS[compiler], "-g", "-w", "-U_FORTIFY_SOURCE", "-shared", "-fPIC",
                    "-I", Path(__file__).parent, "-o", output, *arguments], check=True)
    return output


def build(name, source, layouts):
    compiler, level, *checked = name.split("-")
    flags = []
    if checked:
        # With its own copy of the library, or a sanitizer in the judge would take its calls.
        flags = [*json.loads((layouts / "checked-flags.json").read_text())[compiler].split(),
                 "-Wl,-Bsymbolic", "-Wl,--whole-archive", layouts / "libchecked-runtime.a",
                 "-Wl,--no-whole-archive"]
    return compile_to(source.with_name(name + ".so"), compiler, "-" + level, source, *flags)


def judge_batch(judge, seeds, name, folder):
    folder.mkdir(parents=True, exist_ok=True)
    source = folder / "programs.c"
    write_programs(seeds, source)
    reference = compile_to(folder / "reference.so", "gcc", source, *REFERENCE_FLAGS)
    built = build(name, source, judge.parent.with_name("layouts"))
    judged = subprocess.run([judge, reference, built], stdout=subprocess.PIPE,
                            stderr=subprocess.STDOUT, text=True)
    if judged.returncode:
        print(f"seeds {seeds[0]} to {seeds[-1]} in {name} fail with status {judged.returncode}:",
              judged.stdout, sep="\n", flush=True)
    return judged


def seed_range(text):
    first, _, last = text.partition("-")
    return range(int(first), int(last or first) + 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("judge", type=Path, help="the program built from test_verdicts.c")
    parser.add_argument("seeds", type=seed_range, nargs="+", help="a seed, or FIRST-LAST")
    parser.add_argument("--batch", type=int, default=25, help="how many seeds share a build")
    parser.add_argument("--build", choices=BUILDS, help="without this, each batch gets the next")
    parser.add_argument("--keep", type=Path, help="a folder to leave the sources and builds in")
    parser.add_argument("--all-cores", action="store_true")
    given = parser.parse_args()
    if not all(COMPILERS.values()):
        return SKIPPED

    seeds = [seed for seeds in given.seeds for seed in seeds]
    complete, proved = Counter(), Counter()
    failed = False
    workers = len(os.sched_getaffinity(0)) if given.all_cores else 1
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(workers) as pool:
        def judge_from(start):
            name = given.build or BUILDS[seeds[start] // given.batch % len(BUILDS)]
            folder = (given.keep or Path(scratch)).resolve() / str(seeds[start])
            return judge_batch(given.judge.resolve(), seeds[start:start + given.batch], name,
                               folder)

        for judged in pool.map(judge_from, range(0, len(seeds), given.batch)):
            failed |= judged.returncode != 0
            for setting, ended, faultless in COUNT.findall(judged.stdout):
                complete[setting] += int(ended)
                proved[setting] += int(faultless)
    for setting in complete:
        print(f"{setting}: {complete[setting]} complete, {proved[setting]} of them with no fault")
        least = (int(LEAST_SHARES[setting] * len(seeds)) if setting in LEAST_SHARES
                 else len(seeds) - len(seeds) // SEEDS_FOR_ONE_TIMEOUT)
        if complete[setting] < least:
            print(f"{setting} settled too few")
            failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
