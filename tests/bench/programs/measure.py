#!/usr/bin/env python3
"""Times `symexe run` on the programs of this folder, and KLEE beside it if one is given.

Each is timed twice: with a test case written for each path, and for the verdict alone.
"""
import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import threading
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


def cpu_seconds(command: list[str], limit: float, output: str = os.devnull) -> float:
    """Of the whole process; infinite if it fails or passes the limit."""
    with open(output, "wb") as stdout:
        process = subprocess.Popen(command, stdout=stdout, stderr=subprocess.DEVNULL)
    timer = threading.Timer(limit, process.kill)
    timer.start()
    _, status, usage = os.wait4(process.pid, 0)
    timer.cancel()
    ended = os.waitstatus_to_exitcode(status) in (0, 1)
    return usage.ru_utime + usage.ru_stime if ended else math.inf


def compile_program(name: str, scratch: Path) -> str:
    library = str(scratch / f"{name}.so")
    subprocess.run(["gcc", "-O0", "-g", "-shared", "-fPIC", "-o", library, HERE / f"{name}.c"],
                   check=True)
    return library


def time_symexe(symexe: str, name: str, scratch: Path, writes_tests: bool) -> tuple[float, int]:
    size, faults = PROGRAMS[name]
    command = [symexe, "run", compile_program(name, scratch), "--entry", "target", "--size",
               str(size), "--json", *(["--out", str(scratch / "out")] if writes_tests else [])]
    seconds = cpu_seconds(command, 120, str(scratch / "report"))
    report = json.loads((scratch / "report").read_text())
    if not report["complete"] or len(report["faults"]) != faults:
        sys.exit(f"{name}: expected a complete search with {faults} faults")
    return seconds, report["paths"]


def time_klee(klee: str, clang: str, name: str, scratch: Path, writes_tests: bool) -> float:
    """With the better of the solvers that it was built with."""
    bitcode = str(scratch / "program.bc")
    source = (HERE / f"{name}.c").read_text() + KLEE_DRIVER % PROGRAMS[name][0]
    subprocess.run([clang, "-O0", "-Xclang", "-disable-O0-optnone", "-g", "-emit-llvm", "-c", "-o",
                    bitcode, "-xc", "-"], input=source, text=True, check=True)
    best = math.inf
    for number, solver in enumerate(KLEE_SOLVERS):
        out = scratch / f"klee{number}"
        command = [klee, f"--output-dir={out}", "--output-stats=false", "--output-istats=false",
                   "--search=dfs", *solver, *([] if writes_tests else ["--write-no-tests"]),
                   bitcode]
        seconds = cpu_seconds(command, min(300, 3 * best + 1))
        if (out / "info").exists() and "completed paths" in (out / "info").read_text():
            best = min(best, seconds)
    if best == math.inf:
        sys.exit(f"{name}: KLEE did not finish")
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("symexe")
    parser.add_argument("names", nargs="*", default=list(PROGRAMS))
    parser.add_argument("--klee")
    parser.add_argument("--klee-cc", default="clang-16", help="the clang of KLEE's LLVM")
    options = parser.parse_args()
    ratios: dict[bool, list[float]] = {True: [], False: []}
    width = 48 if options.klee else 23
    print(f"{'':12}{'with test cases':>{width}}{'the verdict alone':>{width}}")
    for name in options.names:
        row = f"{name:12}"
        for writes_tests, column in ratios.items():
            with tempfile.TemporaryDirectory() as folder:
                scratch = Path(folder)
                seconds, paths = time_symexe(options.symexe, name, scratch, writes_tests)
                row += f"{paths:7} paths{seconds:8.3f} s"
                if options.klee:
                    peer = time_klee(options.klee, options.klee_cc, name, scratch, writes_tests)
                    column.append(peer / seconds)
                    row += f"   KLEE{peer:8.3f} s{column[-1]:7.1f}x"
        print(row, flush=True)
    if options.klee:
        print(f"{'mean ratio':12}" + "".join(f"{statistics.geometric_mean(column):{width - 1}.1f}x"
                                             for column in ratios.values()))


if __name__ == "__main__":
    main()
