"""Builds properties with each test framework, and reads what they print.

Each program is built once, since C++ is slow to compile. FRAMEWORKS_CXX names another compiler and
its flags, such as "clang++ -O2". Debian has no Unity: UNITY_SOURCE names the folder of unity.c.
"""
import functools
import os
import re
import shlex
from pathlib import Path
from xml.etree import ElementTree

from driver import BUILD, SANITIZE, SOURCE, Skip, compile_code, main, options, run, test

FIXTURES = SOURCE / "tests/frameworks/fixtures"
CXX = os.environ.get("FRAMEWORKS_CXX", "g++ -O0")


def flags_of(*packages):
    if run("pkg-config", "--exists", "--print-errors", *packages, status=None):
        raise Skip(f"{' or '.join(packages)} is not installed")
    return shlex.split(run("pkg-config", "--libs", *packages))


@functools.cache
def program(name, compiler, *linked):
    compile_code(compiler, FIXTURES / name, "program.o", "-c", "-Wno-unused-parameter",
                 f"-I{SOURCE / 'bindings/cpp'}")
    linker = options.cxx if "++" in compiler else options.cc
    run(*linker.split(), *SANITIZE, "program.o", *linked, "-o", "program", f"-L{BUILD / 'src'}",
        "-lsymexe", f"-Wl,-rpath,{BUILD / 'src'}")
    return Path("program").resolve()


def outcomes(output):
    """For each test that ran: how it ended, and what it printed."""
    pattern = r"\[ RUN      \] (?:\w+\.)?(\w+)\n(.*?)\[ +(OK|FAILED|SKIPPED) +\] "
    return {name: (end, text) for name, text, end in re.findall(pattern, output, re.DOTALL)}


def check_outcomes(name, ends):
    """Holds the outcomes against the tests' names and their "says:" comments."""
    def squeezed(text):  # Catch2 breaks its lines anywhere
        return re.sub(r"\s", "", text)

    current = None
    for number, line in enumerate((FIXTURES / name).read_text().splitlines(), 1):
        if found := re.match(r'\S.*[ "]((Passes|Fails|Unknown|Skips)\w*)[",()]', line):
            current, kind = found.groups()
            end, text = ends[current]
            assert end == {"Passes": "OK", "Skips": "SKIPPED"}.get(kind, "FAILED"), text
            assert kind != "Unknown" or "unknown: " in text, text
            assert kind != "Fails" or "refuted: 1 fault" in text and "confirmed" in text, text
            paths = re.search(r"(\d+) paths? finished", text)
            assert not paths or int(paths[1]) < 20, text
        if "// says: " in line:
            for piece in (line.split("// says: ")[1], f"{name}:{number}"):
                assert squeezed(piece) in squeezed(ends[current][1]), f"{piece}\n{ends[current][1]}"
    assert current, name


def googletest():
    return program("googletest.cpp", CXX, *flags_of("gmock", "gtest_main"))


@test(["confirm=faults"], ["confirm=native"])
def googletests_assertions_refute(settings):
    output = run(googletest(), status=1, SYMEXE_OPTIONS=settings)
    check_outcomes("googletest.cpp", outcomes(output))
    assert ("SIGABRT" in outcomes(output)["FailsUncaught"][1]) == ("native" in settings), output
    assert "what the code changed" not in outcomes(output)["PassesAfterItsSetUp"][1], output
    assert "assumed: inputs that reach skip()" in outcomes(output)["PassesWithSomeSkipped"][1]


@test()
def a_stripped_googletest_still_fails():
    run("strip", googletest(), "-o", "stripped")
    run("./stripped", "--gtest_filter=*.FailsInItsTearDown", status=1, saying="refuted")
    run("./stripped", "--gtest_filter=*.PassesComparisons")


