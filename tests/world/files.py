"""Holds each path's own files, pipes and sockets to glibc and the kernel.

WORLD_SEEDS says how many sequences of random calls to try.
"""
import ast
import os
import re
import signal
import sys
from pathlib import Path

from driver import BUILD, SANITIZE, SOURCE, Skip, main, run, test, tool

FIXTURES = SOURCE / "tests/world/fixtures"
SYMEXE = BUILD / "src/cli/symexe"
PROVED, REFUTED, ERROR, UNKNOWN = range(4)


def build(source, output, *flags, compiler="gcc"):
    if isinstance(source, str):
        Path("subject.c").write_text(source)
        source = "subject.c"
    shared = ["-shared", "-fPIC"] if output.endswith(".so") else []
    run(tool(compiler), "-g", "-w", f"-I{SOURCE / 'include'}", *shared, *flags, source, "-o",
        output)
    return Path(output).resolve()


@test()
def random_calls_get_the_kernels_answers():
    real, subject = (build(FIXTURES / "random_calls.c", name) for name in ("real", "subject.so"))
    for seed in map(str, range(int(os.environ.get("WORLD_SEEDS", 3)))):
        Path(seed).mkdir()
        run("sh", "-c", f'cd {seed} && "$0" {seed} 1500 >../trace', real)
        run(SYMEXE, "run", subject, "--allow-reads", "trace",
            *(f"--fixed-arg={word}" for word in (seed, 1500, "trace")))
        assert not Path("own").exists()


@test()
def cases_get_their_answers():
    source = FIXTURES / "cases.c"
    subject = build(source, "cases.so")
    wrong = []
    cases = re.findall(r"^CASE\((\w+), (.*?\")\)\s*\{", source.read_text(), re.M | re.S)
    for name, texts in cases:
        flags, verdict, *pieces = ast.literal_eval(f"({texts})")
        if flags == "really":
            run(SYMEXE, "replay", subject, "--entry", name, "--native", "--unconfined", "--values",
                "05")
            flags = ""
        report = run(SYMEXE, "run", subject, "--entry", name, *flags.split(), status=None)
        if not report.startswith(verdict) or not all(piece in report for piece in pieces):
            wrong.append(f"{name}: {report}")
    assert len(cases) == source.read_text().count("\nCASE(") and not wrong, "\n".join(wrong)


@test()
def a_property_runs_for_real_on_files_in_memory():
    words = [build(FIXTURES / "cases.c", "cases.so"), "--entry", "a_property_makes_its_own_world"]
    run(SYMEXE, "run", *words, "--out", "out", status=REFUTED)
    words += ["--native", "--unconfined"]
    run(SYMEXE, "replay", *words, *Path("out/corpus").iterdir(), saying="the real call returned")
    run(SYMEXE, "replay", *words, "out/faults/0001.ktest", status=-signal.SIGABRT)
    assert not Path("f").exists()


@test()
def iostreams_read_and_write():
    subject = build("""
        #include <cassert>
        #include <fstream>
        #include <iostream>
        int main() {
            int number = 0;
            std::string word;
            std::ifstream("f") >> number;
            std::ofstream("copy") << "n" << number << std::endl;
            std::ifstream("copy") >> word;
            std::cout << word << std::endl;
            assert(word != "n-7" || std::cin.get() != 'y');
        }""", "subject.so", "-xc++", compiler="g++")
    run(SYMEXE, "run", subject, "--file", "f=2", "--stdin", "1", status=REFUTED,
        saying=["1 fault", "the search is complete", '"-7"', '"y"'])


READER = """
    #include <assert.h>
    #include <stdio.h>
    int LLVMFuzzerTestOneInput(const char *data, size_t size) {
        FILE *file = fopen("data/f", "r+");
        if (!file)
            return 0;
        assert(getc(file) != data[0]);
        fseek(file, 0, SEEK_SET);
        return fputc('X', file) + fclose(file) + remove("data/f");
    }"""


@test()
def real_files_are_read_only_when_allowed():
    Path("data").mkdir()
    Path("data/f").write_text("q")
    words = [SYMEXE, "run", build(READER, "reader.so"), "--size", "1"]
    run(*words, saying="the file data/f does not exist")
    run(*words, "--allow-reads", "data/g,dat")
    for allowed in "data", "x,./data/../data/f", Path.cwd():
        run(*words, "--allow-reads", allowed, status=REFUTED, saying=['"q"', "--allow-reads"])
    assert Path("data/f").read_text() == "q"


