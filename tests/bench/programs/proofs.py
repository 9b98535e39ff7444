#!/usr/bin/env python3
"""Shows how the time of a proof grows with the input, and how far a minute goes on real parsers.

It fails if a claim is not proved at up to ten times its size, if its time grows faster than the
square of the size, or if jsmn is not proved for 64 bytes.
"""
import argparse
import json
import math
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Optional

from measure import HERE

CLAIMS = {"records": 312, "percent_signs": 256, "ring": 100}
FACTORS, MOST_EXPONENT = (1, 3, 10), 2
PARSERS = {"jsmn": [64, 4096, 1 << 20], "cjson": [4, 5, 6], "expat": [4, 5, 6]}


def seconds_to_prove(symexe: str, library: Path, entry: str, size: int) -> Optional[float]:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run([symexe, "run", library, "--entry", entry, "--size", str(size), "--json",
                           "--max-time", "60"], capture_output=True, check=False)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    verdict = json.loads(done.stdout)["verdict"]
    print(f"{entry:14}{size:8} bytes  {verdict:8}{seconds:7.2f} s", flush=True)
    return seconds if verdict == "proved" else None


def build(source: Path, library: Path, *flags: str) -> Path:
    subprocess.run(["gcc", "-O2", "-g", "-shared", "-fPIC", source, "-o", library, *flags],
                   check=True)
    return library


def grows_slowly(symexe: str, library: Path, entry: str) -> bool:
    times = [seconds_to_prove(symexe, library, entry, CLAIMS[entry] * n) for n in FACTORS]
    if None in times:
        return False
    exponent = math.log(times[-1] / times[0], FACTORS[-1])
    print(f"{entry:14}grows as the size to the power {exponent:.2f}")
    return exponent <= MOST_EXPONENT


def reach(symexe: str, library: Path, entry: str) -> int:
    """The greatest of its sizes that is proved, or 0."""
    reached = 0
    for size in PARSERS[entry]:
        if seconds_to_prove(symexe, library, entry, size) is None:
            break
        reached = size
    return reached


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("symexe")
    parser.add_argument("names", nargs="*", default=[*CLAIMS, *PARSERS])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        claims = build(HERE.parents[1] / "native/loops/subjects.c", Path(scratch, "claims.so"))
        parsers = build(HERE / "parsers.c", Path(scratch, "parsers.so"), "-lcjson", "-lexpat")
        held = [grows_slowly(options.symexe, claims, name) if name in CLAIMS
                else reach(options.symexe, parsers, name) or name != "jsmn"
                for name in options.names]
    sys.exit(0 if all(held) else 1)


if __name__ == "__main__":
    main()
