"""Builds cmocka programs in the ways that users do, and reads what they print."""
import functools
import os
import re
import shlex
from pathlib import Path

from driver import (BUILD, SANITIZE, SOURCE, Skip, compile_code, line_of, main, options, run, test,
                    tool)

FIXTURES = SOURCE / "tests/harness/fixtures"
SUITE = FIXTURES / "suite.c"


def link_flags(static):
    libraries = [f"-L{BUILD / 'src'}", "-lsymexe", f"-Wl,-rpath,{BUILD / 'src'}"]
    if static:
        search = [str(BUILD / "meson-uninstalled"), os.environ.get("PKG_CONFIG_PATH", "")]
        libraries = shlex.split(run("pkg-config", "--static", "--libs", "symexe",
                                    PKG_CONFIG_PATH=os.pathsep.join(search)))
        libraries = ["-l:libsymexe.a" if flag == "-lsymexe" else flag for flag in libraries]
    return libraries + shlex.split(run("pkg-config", "--libs", "cmocka"))


@functools.cache
def program(source, compiler="gcc -O0", linking=""):
    """`linking` may hold the words "static" and "stripped", and the linker's flags."""
    output = Path(f"{source.stem} it's").resolve()
    checking, runtime = [], []
    if compiler.endswith(" checked"):
        if SANITIZE:
            raise Skip("a checked build cannot have a sanitizer too")
        compiler = compiler.removesuffix(" checked")
        checking, runtime = (
            shlex.split(run(BUILD / "src/cli/symexe", "flags", part, compiler.split()[0]))
            for part in ("--compile", "--link"))
    # cmocka 2 deprecates calls that the fixtures need for cmocka 1.
    compiled = compile_code(compiler, source, "program.o", "-c", "-Wno-deprecated-declarations",
                            *checking)
    linker = options.cxx if "++" in compiler else options.cc
    flags = ["-s" if word == "stripped" else word for word in linking.split() if word != "static"]
    run(*linker.split(), *SANITIZE, compiled, *flags, *runtime, "-o", output,
        *link_flags("static" in linking))
    return output


def outcomes(output):
    """For each test that ran: how it ended, and what it printed."""
    pattern = r"\[ RUN      \] (\w+)\n(.*?)\[ +(OK|FAILED|SKIPPED|ERROR) +\] \1\n"
    return {name: (end, text) for name, text, end in re.findall(pattern, output, re.DOTALL)}


def replay_command(output):
    return re.search(r"^  (SYMEXE_REPLAY=.*)$", output, re.MULTILINE)[1]


MESSAGES = {
    "fails_on_one_number": ["assert_int_not_equal: 123456789 (0x75bcd15) == 123456789",
                            "n = 41152263 "],
    "fails_on_a_string": [r'"a\"\n" == "a\"\n"'],
    "fails_on_memory": ["0x7f != 0x02 at offset 1", "n = 77 "],
    "fails_with_a_message": ["assertion: -1234 is unlucky\n"],
    "fails_by_parameter": ["parameter channel of read_sensor: 4 is not between 0 and 3"],
    "fails_by_leftover": ["a value for read_sensor to return is left over", "n = 999 "],
    "fails_by_leak": ["leak: this block from test_malloc() is never freed", "n = 200 "],
    "fails_by_option": ["leak: the block"],
    "fails_by_fixture_leak": ["leak: this block"],
    "fails_in_set_up": ["the set-up returns 0", "n = 9 "],
    "fails_in_tear_down": ["assert_int_equal: 1 != 0", "i = 5 "],
    "fails_by_a_full_queue": ["unknown: there are more than 4096 mocks"],
    "fails_by_bad_option": ['the nearest is "max-paths"'],
    "fails_as_unknown": ["unknown: cmocka's cmocka_set_test_filter cannot be used"],
}


@test(("gcc -O0", ""), ("clang -O2", ""), ("gcc -O2 -fno-pie", "-no-pie"), ("gcc -O2", "stripped"),
      ("clang -O0 -fno-pie", "-no-pie static"), ("gcc -O2", "static stripped"),
      ("g++ -O0 -xc++ -std=c++11", ""), ("clang++ -O2 -xc++ -std=c++17", ""))
def each_entry_ends_as_its_name_says(compiler, linking):
    output = run(program(SUITE, compiler, linking), status=1)
    ends = outcomes(output)
    assert len(ends) == len(re.findall(r"^ {8}(sx_)?cmocka_\w+\(\w+[,)].*,$", SUITE.read_text(),
                                       re.MULTILINE)), output
    for name, (end, text) in ends.items():
        assert end == {"passes": "OK", "skips": "SKIPPED"}.get(name.split("_")[0], "FAILED"), text
        expected = MESSAGES.get(name, [])
        has_line = "stripped" not in linking or name != "fails_by_option"
        if has_line and f"/* {name} */" in SUITE.read_text():
            expected = [*expected, line_of(SUITE, name)]
        assert all(piece in text for piece in expected), f"{expected}\n{text}"
        assert "sx_cmocka" not in text, text


@test(("gcc -O0",), ("clang -O2",))
def the_models_agree_with_cmocka(compiler):
    run(program(FIXTURES / "oracle.c", compiler))


