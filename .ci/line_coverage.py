"""Prints how many lines of src/ the tests ran, and fails below the project's floor.

The build is one with -Dcount_lines=true whose tests have run. Forked children leave by _exit() and
save no counts, so what only they run counts as missed.
"""
import argparse
import json
import subprocess
import sys
from pathlib import Path

FLOOR_PERCENT = 90
FILES_LISTED = 15
SOURCE = Path(__file__).resolve().parents[1] / "src"
PROGRAMS = ("src/libsymexe.so", "src/cli/symexe", "src/cli/symexe-report")


def llvm_cov(build: Path, *arguments: str) -> str:
    profile = build / "lines.profdata"
    # A test that kills a process can leave its counts half written.
    subprocess.run(["llvm-profdata", "merge", "--failure-mode=all", "-o", profile,
                    *(build / "counts").glob("*.profraw")], check=True)
    objects = [f"--object={build / program}" for program in PROGRAMS[1:]]
    return subprocess.run(["llvm-cov", arguments[0], f"--instr-profile={profile}",
                           build / PROGRAMS[0], *objects, *arguments[1:]],
                          check=True, stdout=subprocess.PIPE, text=True).stdout


def lines_by_file(build: Path) -> dict[Path, tuple[int, int]]:
    """The lines that were missed, and all that hold code."""
    [report] = json.loads(llvm_cov(build, "export", "--summary-only"))["data"]
    counts = {Path(file["filename"]).resolve(): file["summary"]["lines"]
              for file in report["files"]}
    return {file: (lines["count"] - lines["covered"], lines["count"])
            for file, lines in counts.items() if SOURCE in file.parents}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("file", nargs="*", help="list these files with each line's count")
    options = parser.parse_args()
    if options.file:
        print(llvm_cov(options.build, "show", *options.file))
        return 0
    files = lines_by_file(options.build)
    for file in sorted(files, key=files.__getitem__, reverse=True)[:FILES_LISTED]:
        print("{:4} of {:4} lines missed in {}".format(*files[file],
                                                       file.relative_to(SOURCE.parent)))
    missed, total = map(sum, zip(*files.values()))
    percent = 100 * (total - missed) / total
    print(f"{percent:.1f}% of {total} lines in {len(files)} files ran; {FLOOR_PERCENT}% must")
    return 0 if percent >= FLOOR_PERCENT else 1


if __name__ == "__main__":
    sys.exit(main())