@test()
def googletest_replays_and_keeps_an_input():
    output = run(googletest(), "--gtest_filter=*.FailsOnBytes", status=1)
    command = re.search(r"^  (SYMEXE_REPLAY=.*)$", output, re.MULTILINE)[1]
    natively = re.sub(r" GTEST_BREAK_ON_FAILURE=1 gdb .* --args", "", command)
    run("sh", "-c", natively, status=1, saying="actual: 'x' (120, 0x78) vs")

    saved = googletest(), "--gtest_filter=Saved.Input"
    run(*saved, status=1, saying="cannot read saved.ktest")
    run(googletest(), "--gtest_filter=*.FailsEqual", status=1)
    os.rename("symexe-failures/Plain_FailsEqual.ktest", "saved.ktest")
    run(*saved, status=1, saying=["n = 1 ", "Saved_Input.ktest"])  # the proof, after the input
    os.rename("symexe-failures/Saved_Input.ktest", "saved.ktest")
    run(*saved, status=1, saying=["n = 1 ", "/saved.ktest"])


@test()
def catch2s_assertions_refute():
    flags_of("catch2")
    if run("pkg-config", "--modversion", "catch2").startswith("2."):
        Path("main.cpp").write_text("#define CATCH_CONFIG_MAIN\n#include <catch2/catch.hpp>\n")
        run(*CXX.split(), "-c", "main.cpp")
        built = program("catch2.cpp", CXX, "main.o")
    else:
        built = program("catch2.cpp", CXX, *flags_of("catch2-with-main"))
    run("strip", built, "-o", "stripped")
    run("./stripped", "PassesWithAFixture", status=None,  # 1, or in version 3 it may be 42
        saying=["cannot see Catch2's assertions", "1 failed"])
    run(built, "-r", "junit", "-o", "junit.xml", status=None, saying=" --break\n")
    ends = {case.get("name").split("/")[0]: ("FAILED" if len(case) else "OK",
                                             "".join(case.itertext()))
            for case in ElementTree.parse("junit.xml").iter("testcase")}
    check_outcomes("catch2.cpp", ends)


@test(["gcc -O0", "yes"], ["gcc -O0", "no"], ["clang -O2", "yes"])
def checks_assertions_refute(compiler, forks):
    output = run(program("check.c", compiler, *flags_of("check")), CK_FORK=forks,
                 saying="Failures: 0, Errors: 0")
    check_outcomes("check.c", outcomes(output))


@test(["gcc -O0"], ["clang -O2"], ["gcc -O2 -DUNITY_EXCLUDE_SETJMP_H"])
def unitys_assertions_refute(compiler):
    folder = os.environ.get("UNITY_SOURCE")
    if not folder:
        raise Skip("UNITY_SOURCE is not set")
    run(*compiler.split(), "-g", "-c", f"{folder}/unity.c")
    check_outcomes("unity.c", outcomes(run(program("unity.c", f"{compiler} -I{folder}",
                                                   "unity.o"))))


@test(["gcc -O0", "confirm=native"], ["clang -O0", "merge=off"])
def another_frameworks_counter_is_named_or_watched(compiler, settings):
    ends = outcomes(run(program("others.c", compiler), SYMEXE_OPTIONS=settings))
    check_outcomes("others.c", ends)

    def named(test_name):
        found = re.search(r"^assumed: no failure is recorded in .*: (.*)$", ends[test_name][1],
                          re.MULTILINE)
        return sorted(found[1].split(", ")) if found else []

    assert named("PassesNamingTheCounter") == ["checks", "failures"], ends
    assert named("PassesWithACounter") == ["checks"], ends
    assert not named("PassesSilently"), ends
    assert "assumed: the processor" in ends["PassesShowingAHiddenFeature"][1], ends
    assert "NDEBUG" not in str(ends), ends


@test()
def a_release_build_keeps_sx_expect_and_is_warned():
    built = program("others.c", "gcc -O2 -DNDEBUG")
    ends = outcomes(run(built))
    assert "assertion: sx_any_i32" in ends["FailsAnExpectation"][1], ends
    assert "warning: the property was built with NDEBUG" in ends["PassesSilently"][1], ends
    run(built, status=-6, saying='sx_expect(sx_any_i32("n") % 1000 != 999) failed',
        SYMEXE_REPLAY="FailsAnExpectation=symexe-failures/FailsAnExpectation.ktest")


main()
