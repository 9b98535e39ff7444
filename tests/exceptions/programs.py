"""Explores C++ that throws, as each compiler and each C++ library builds it.

EXCEPTIONS_BUILDS names other builds, as in "g++ -O3,clang++ -Os checked".
"""
import os
import re
import sys
from pathlib import Path

from driver import BUILD, SOURCE, Skip, main, run, test, tool

CASES = SOURCE / "tests/exceptions/fixtures/cases.cpp"
SYMEXE = BUILD / "src/cli/symexe"
BUILDS = os.environ.get("EXCEPTIONS_BUILDS",
                        "g++ -O1,g++ -O0 checked,clang++ -O2 -stdlib=libc++").split(",")

# The oracle for what is proved: the processor, on every input.
ON_ALL_INPUTS = """import ctypes, sys
for name in sys.argv[1:]:
    for n in range(256):
        ctypes.CDLL("./cases.so")[name](bytes([n]), 1)"""


def build(words, source=CASES):
    compiler, *flags = words.replace(" checked", "").split()
    if "-stdlib=libc++" in flags and run(tool(compiler), *flags, "-E", "-xc++", "-include", "new",
                                         os.devnull, status=None).count("file not found"):
        raise Skip("libc++ is not installed")
    if "checked" in words:
        flags += run(SYMEXE, "flags", compiler).split()
    run(tool(compiler), "-g", "-w", "-std=c++17", "-shared", "-fPIC", *flags, source, "-o",
        "cases.so")


def explore(entry):
    return run(SYMEXE, "run", "./cases.so", "--entry", entry, "--size", "1", "--check.leak=fault",
               status=None)


def is_right(report, answer):
    if answer == "proved":
        return report.startswith("proved")
    words, byte = answer.split(" for ")
    pieces = ["refuted: 1 fault;", "the search is complete", words, f"data = 1 byte: {byte}"]
    if "abort:" in report:
        pieces.append("a real call crashed with SIGABRT")
    return all(piece in report for piece in pieces)


@test(*[(words,) for words in BUILDS])
def cases_get_their_answers(words):
    build(words)
    cases = re.findall(r'^CASE\((\w+),\s+"(.*)"\)', CASES.read_text(), re.MULTILINE)
    run(sys.executable, "-c", ON_ALL_INPUTS, *(name for name, to in cases if to == "proved"))
    wrong = [f"{name}: {report}" for name, answer in cases
             if not is_right(report := explore(name), answer)]
    assert cases and not wrong, "\n".join(wrong)


@test()
def a_throw_refutes_an_equivalence():
    Path("pair.cpp").write_text("""extern "C" int plain(int n) { return n; }
        extern "C" int picky(int n) { return n == 77 ? throw n : n; }""")
    build("g++", "pair.cpp")
    run(SYMEXE, "equiv", "./cases.so:plain", "./cases.so:picky", "--signature", "i32(i32 n)",
        status=1, saying=["uncaught exception int", "n = 77"])


@test()
def names_are_demangled_without_debug_information():
    Path("names.cpp").write_text("""namespace codec {
        int table[4], missing(long);
        int look_up(unsigned char n) { return n ? table[n] : missing(n); } }
        extern "C" int entry(unsigned char *data) { return codec::look_up(*data); }""")
    build("g++ -g0", "names.cpp")
    output = run(SYMEXE, "run", "./cases.so", "--entry", "entry", "--size", "1", status=1, saying=[
        "codec::look_up(unsigned char)", "object codec::table", "function codec::missing(long)"])
    assert "_Z" not in output, output


main()
