"""Replays each parser's seeds or, with --fuzz, mutates them for a fixed count of runs. Speaks TAP.

For a longer search: run.py --fuzz PROGRAM --only options --seconds 60. An input that fails is left
in the working folder; once the fault is fixed, it belongs in seeds/.
"""
import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
STORED = HERE.parent / "formats/1"

# Each target's runs, which take about a second, and the stored samples that add to its seeds.
TARGETS = {
    "allow-calls": (20000, ()),
    "arguments": (3000, ()),
    "build-id": (20000, ()),
    "cache-entry": (20000, ()),
    "ktest": (10000, ("inputs/*.ktest",)),
    "ledger": (1000, ("*/shards/ledger",)),
    "options": (1500, ("*.options",)),
    "report": (1000, ("*/report.json",)),
    "shard": (2000, ("*/shards/*.shard",)),
    "signature": (20000, ()),
    "tracefile": (1000, ("*/coverage.info",)),
}


def command_for(options, name):
    runs, patterns = TARGETS[name]
    seeds = sorted([*HERE.glob(f"seeds/{name}/*"), *(f for p in patterns for f in STORED.glob(p))])
    assert seeds, name
    command = [options.program.resolve(), f"--target={name}"]
    if not options.fuzz:
        return command + seeds
    # Traced comparisons include addresses, and so would differ from run to run.
    length = [f"-max_total_time={options.seconds}"] if options.seconds else [
        f"-runs={runs}", "-seed=1", "-use_cmp=0", "-reload=0"]
    return command + length + [f"-seed_inputs={','.join(map(str, seeds))}", "-timeout=30",
                               f"-artifact_prefix={Path.cwd()}/{name}-"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--fuzz", action="store_true")
    parser.add_argument("--only", nargs="+", choices=TARGETS, default=TARGETS)
    parser.add_argument("--seconds", type=int)
    options = parser.parse_args()
    built = subprocess.check_output([options.program.resolve(), "--list"], text=True).split()
    assert set(built) <= set(TARGETS), built
    names = [name for name in options.only if name in built]
    print(f"1..{len(names)}")
    failed = False
    for number, name in enumerate(names, 1):
        with tempfile.TemporaryDirectory() as scratch:
            done = subprocess.run(command_for(options, name), cwd=scratch, check=False,
                                  capture_output=True, text=True, errors="replace")
        print(f"{'not ok' if done.returncode else 'ok'} {number} - {name}", flush=True)
        shown = done.stderr.splitlines()[-80 if done.returncode else -2:]
        if done.returncode or options.seconds:
            print(*shown, sep="\n", file=sys.stderr)
        failed |= done.returncode != 0
    sys.exit(failed)


main()
