#!/usr/bin/env python3
"""Adds a row to a scratch copy of the table of operators, and checks that each file that must know
every operator then fails to compile by itself, with no warning flag given.

Arguments: the project's root, then the compiler's command."""
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCES = Path(sys.argv[1]) / "src"
COMPILER = sys.argv[2:]

MUST_KNOW_EVERY_OPERATOR = [
    "expr/operation.h", "expr/wide.c", "expr/facts.c", "expr/signed_range.c", "expr/rules.c",
    "solver/base/cone.c", "solver/base/lanes.c", "solver/stages/steer.c", "solver/sat/blast.c",
    "solver/smt/z3.c", "solver/words/translate.c", "solver/gf2/affine.c", "solver/exhaust/lower.c"]
MUST_KNOW_EVERY_FORM = ["expr/term.c", "expr/format.c", "expr/stored.c"]
READ_TWO_OPERANDS = ["expr/term.c", "expr/evaluate.c", "expr/truth_table.c", "solver/base/lanes.c",
                     "solver/stages/partial.c"]


def messages(name: str, row: str, form: str = "") -> str:
    """What the compiler says of a file, given one more row and perhaps one more form."""
    table = (SOURCES / "expr/operators.h").read_text()
    table = table.replace("#define OPERATORS(ROW)", f"#define OPERATORS(ROW) {row}")
    table = table.replace("} operator_form;", f", {form} }} operator_form;")
    with tempfile.TemporaryDirectory() as scratch:
        (Path(scratch) / "expr").mkdir()
        (Path(scratch) / "expr/operators.h").write_text(table)
        run = subprocess.run(
            [*COMPILER, "-fsyntax-only", "-std=c11", "-D_POSIX_C_SOURCE=200809L", f"-I{scratch}",
             f"-I{SOURCES}", f"-I{SOURCES.parent / 'include'}", "-xc", SOURCES / name],
            capture_output=True, text=True, env={**os.environ, "LC_ALL": "C"}, check=False)
    return run.stderr if run.returncode else ""


def expect_error(names: list[str], pattern: str, row: str, form: str = "") -> None:
    """An error in a header that the file includes does not count."""
    for name in names:
        said = messages(name, row, form)
        if not re.search(pattern.replace("FILE", re.escape(name) + r":\d+:\d+:"), said):
            sys.exit(f"{name} does not refuse {row}{form}\n{said}")


def main() -> None:
    for name in ("expr/term.c", "expr/stored.c"):
        if said := messages(name, ""):
            sys.exit(f"{name} does not compile with the table as it is\n{said}")
    expect_error(MUST_KNOW_EVERY_OPERATOR, "FILE error: .*OP_NEW",
                 'ROW(NEW, "new", FORM_BINARY, 2, false, 63)')
    expect_error(MUST_KNOW_EVERY_FORM, "FILE error: .*FORM_NEW", "", "FORM_NEW")
    expect_error(["expr/stored.c"], "error: .*needs a stored code",
                 'ROW(NEW, "new", FORM_BINARY, 2, false, 0)')
    expect_error(READ_TWO_OPERANDS, "error: .*a third operand",
                 'ROW(NEW, "new", FORM_BINARY, 3, false, 63)')
    for file in [*SOURCES.glob("expr/*.[ch]"), *SOURCES.glob("solver/**/*.[ch]")]:
        text = file.read_text()
        if re.search(r"case (OP|FORM)_", text) and "default:" in text:
            sys.exit(f"{file} has a default, which would take a new operator")


if __name__ == "__main__":
    main()
