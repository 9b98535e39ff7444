#!/usr/bin/env python3
"""Times `symexe run` on the programs of this folder, and KLEE beside it if one is given."""
import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent

# The bytes of input, and the number of planted faults.
PROGRAMS = {"base64": (6, 0), "checksum": (30, 1), "equivalent": (8, 0), "filter": (40, 3),
            "glob": (6, 0), "histogram": (7, 0), "json": (6, 0), "options": (8, 2),
            "sieve": (4, 0), "sort": (24, 0), "tree": (10, 0), "utf8": (12, 0)}

KLEE_SOLVERS = [["--solver-backend=stp", "--use-forked-solver=false"], ["--solver-backend=z3"]]
KLEE_DRIVER = """
void klee_make_symbolic(void *, size_t, const char *);
int main(void) { uint8_t d[%d]; klee_make_symbolic(d, sizeof d, "d"); target(d, sizeof d); }
"""


def cpu_seconds(command: list[str], limit: float) -> float:
    """Of the whole process; infinite if it fails or passes the limit."""
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(["timeout", "-s", "KILL", str(limit), *command], stdout=quiet,
                               stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    ended = os.waitstatus_to_exitcode(status) in (0, 1)
    return usage.ru_utime + usage.ru_stime if ended else math.inf


def compile_program(name: str, scratch: Path) -> str:
    library = str(scratch / f"{name}.so")
    subprocess.run(["gcc", "-O0", "-g", "-shared", "-fPIC", "-o", library, HERE / f"{name}.c"],
                   check=True)
    return library


def time_symexe(symexe: str, name: str, scratch: Path) -> tuple[float, int]:
    size, faults = PROGRAMS[name]
    library, out = compile_program(name, scratch), scratch / "out"
    seconds = cpu_seconds([symexe, "run", library, "--entry", "target", "--size", str(size),
                           "--out", str(out)], 120)
    report = json.loads((out / "report.json").read_text())
    if not report["complete"] or len(report["faults"]) != faults:
        sys.exit(f"{name}: expected a complete search with {faults} faults")
    return seconds, report["paths"]


def time_klee(klee: str, clang: str, name: str, scratch: Path) -> float:
    bitcode = str(scratch / "program.bc")
    source = (HERE / f"{name}.c").read_text() + KLEE_DRIVER % PROGRAMS[name][0]
    subprocess.run([clang, "-O0", "-Xclang", "-disable-O0-optnone", "-g", "-emit-llvm", "-c", "-o",
                    bitcode, "-xc", "-"], input=source, text=True, check=True)
    best = math.inf
    for number, solver in enumerate(KLEE_SOLVERS):
        command = [klee, f"--output-dir={scratch}/klee{number}", "--output-stats=false",
                   "--output-istats=false", "--search=dfs", *solver, bitcode]
        best = min(best, cpu_seconds(command, min(120, 3 * best + 1)))
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("symexe")
    parser.add_argument("names", nargs="*", default=list(PROGRAMS))
    parser.add_argument("--klee")
    parser.add_argument("--klee-cc", default="clang-16", help="the clang of KLEE's LLVM")
    options = parser.parse_args()
    ratios = []
    for name in options.names:
        with tempfile.TemporaryDirectory() as scratch:
            seconds, paths = time_symexe(options.symexe, name, Path(scratch))
            row = f"{name:12}{paths:7} paths{seconds:8.3f} s"
            if options.klee:
                peer = time_klee(options.klee, options.klee_cc, name, Path(scratch))
                ratios.append(peer / seconds)
                row += f"   KLEE{peer:8.3f} s{ratios[-1]:8.1f} times"
            print(row, flush=True)
    if ratios:
        print(f"geometric mean {math.prod(ratios) ** (1 / len(ratios)):.1f}")


if __name__ == "__main__":
    main()
