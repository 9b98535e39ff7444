"""The libraries that a build installs, with the headers and the names that belong to them."""
import subprocess
from pathlib import Path
from typing import NamedTuple

import names

SOURCE = Path(__file__).resolve().parents[2]
BASELINES = Path(__file__).with_name("baseline")  # a folder for each release, such as 1.0
HEADERS = sorted((SOURCE / "include/symexe").glob("*.h"))
KLEE_HEADER = SOURCE / "bindings/harnesses/klee/klee.h"
LIBFUZZER_HEADER = SOURCE / "bindings/fuzzers/symexe/libfuzzer.h"


class Library(NamedTuple):
    place: str
    headers: list
    also_allowed: str = ""


LIBRARIES = {Path(library.place).name: library for library in [
    Library("src/libsymexe.so", HEADERS),
    Library("src/libsymexe.a", HEADERS),
    Library("bindings/libsymexe-harnesses.so", [KLEE_HEADER],
            r"(__VERIFIER|__CPROVER|nondet)_\w+|reach_error|assert"),
    Library("bindings/fuzzers/libsymexe-afl.so", [], r"afl_custom_\w+"),
    Library("bindings/fuzzers/libsymexe-libfuzzer.a", [LIBFUZZER_HEADER],
            r"LLVMFuzzerCustomMutator|sxf_\w+"),
]}
SHARED_LIBRARIES = [name for name in LIBRARIES if name.endswith(".so")]


def releases():
    return sorted(folder.name for folder in BASELINES.glob("*.*"))


def baseline_of(release, name):
    return (BASELINES / release / name).with_suffix(".abi")


def names_of(release):
    return BASELINES / release / "names.txt"


def current_names(build):
    listed = subprocess.run([build / "tests/abi/list-names"], check=True, stdout=subprocess.PIPE,
                            text=True).stdout.splitlines()
    return {*listed, *names.of_command(build / "src/cli/symexe"),
            *names.of_headers([*HEADERS, KLEE_HEADER, LIBFUZZER_HEADER]),
            *names.of_python(SOURCE / "bindings/python/symexe"),
            *names.of_build(SOURCE / "meson_options.txt")}
