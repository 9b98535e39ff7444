#!/usr/bin/env python3
"""Mutates true claims, and requires that no prover proves a mutant which fails in a real run."""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.dont_write_bytecode = True
from mutate import mutants_of, read_claims, write_claims  # noqa: E402

HERE = Path(__file__).parent
SKIPPED = 77
COMPILERS = {"gcc": shutil.which("gcc"), "clang": shutil.which("clang") or shutil.which("clang-14")}
BUILDS = ["gcc-O0", "clang-O2", "gcc-O2"]
PROVERS = ["prune", "induction"]
SANITIZER_OPTIONS = {"ASAN_OPTIONS": "symbolize=0:allocator_may_return_null=1"}


def compile_to(output, compiler, *arguments):
    subprocess.run([COMPILERS[compiler], "-g", "-w", "-fwrapv", "-I", HERE, "-o", output,
                    *arguments], check=True)
    return output


def failing_for_real(claims, folder):
    write_claims(claims, folder / "all.c")
    oracle = compile_to(folder / "oracle", "gcc", "-fsanitize=address", folder / "all.c",
                        HERE / "oracle.c")
    indexes = subprocess.run([oracle], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                             env=SANITIZER_OPTIONS, check=True).stdout.split()
    return [claims[int(index)] for index in indexes]


def verdict(symexe, library, claim, prover, seconds):
    """With max-depth=0 the search gives up at its first fork, and cannot correct the prover."""
    techniques = [f"--search.{name}={'on' if name == prover else 'off'}"
                  for name in [*PROVERS, "exhaust", "guess"]]
    run = subprocess.run([symexe, "run", library, "--entry", claim.name, "--size", claim.size,
                          "--json", "--max-depth=0", "--merge=off", "--max-faults=1",
                          "--confirm=faults", "--max-memory=500M", f"--max-time={seconds}",
                          *techniques], stdout=subprocess.PIPE, timeout=seconds + 60)
    return json.loads(run.stdout)["verdict"] if run.returncode in (0, 1, 3) else "crashed"


def count_wrong(given, library, claims, title, allowed):
    wrong = 0
    for prover in PROVERS:
        tally = Counter()
        with ThreadPoolExecutor(len(os.sched_getaffinity(0)) if given.all_cores else 1) as pool:
            verdicts = list(pool.map(
                lambda claim: verdict(given.symexe, library, claim, prover, given.seconds), claims))
        for claim, found in zip(claims, verdicts):
            tally[found] += 1
            if found not in allowed:
                print(f"WRONG: {claim.name} {found} by {prover}, with the change: {claim.change}")
                wrong += 1
        print(f"{library.stem}, {prover}, {title}:",
              ", ".join(f"{count} {name}" for name, count in sorted(tally.items())), flush=True)
    return wrong


def check(given, folder):
    claims = read_claims()
    mutants = [mutant for claim in claims for mutant in mutants_of(claim)]
    if given.sample:
        mutants = random.Random(given.seed).sample(mutants, given.sample)
        claims = []
    failing = failing_for_real(claims + mutants, folder)
    print(f"{len(failing)} of {len(mutants)} mutants fail in a real run")
    if not failing or any(claim in failing for claim in claims):
        sys.exit("the real runs must fail for some mutant, and for no claim")
    write_claims(claims + failing, folder / "failing.c")
    wrong = 0
    for name in given.builds:
        compiler, level = name.split("-")
        library = compile_to(folder / f"{name}.so", compiler, "-" + level, "-shared", "-fPIC",
                             folder / "failing.c")
        if claims:
            wrong += count_wrong(given, library, claims, "claims", ["proved", "unknown"])
        wrong += count_wrong(given, library, failing, "mutants", ["refuted", "unknown"])
    return int(wrong > 0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("symexe", help="the command")
    parser.add_argument("--sample", type=int, help="only so many mutants, and not the claims")
    parser.add_argument("--seed", type=int, default=0, help="chooses the sample")
    parser.add_argument("--seconds", type=float, default=2, help="for one run")
    parser.add_argument("--builds", nargs="+", default=BUILDS, help=f"such as {BUILDS[0]}")
    parser.add_argument("--keep", type=Path, help="a folder to leave the sources and builds in")
    parser.add_argument("--all-cores", action="store_true")
    given = parser.parse_args()
    if not all(COMPILERS.values()):
        return SKIPPED
    with tempfile.TemporaryDirectory() as scratch:
        folder = (given.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        return check(given, folder)


if __name__ == "__main__":
    sys.exit(main())