@test()
def a_target_has_files_beside_its_data():
    subject = build(READER, "reader.so")
    output = run(SYMEXE, "run", subject, "--size", "1", "--file", "data/f=1", "--out", "out",
                 "--jobs", "2", status=REFUTED)
    run("sh", "-c", output.splitlines()[-1], status=REFUTED, saying="file:data/f")
    run(SYMEXE, "split", subject, "--size", "1", "--file", "data/f=0..3", "--shards", "2", "--out",
        "split", status=None)
    for shard in Path("split/shards").glob("*1.shard"):
        run(SYMEXE, "run", subject, "--size", "1", "--file", "data/f=0..4", "--shard", shard,
            "--out", "other", status=ERROR, saying="another entry, size or label")


VANDAL = """
    #include <stdio.h>
    #include <stdlib.h>
    #include <string.h>
    int main(int count, char **words) {
        char small[1];
        if (strcmp(words[1], "v") == 0)
            strcpy(small, words[1]);
        FILE *file = fopen(WHOLE_NAME, "w");
        if (file)
            fclose(file);
        remove(words[1]);
        fopen("intruder", "w");
        file = fopen("given", "r");
        return file && getc(file) != 'g';
    }"""


def vandal():
    Path("v").write_text("precious")
    return build(VANDAL, "vandal.so", f'-DWHOLE_NAME="{Path("v").resolve()}"')


def is_unharmed():
    return Path("v").read_text() == "precious" and not Path("intruder").exists()


@test()
def no_real_file_is_touched():
    subject = vandal()
    run(SYMEXE, "run", subject, "--arg", "1", "--out", "out", status=REFUTED, saying="a real call")
    run(SYMEXE, "replay", subject, *Path("out").glob("*/*.ktest"), status=REFUTED)
    run(SYMEXE, "replay", subject, "--native", *Path("out").glob("corpus/*"), status=None)
    run(SYMEXE, "replay", subject, "--native", "out/faults/0001.ktest", status=None)
    assert is_unharmed()


@test()
def a_real_call_gets_its_files_in_a_file_system_of_its_own():
    if SANITIZE or run(tool("unshare"), "-Urm", "true", status=None):
        raise Skip("user namespaces are not to be had")
    Path("given").write_text("mine")
    subject = build(VANDAL.replace("return file &&", "if (!file || getc(file) != 'g') abort(); //"),
                    "vandal.so", '-DWHOLE_NAME="v"')
    run(SYMEXE, "replay", subject, "--native", "--arg", "1", "--file", "given=1", "--values",
        b"wg".hex(), saying="the real call returned")
    assert Path("given").read_text() == "mine" and not Path("v").exists()
    subject = vandal()
    run(SYMEXE, "replay", subject, "--native", "--arg", "1", "--values", b"w".hex(),
        "--allow-reads", ".", saying="the real call returned")
    assert is_unharmed()


# A process with a second thread cannot enter a user namespace.
WITH_THREAD = """
    #include <pthread.h>
    #include <unistd.h>
    static void *rest(void *unused) { for (;;) pause(); }
    __attribute__((constructor)) static void start(void) {
        pthread_create(&(pthread_t){0}, NULL, rest, NULL);
    }"""


@test()
def without_one_it_can_write_nothing():
    Path("v").write_text("precious")
    subject = build(VANDAL + WITH_THREAD, "vandal.so", '-DWHOLE_NAME="v"')
    words = [SYMEXE, "replay", subject, "--native", "--arg", "1"]
    run(*words, "--values", b"w".hex(), saying=["warning", "the real call returned"])
    run(*words, "--file", "given=1", "--values", b"wg".hex(), status=ERROR, saying="--unconfined")
    assert is_unharmed() and not Path("given").exists()


@test()
def wrong_flags_get_one_line():
    for flags, cause in [
            ("--file f", "a name and a size"), ("--file =1", "no file can be"),
            ("--file d/=1", "no file can be"), ("--file f=2..1", "a range"),
            ("--file d=1 --file d/f=1", "cannot both be files"),
            ("--file f=1 --file f=2", "f is given twice"), ("--stdin 1 --stdin 1", "twice"),
            ("--stdin -1", "a range"), ("--stdin 2000000000", "at most"), ("--arg", "a value"),
            ("--arg 1x", "a range"), ("--arg 131072", "at most"), ("--arg 1 " * 65, "at most 64"),
            ("--packet 1..", "a range"), ("--arg 1 --size 1", "for main"),
            ("--unconfined", "for replay"), ("--io-failures x", "io-failures")]:
        output = run(SYMEXE, "run", sys.executable, *flags.split(), status=ERROR, saying=cause)
        assert output.count("\n") == 1, output


main()
