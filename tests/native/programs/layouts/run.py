#!/usr/bin/env python3
"""Generates programs, asks the sanitizers about them, and has their builds judged."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True
from generate import write_programs  # noqa: E402

HERE = Path(__file__).parent
SKIPPED = 77
BATCH = 25

# A build's name is its compiler, its level, and "checked", "g" or "g0".
CHECKED = [f"{cc}-{level}-checked" for level in ["O0", "O2", "O1", "O2", "O0", "Os", "O2", "O3"]
           for cc in ["gcc", "clang"]]
PLAIN = [f"{cc}-{level}" for level in ["O2-g", "O0-g", "O1-g", "O2-g0", "O3-g", "Os-g", "O0-g0"]
         for cc in ["gcc", "clang"]]
ORACLE_FLAGS = ["-fsanitize=address,bounds-strict", "-fsanitize-recover=address",
                "-fsanitize-undefined-trap-on-error", "-fno-builtin"]
COMPILERS = {"gcc": shutil.which("gcc"), "clang": shutil.which("clang") or shutil.which("clang-14")}


def compile_to(output, compiler, *arguments):
    subprocess.run([COMPILERS[compiler], "-w", "-U_FORTIFY_SOURCE", "-I", HERE, "-o", output,
                    *arguments], check=True)
    return output


def ask_oracle(source):
    oracle = compile_to(source.with_name("oracle"), "gcc", *ORACLE_FLAGS, source, HERE / "oracle.c")
    truths = source.with_name("truths")
    with truths.open("wb") as output:
        subprocess.run([oracle], stdout=output, stderr=subprocess.DEVNULL, env={}, check=True)
    return truths


def build(name, source, given):
    compiler, level, kind = name.split("-")
    flags = ["-" + kind]
    if kind == "checked":
        # With its own copy of the library, or a sanitizer in the judge would take its calls.
        flags = [*json.loads(given.checked_flags.read_text())[compiler].split(), "-Wl,-Bsymbolic",
                 "-Wl,--whole-archive", given.checked_library, "-Wl,--no-whole-archive"]
    return compile_to(source.with_name(name + ".so"), compiler, "-" + level, "-shared", "-fPIC",
                      source, *flags, *given.flags.split())


def passes(seeds, names, folder, given):
    folder.mkdir(parents=True, exist_ok=True)
    source = folder / "programs.c"
    write_programs(seeds, source)
    print(f"# seeds {seeds[0]} to {seeds[-1]}:", *names, flush=True)
    truths = ask_oracle(source)
    # A process for each, since the engine has other rules once a checked build is loaded.
    return not sum(subprocess.run([given.judge, truths, build(name, source, given)]).returncode != 0
                   for name in names)


def seed_range(text):
    first, _, last = text.partition("-")
    return range(int(first), int(last or first) + 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("judge", type=Path, help="the program built from test_verdicts.c")
    parser.add_argument("seeds", type=seed_range, nargs="+", help="a seed, or FIRST-LAST")
    parser.add_argument("--keep", type=Path, help="a folder to leave the sources and builds in")
    parser.add_argument("--builds", nargs="+", help=f"such as {CHECKED[0]} or {PLAIN[0]}; without "
                        f"this, each {BATCH} seeds get the next checked build and the next plain")
    parser.add_argument("--flags", default="", help="more compiler flags, as in --flags=-mbmi2")
    given = parser.parse_args()
    given.checked_flags = given.judge.with_name("checked-flags.json")
    given.checked_library = given.judge.with_name("libchecked-runtime.a")
    if not all(COMPILERS.values()):
        return SKIPPED

    seeds = [seed for seeds in given.seeds for seed in seeds]
    failed = False
    with tempfile.TemporaryDirectory() as scratch:
        for start in range(0, len(seeds), BATCH):
            turn = seeds[start] // BATCH
            names = given.builds or [CHECKED[turn % len(CHECKED)], PLAIN[turn % len(PLAIN)]]
            folder = (given.keep or Path(scratch)).resolve() / str(seeds[start])
            failed |= not passes(seeds[start:start + BATCH], names, folder, given)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
