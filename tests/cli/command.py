"""Uses the symexe command as a user would, and holds its manual page to its help."""
import functools
import json
import os
import pty
import re
import select
import shutil
import signal
import subprocess
from pathlib import Path

from driver import BUILD, SANITIZE, SOURCE, Skip, compile_code, line_of, main, run, test, tool

FIXTURES = SOURCE / "tests/cli/fixtures"
SYMEXE = BUILD / "src/cli/symexe"
PROVED, REFUTED, ERROR, UNKNOWN = range(4)
COMPILERS = [(f"{name} {level}",) for name in ("gcc", "clang") for level in ("-O0", "-O2")]


@functools.cache
def library(name="fuzz", compiler="gcc -O0", *flags):
    output = Path(re.sub(r"\W", "", f"{name}{compiler}{flags}") + ".so").resolve()
    return compile_code(compiler, FIXTURES / f"{name}.c", output, "-shared", "-fPIC", *flags)


def symexe(*words, **expectations):
    return run(SYMEXE, *words, **expectations)


def refuses(*words, saying, **environment):
    output = symexe(*words, status=ERROR, saying=saying, **environment)
    assert output.startswith("symexe: ") and output.count("\n") == 1, output


def replay_each_fault(output):
    """Runs the commands that a report printed: each must meet its own fault again."""
    faults = re.findall(r"^fault \d+: (.*)$", output, re.MULTILINE)
    commands = re.split(r"^To replay fault \d+:\n", output, flags=re.MULTILINE)[1:]
    assert faults and len(faults) == len(commands), output
    for fault, command in zip(faults, commands):
        run("sh", "-c", command, status=REFUTED, saying=f"fault 1: {fault}\n")


@test(*COMPILERS)
def a_fuzz_target_runs_unchanged(compiler):
    target = library("fuzz", compiler)
    symexe("run", target, "--size", "0..1", saying="proved")
    replay_each_fault(symexe("run", target, "--size", "0..4", status=REFUTED, saying=[
        "out-of-bounds-read", line_of(FIXTURES / "fuzz.c", "overrun"), "4b 02", "SIGSEGV"]))


@test()
def a_guess_leaves_a_true_and_whole_input():
    guessing = ["run", library("guessed"), "--max-depth=0", "--merge=off", "--search.guess=on",
                *(f"--search.{name}=off" for name in ("prune", "induction", "exhaust"))]
    replay_each_fault(symexe(*guessing, "--entry", "takes_a_second_input_and_the_time", "--size",
                             "4", "--out", "out", status=REFUTED, saying="time = "))
    symexe(*guessing, "--entry", "takes_a_number_after_the_guess_has_ended", status=REFUTED,
           saying="count = 5 ")


@test(*[(name, *compiler) for name in ("klee", "svcomp") for compiler in COMPILERS])
def a_harness_runs_unchanged(name, compiler):
    # The total is above 1000, and the other side of the claim is at most 765.
    symexe("run", library(name, compiler, "-DLEAST=235"), saying="proved")
    broken = library(name, compiler, "-DLEAST=236")
    output = symexe("run", broken, status=REFUTED, saying=[
        "1 fault;", "assertion", "= 1001 ", line_of(FIXTURES / f"{name}.c", "claim"), "SIGABRT"])
    assert "sx_call_entry" not in output and "host allocated" not in output, output
    replay_each_fault(output)


@test(("gcc -O0",), ("clang -O2",))
def other_tools_functions_have_their_meaning(compiler):
    entries = re.findall(r"^/\* (.*) \*/\nvoid (\w+)", (FIXTURES / "dialects.c").read_text(),
                         re.MULTILINE)
    assert entries
    for said, entry in entries:
        status = (UNKNOWN if said.startswith("unknown") else
                  PROVED if said == "proved" or "left out" in said else REFUTED)
        symexe("run", library("dialects", compiler), "--entry", entry, "--check.abort=off",
               status=status, saying=said)


@test()
def a_harness_for_cbmc_needs_no_declarations():
    Path("bare.c").write_text("""int main() { int n = nondet_int(), *p = &n;
        __CPROVER_assume(p); assert(n != 41); return nondet_other(); }""")
    run("gcc", "-std=gnu89", "-w", "-shared", "-fPIC", "bare.c", "-o", "bare.so")
    symexe("run", "./bare.so", status=REFUTED,
           saying=["nondet_int = 41", "SIGABRT", "no debug information gives its type"])


@test(("auto",), ("raw",), ("ktest",))
def printed_commands_work_with_any_name_and_format(form):
    awkward = "-it's a $(lib) \"é\";\n.so"
    for source, words in [
        (library(), ["--entry", "two_faults", "--size", "0..2"]),
        (library(), ["--entry=trusts_malloc", "--size=0..3", "--alloc_may_fail=on"]),
        (library("klee", "gcc -O0", "-DLEAST=236"), []),
    ]:
        shutil.copy(source, awkward)
        words += ["--out=-out's *", "--out.format", form, "--", awkward]
        replay_each_fault(symexe("run", *words, status=REFUTED))
        shutil.rmtree("-out's *")