@test()
def a_merge_that_makes_a_query_hard_is_undone():
    if run("pkg-config", "--exists", "--print-errors", "zlib", status=None):
        raise Skip("zlib is not installed")
    run(program(FIXTURES / "checksum.c", "gcc -O2", "-lz"))


@test()
def the_example_finds_its_key():
    output = run(program(SOURCE / "examples/property.c"), status=1)
    ends = outcomes(output)
    end, caveats = ends["decoding_undoes_encoding"]
    assert end == "OK" and re.fullmatch("assumed: .* is a plain build: .*\n", caveats), output
    key = int(re.search(r"key = (\d+)", ends["no_key_looks_empty"][1])[1])
    assert (key ^ key >> 16) * 0x45D9F3B % 2**32 == 0xFFFFFFFF, output
    assert "no_key_looks_empty at " in output, output


@test()
def a_pass_says_that_bounds_were_partial():
    overrun = FIXTURES / "overrun.c"
    run(program(overrun, "gcc -O0"), status=1, saying="out-of-bounds-write")
    output = run(program(overrun, "gcc -O0 -g0"))
    assert outcomes(output)["overruns"][1].startswith("assumed: "), output


@test()
def the_printed_command_replays_one_test_natively():
    os.mkdir("it's a $folder")
    os.chdir("it's a $folder")
    command = replay_command(run(program(SUITE), "*_on_*", status=1))
    os.chdir("..")
    plain = re.sub(r" CMOCKA_TEST_ABORT=1 gdb .* --args", "", command)
    ends = outcomes(run("sh", "-c", plain, status=1))
    assert ends.pop("fails_on_one_number")[0] == "FAILED"
    assert [end for end, _ in ends.values()] == ["SKIPPED"] * 2, ends


@test()
def the_printed_command_stops_gdb_at_the_assertion():
    tool("gdb")
    command = replay_command(run(program(SUITE), "fails_with_a_message", status=1))
    run("sh", "-c", command.replace("-ex run", "-nx -batch -ex run -ex backtrace"),
        saying=["-1234 is unlucky", "SIGABRT", line_of(SUITE, "fails_with_a_message")],
        DEBUGINFOD_URLS="")


@test()
def a_saved_input_is_a_regression_test():
    suite = program(SUITE)
    run(suite, "saved_regression", status=1, saying="symexe-failures/saved.ktest")
    run(suite, "saved", status=1)
    run(suite, "saved_regression", status=1, saying="n = 7 ")
    run(suite, "saved*", REPAIRED="1")


@test()
def the_environment_overrides_a_tests_options():
    suite = program(SUITE)
    run(suite, "fails_by_option", SYMEXE_OPTIONS="check.leak=off")
    run(suite, "passes_with_mocks", status=1, saying="max-steps", SYMEXE_OPTIONS="max-steps=5")
    run(suite, "passes_with_mocks", status=1, saying="NAME=FILE", SYMEXE_REPLAY="passes")
    run(suite, "fails_on_*", status=1, SYMEXE_OPTIONS="out=results")
    assert Path("results/fails_on_memory/report.json").exists()
    assert not Path("symexe-failures").exists()


@test()
def native_confirmation_does_not_run_the_suite_again():
    output = run(program(SUITE), status=1, SYMEXE_OPTIONS="confirm=native")
    assert output.count("[ RUN      ] saved\n") == 1, output
    assert "a real call crashed with SIGABRT" in outcomes(output)["fails_on_memory"][1], output


@test(["gcc -O0"], ["clang -O2"])
def another_layout_of_cmocka_fails_clearly(compiler):
    output = run(program(FIXTURES / "other_layouts.c", compiler), status=3)
    ends = outcomes(output)
    for name in ("null_before_the_state", "data_before_the_state", "junk_before_the_state"):
        assert ends[name][0] == "FAILED" and "cannot find its test" in ends[name][1], output
    assert ends["holds"][0] == "OK", output


@test(("gcc -O0",), ("clang -O2 checked",), ("g++ -O2 -xc++",))
def questions_and_allocations_get_their_answers(compiler):
    run(program(FIXTURES / "questions.c", compiler))


@test(("gcc -O0", ""), ("gcc -O2", "jobs=2"), ("clang -O2 -fno-pie", ""), ("gcc -O2 checked", ""),
      ("clang++ -O0 -xc++ -std=c++11", "confirm=native"))
def contracts_are_proved_used_and_refuted(compiler, chosen):
    linking = "-no-pie static" if "-fno-pie" in compiler else ""
    run(program(FIXTURES / "contracts.c", compiler, linking), CLAIM_OPTIONS=chosen)


@test(("gcc -O0", "jobs=2"), ("gcc -O2", ""), ("clang -O2", ""))
def a_limit_is_blamed_on_its_place(compiler, chosen):
    run(program(FIXTURES / "bottlenecks.c", compiler), CLAIM_OPTIONS=chosen)


@test(("gcc -O0",), ("clang -O2",))
def long_strings_are_scanned_at_once(compiler):
    run(program(FIXTURES / "long_strings.c", f"{compiler} -fno-builtin -D_GNU_SOURCE"))


main()
