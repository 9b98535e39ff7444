#!/usr/bin/env python3
"""Generates programs, builds them with each compiler at each level, and has them judged."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True
from generate import write_programs  # noqa: E402

LEVELS = ["-O0", "-O1", "-O2", "-O3", "-Os"]
SKIPPED = 77

# The sanitizer shows that the generator keeps its promise of no undefined behaviour.
REFERENCE_FLAGS = ["-O1", "-DREFERENCE", "-fsanitize=undefined",
                   "-fsanitize-undefined-trap-on-error"]


def build(compiler, flags, source, name):
    output = source.with_name(name + ".so")
    subprocess.run([compiler, *flags, "-g", "-w", "-U_FORTIFY_SOURCE", "-shared", "-fPIC",
                    "-I", Path(__file__).parent, "-o", output, source], check=True)
    return output


def seed_range(text):
    first, _, last = text.partition("-")
    return range(int(first), int(last or first) + 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("judge", help="the program built from verdicts.c")
    parser.add_argument("seeds", type=seed_range, nargs="+", help="a seed, or FIRST-LAST")
    parser.add_argument("--keep", type=Path, help="a folder to leave the source and builds in")
    parser.add_argument("--flags", default="", help="more compiler flags, as in --flags=-mbmi2")
    given = parser.parse_args()
    found = [shutil.which("gcc"), shutil.which("clang") or shutil.which("clang-14")]
    compilers = [Path(compiler) for compiler in found if compiler]
    if not compilers:
        return SKIPPED

    with tempfile.TemporaryDirectory() as scratch:
        source = (given.keep or Path(scratch)).resolve() / "programs.c"
        source.parent.mkdir(parents=True, exist_ok=True)
        write_programs([seed for seeds in given.seeds for seed in seeds], source)
        modules = [build(compilers[0], REFERENCE_FLAGS, source, "reference")]
        modules += [build(compiler, [level, *given.flags.split()], source, compiler.name + level)
                    for compiler in compilers for level in LEVELS]
        return subprocess.run([given.judge, *modules]).returncode


if __name__ == "__main__":
    sys.exit(main())