@test()
def printed_commands_keep_the_options_that_matter():
    Path("my options").write_text("check.leak = fault\n")
    for words in (["leaks", "--check.leak", "fault"], ["leaks", "--options", "my options"],
                  ["trusts_malloc", "--alloc-may-fail", "on", "--out", "out"]):
        replay_each_fault(symexe("run", library(), "--size", "0..3", "--entry", *words,
                                 status=REFUTED))


@test()
def the_folder_holds_a_corpus_and_a_report():
    words = [library(), "--entry", "harmless"]
    symexe("run", *words, "--size", "3", "--out", "out", "--jobs", "1")
    report = json.loads(Path("out/report.json").read_text())
    corpus = sorted(Path("out/corpus").iterdir())
    assert (report["verdict"], report["paths"]) == ("proved", 8), report
    assert len({tuple(byte == ord("x") for byte in file.read_bytes()) for file in corpus}) == 8
    assert symexe("replay", *words, *corpus).count(": no fault\n") == 8

    symexe("run", library("svcomp", "gcc -O0", "-DLEAST=235"), "--out", "tests")
    corpus = list(Path("tests/corpus").glob("*.ktest"))
    for how in ([], ["--native"]):
        symexe("replay", library("svcomp", "gcc -O0", "-DLEAST=235"), *how, *corpus)


@test()
def a_folder_with_other_content_is_refused():
    Path("work").mkdir()
    Path("work/thesis").write_text("precious")
    refuses("run", library(), "--size", "2", "--out", "work", saying="work")
    refuses("run", library(), "--size", "2", "--out", "work/thesis", saying="work/thesis")
    assert os.listdir("work") == ["thesis"] and Path("work/thesis").read_text() == "precious"


@test()
def json_and_statistics_are_printed_on_request():
    report = json.loads(symexe("run", library(), "--size", "2", "--json", status=REFUTED))
    assert report["faults"][0]["function"] == "LLVMFuzzerTestOneInput", report
    symexe("run", library(), "--size", "2", "--stats", status=REFUTED, saying="solver.queries")
    counts = report["statistics"]
    stages = [name.removesuffix(".answers") for name in counts if name.endswith(".answers")]
    assert {"solver.model", "solver.sat", "solver.words", "solver.z3"} <= set(stages), counts
    assert all(f"{stage}.seconds" in counts for stage in stages), counts
    assert counts["solver.model.answers"] >= counts["forks"] > 0, counts
    assert json.loads(symexe("replay", library(), "--data", "0000", "--json"))["paths"] == 1
    symexe("--version", saying="symexe 1.")


@test()
def replay_gives_the_worst_status():
    for name, data in {"good": b"ab", "bad": b"K\2", "spin": b"S", "empty": b""}.items():
        Path(name).write_bytes(data)
    symexe("replay", library(), "good", "empty")
    symexe("replay", library(), "bad", "good", status=REFUTED, saying="good: no fault")
    symexe("replay", library(), "absent", "bad", status=ERROR, saying=["absent", "bad: refuted"])
    symexe("replay", library(), "--entry", "spins", "--max-steps", "9999", "spin", "good",
           status=UNKNOWN, saying="max-steps")
    symexe("replay", library(), "--native", "good", saying="the real call returned")
    symexe("replay", library(), "--entry", "two_faults", "--native", "--data", "27",
           status=-signal.SIGABRT)


@test()
def what_cannot_be_run_is_unknown():
    symexe("run", library(), "--entry", "calls_missing", "--size", "1", status=UNKNOWN,
           saying=["is_missing", "calls_missing at "])
    symexe("run", library(), "--entry", "spins", "--size", "1", "--max-time", "50ms",
           status=UNKNOWN, saying="max-time")


@test()
def an_object_built_with_address_sanitizer_loads():
    if SANITIZE:
        raise Skip("two sanitizer libraries cannot share a process")
    symexe("run", library("fuzz", "gcc -O1", "-fsanitize=address"), "--size", "0..4",
           status=REFUTED, saying="out-of-bounds-read")


@test(("clang -O1", "-fsanitize=fuzzer-no-link"), ("gcc -O1", "-fsanitize-coverage=trace-pc"),
      ("clang -O0", "-fsanitize-coverage=trace-pc-guard,trace-div,trace-gep"))
def an_object_built_for_a_fuzzer_loads(compiler, flag):
    symexe("run", library("fuzz", compiler, flag), "--size", "0..4", status=REFUTED,
           saying=["out-of-bounds-read", "SIGSEGV"])


