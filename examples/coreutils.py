#!/usr/bin/env python3
"""Explores the system's own basename, tr and base64 on symbolic arguments and input.

Each path's input is saved. The engine then says what status the program exits with on it, and the
real program is run to see whether it does.
"""
import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

# A program, its flags, and smaller ones for a quick run.
SEARCHES = [
    ("basename", "--arg 0..3 --arg 0..2", "--arg 0..2"),
    ("tr", "--arg 1..2 --arg 1 --stdin 1", "--fixed-arg -d --fixed-arg a-c --stdin 2"),
    ("base64", "--arg 0..2 --stdin 4", "--stdin 0..4"),
    ("base64", "--fixed-arg -d --stdin 0..5", "--fixed-arg -d --stdin 0..2"),
]


def predictions(symexe: str, program: str, inputs: list[Path]) -> list[tuple[int, str]]:
    """For each input, the status that the engine gives and the command for the real program."""
    text = subprocess.run([symexe, "replay", program, *inputs], check=True, text=True,
                          stdout=subprocess.PIPE).stdout
    found = re.findall(r"no fault; exit status (\d+)\n  (.*)", text)
    if len(found) != len(inputs):
        sys.exit(f"{program}: not every input has a prediction:\n{text}")
    return [(int(status), command) for status, command in found]


def search(symexe: str, name: str, flags: str, scratch: Path) -> bool:
    program = shutil.which(name) or name
    out = scratch / name
    subprocess.run([symexe, "run", program, *flags.split(), "--out", out], check=False,
                   stdout=subprocess.DEVNULL)
    report = json.loads((out / "report.json").read_text())
    statuses: Counter[int] = Counter()
    differing = 0
    for predicted, command in predictions(symexe, program, sorted((out / "corpus").iterdir())):
        real = subprocess.run(["sh", "-c", command], env={**os.environ, "TMPDIR": str(scratch)},
                              check=False, capture_output=True).returncode
        statuses[predicted] += 1
        if real != predicted:
            differing += 1
            print(f"status {real}, not {predicted}: {command}")
    exits = ", ".join(f"{count} exit with {status}" for status, count in sorted(statuses.items()))
    print(f"{name} {flags}: {report['verdict']}; {report['paths']} paths; {exits}; "
          f"{differing} differ")
    return report["verdict"] == "proved" and not differing


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--symexe", default="symexe", help="the command to use")
    parser.add_argument("--small", action="store_true", help="take a second, not a minute")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        agreed = [search(options.symexe, name, small if options.small else flags, Path(scratch))
                  for name, flags, small in SEARCHES]
    return 0 if all(agreed) else 1


if __name__ == "__main__":
    sys.exit(main())