@test()
def each_mistake_gets_one_line():
    target = library()
    Path("text.so").write_text("not a library")
    for words, saying in [
        ([], "no command"), (["prove"], '"prove"'), (["run"], "no shared object"),
        (["run", "absent\n.so"], "absent?.so"), (["run", ""], "cannot load"),
        (["run", "text.so"], ["text.so", "-shared"]), (["run", target], "--size"),
        (["run", target, "--entry", "absent"], "no function absent"),
        (["run", target, "--entry", "not_a_function"], "no function"),
        (["run", target, "--entry"], "needs a value"), (["run", target, "-x"], "-x"),
        (["run", target, "--size", "2", "extra"], "extra"),
        *[(["run", target, "--size", size], "--size takes")
          for size in ("", "-1", "4..2", "1..", "1.5", "9" * 30)],
        (["run", target, "--size", "9" * 18], "size"),
        (["run", target, "--max-pahts", "1"], "max-paths"),
        (["run", target, "--search", "deep"], "dfs"),
        (["run", target, "--options", "absent"], "absent"),
        (["run", target, "--size", "1", "--native"], "for replay"),
        (["replay", target], "needs an input"), (["replay", target, "--data", "4"], "pairs"),
        (["run", library("constructor", "gcc -O0", "-DENDING=abort()")], "while it was loading"),
        (["run", library("constructor", "gcc -O0", "-DENDING=exit(0)")], "while it was loading"),
    ]:
        refuses(*words, saying=saying)
    refuses("run", target, "--size", "1", saying="SYMEXE_OPTIONS", SYMEXE_OPTIONS="serach=bfs")
    run("sh", "-c", '"$0" --help >/dev/full', SYMEXE, status=ERROR, saying="cannot write")


def read_until(terminal, text):
    seen = b""
    while text not in seen:
        assert select.select([terminal], [], [], 60)[0], seen
        seen += os.read(terminal, 4096)


@test()
def a_terminal_shows_progress_and_an_interrupt_leaves_a_report():
    terminal, screen = pty.openpty()
    words = [SYMEXE, "run", library(), "--entry", "harmless", "--size", "40", "--out", "out"]
    with subprocess.Popen(words, stdout=screen, stderr=screen) as process:
        try:
            read_until(terminal, b"paths done")
            process.send_signal(signal.SIGINT)
            read_until(terminal, b"\x1b[Kunknown: ")
            assert process.wait(60) == UNKNOWN
        finally:
            process.kill()
    report = json.loads(Path("out/report.json").read_text())
    assert "interrupt" in report["reason"] and not report["complete"], report
    assert report["paths"] == len(os.listdir("out/corpus")), report


@test()
def a_hang_up_ends_the_run_as_an_interrupt_does():
    terminal, screen = pty.openpty()
    words = [SYMEXE, "run", library(), "--entry", "harmless", "--size", "40", "--out", "out"]
    signal.signal(signal.SIGHUP, signal.SIG_DFL)  # which nohup would have changed
    with subprocess.Popen(words, stdout=screen, stderr=screen) as process:
        try:
            read_until(terminal, b"paths done")
            process.send_signal(signal.SIGHUP)
            read_until(terminal, b"unknown: ")
            assert process.wait(60) == UNKNOWN
        finally:
            process.kill()
    assert Path("out/shards/ledger").exists()


@test()
def the_installed_command_finds_its_libraries_wherever_it_is():
    run("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", Path("a place").resolve())
    [command] = [file for file in Path("a place").rglob("symexe") if file.is_file()]
    assert list(Path("a place").rglob("man1/symexe.1"))
    loaded = run("ldd", command, LD_LIBRARY_PATH="")
    assert len(re.findall(r"libsymexe\S* => .*a place", loaded)) >= 2, loaded
    run(command, "run", library("klee", "gcc -O0", "-DLEAST=235"), LD_LIBRARY_PATH="")


@test()
def the_manual_page_has_every_command_flag_and_option():
    page = (SOURCE / "docs/symexe.1").read_text().replace("\\-", "-")
    usage = symexe("--help")
    flags = set(re.findall(r"--[a-z][\w.-]*\w", usage))
    assert {"--size", "--max-time", "--check.leak"} <= flags, usage
    headings = " ".join(re.findall(r"^\.TP\n(.*)", page, re.MULTILINE))
    described = set(re.findall(r"--[a-z][\w.-]*\w", headings))
    assert flags == described, flags ^ described
    for command in re.findall(r"symexe (\w+) ", usage):
        assert f"symexe {command}" in page, command


@test()
def the_manual_page_formats_without_warnings():
    assert run(tool("groff"), "-man", "-ww", "-z", SOURCE / "docs/symexe.1") == ""


main()
