"""Explores ordinary executables, and holds what is said of them to their real runs."""
import os
import re
import signal
import sys
from pathlib import Path

from driver import BUILD, SANITIZE, SOURCE, Skip, main, run, test, tool

SYMEXE = BUILD / "src/cli/symexe"
PROVED, REFUTED, ERROR, UNKNOWN = range(4)


def need_plain_command():
    if SANITIZE:
        raise Skip("a sanitizer's library cannot be preloaded into a program")


def build(source, *flags, output="program", compiler="gcc"):
    need_plain_command()
    Path("subject.c").write_text(source)
    run(tool(compiler), "-g", "-w", "subject.c", *flags, "-o", output)
    return f"./{output}"


def shell(command, **expected):
    return run("sh", "-c", command, TMPDIR=os.getcwd(), **expected)


def aborts(command):
    assert shell(f"{command}\necho status $?").endswith(f"status {128 + signal.SIGABRT}\n")


def commands_in(output):
    return re.findall(r"^  ([(/].*)", output, re.MULTILINE)


# It needs what only a process's first module has, and bytes that a shell would act on.
GUARDED = r"""
    #include <stdio.h>
    #include <stdlib.h>
    #include <string.h>
    #include <unistd.h>
    static __thread int local = 5;
    static int is_ready, is_armed;
    int stat;
    __attribute__((constructor)) static void start(void) { is_ready = !!fopen("made", "w"); }
    __attribute__((destructor)) static void end(void) { if (is_armed) abort(); }
    int main(int count, char **words) {
        char bytes[6] = "";
        FILE *file = fopen("it's a/$f", "r");
        is_armed = is_ready && local == 5 && getopt(count, words, "x:") == 'x' &&
                   strcmp(optarg, "'`\xff\n") == 0 && strcmp(words[optind], "\1$") == 0 && file &&
                   fread(bytes, 1, 6, file) == 5 && memcmp(bytes, "-%\0\\'", 5) == 0 &&
                   getchar() == '"';
        return 7;
    }"""
GUARDED_FLAGS = ["--fixed-arg", "-x", "--arg", "4", "--arg", "0..2", "--file", "it's a/$f=5",
                 "--stdin", "1"]


@test(("gcc", "-pie"), ("clang", "-O2", "-no-pie", "-s"))
def a_fault_comes_with_a_command_that_crashes_the_program(compiler, *flags):
    program = build(GUARDED, *flags, output="the program", compiler=compiler)
    output = run(SYMEXE, "run", program, *GUARDED_FLAGS, status=REFUTED,
                 saying=["1 fault", "the search is complete"])
    replay, real = commands_in(output)
    shell(replay, status=REFUTED)
    aborts(real)
    assert not Path("made").exists()


@test(("gcc",), ("clang",))
def a_small_overflow_stops_a_sanitized_program(compiler):
    program = build("""#include <string.h>
        int main(int count, char **words) { char key[4]; return *strcpy(key, words[1]); }""",
                    "-fsanitize=address", compiler=compiler)
    output = run(SYMEXE, "run", program, "--arg", "0..4", status=REFUTED, saying="object key")
    shell(commands_in(output)[1], status=1, saying="stack-buffer-overflow",
          ASAN_OPTIONS="symbolize=0")


@test()
def its_files_are_saved_and_go_with_their_run():
    words = [SYMEXE, "run", build(GUARDED), "--out", "out"]
    replay, real = commands_in(run(*words, *GUARDED_FLAGS, status=REFUTED))
    assert Path("out/reproducers/0001/it's a/$f").read_bytes() == b"-%\0\\'"
    for command in real, "sh out/reproducers/0001.sh", commands_in(shell(replay, status=1))[0]:
        aborts(command)
    run(SYMEXE, "replay", "./program", "out/corpus/000001.ktest", saying="exit status 7")
    Path("out/reproducers/thesis").write_text("")
    run(*words, status=ERROR, saying="thesis")
    Path("out/reproducers/thesis").unlink()
    run(*words)
    assert not Path("out/reproducers").exists()


@test()
def another_process_takes_up_its_shards():
    words = [build(GUARDED), *GUARDED_FLAGS]
    run(SYMEXE, "split", *words, "--shards", "2", "--out", "split", status=None)
    shards = sorted(Path("split/shards").glob("*.shard"))
    for shard in shards:
        run(SYMEXE, "run", *words, "--shard", shard, "--out", shard.stem, status=None)
    run(SYMEXE, "merge", "split", *(shard.stem for shard in shards), status=REFUTED,
        saying="the search is complete")


@test()
def no_command_writes_outside_its_folder():
    name = Path("elsewhere").resolve()
    program = build(f"""#include <stdio.h>
        int main(void) {{ return 9 / (getc(fopen("{name}", "r")) + time(0)); }}""")
    output = run(SYMEXE, "run", program, "--file", f"{name}=1", "--out", "out", status=REFUTED,
                 saying=[f"# it needs symexe.file1 at {name}", "not supply the input time"])
    shell("sh out/reproducers/0001.sh", status=None)
    assert not name.exists(), output


@test()
def a_real_call_ends_with_the_programs_status():
    program = build("int main(int count, char **words) { return words[1][0]; }")
    run(SYMEXE, "replay", program, "--native", "--arg", "1", "--values", "2a", status=42)
    run(SYMEXE, "replay", program, "--native", "a", "b", status=ERROR, saying="one input")


@test()
def a_program_keeps_its_allocator_and_its_libraries():
    build("""int is_open = 1;
        __attribute__((destructor)) static void end(void) { if (!is_open) abort(); }""",
          "-shared", "-fPIC", output="libpart.so")
    program = build("""#include <assert.h>
        #include <string.h>
        extern int is_open;
        static char pool[4096];
        static size_t used;
        void *malloc(size_t size) {
            assert((used += size) <= sizeof pool);
            return pool + used - size;
        }
        void free(void *block) {}
        int main(int count, char **words) {
            is_open = *strdup(words[1]) != 'c';
            assert(used == 2);
        }""", "-fno-builtin", "-L.", "-lpart", "-Wl,-rpath,$ORIGIN,--no-as-needed", "-lm")
    for solver in [], ["--solver.backend=z3", "--solver.stages=none"]:
        run(SYMEXE, "run", program, "--arg", "1", *solver, status=REFUTED,
            saying=["1 fault", "#0 end", '"c"'])


@test(("-lm",), ("-lstdc++",))
def main_finds_the_allocator_as_in_a_real_run(library):
    source = """#include <assert.h>
        #include <stdio.h>
        static char pool[1 << 18] __attribute__((aligned(16)));
        static size_t used;
        void *malloc(size_t size) { return pool + (used += size + 15 & -16) - (size + 15 & -16); }
        void free(void *block) {}
        int main(void) { size_t at_first = used; printf("%zu", at_first); assert(CLAIM); }"""
    flags = "-fno-builtin", "-Wl,--no-as-needed", library
    real = int(run(build(source, "-DCLAIM=1", *flags)))
    run(SYMEXE, "run", build(source, f"-DCLAIM=at_first=={real}", *flags), saying=["own malloc"])
    run(SYMEXE, "run", build(source, f"-DCLAIM=at_first!={real}", *flags), status=REFUTED)


@test()
def a_librarys_statics_come_from_the_programs_allocator():
    build("#include <string>\nstd::string text(100, 'x');", "-shared", "-fPIC",
          output="libpart.so", compiler="g++")
    program = build("""#include <assert.h>
        #include <string>
        extern std::string text;
        alignas(16) static char pool[4096];
        void *operator new(size_t size) { return pool; }
        void operator delete(void *block) noexcept { assert(block == pool); }
        int main() { assert(text.data() == pool); }""",
                    "-L.", "-lpart", "-Wl,-rpath,$ORIGIN", compiler="g++")
    run(program)
    run(SYMEXE, "run", program, status=PROVED)


@test(("strlen(words[1]) == 2",), ("klee_is_symbolic(words[1][0])",))
def no_guess_breaks_what_holds_of_every_argument(claim):
    program = build(f"""#include <assert.h>
        #include <stdio.h>
        #include <stdlib.h>
        #include <string.h>
        unsigned klee_is_symbolic(unsigned long) __attribute__((weak));
        int main(int count, char **words) {{
            assert({claim});
            for (int c; (c = getchar()) != EOF;)
                if (c > 'a') free(malloc(1));
        }}""")
    output = run(SYMEXE, "run", program, "--arg", "2", "--stdin", "40", "--max-time", "1",
                 "--search.prune=off", "--search.induction=off", "--stats", status=UNKNOWN)
    assert re.search(r"guesses +[1-9]", output), output


@test(("memory",), ("thread",), ("dataflow",))
def a_sanitizer_that_would_raise_false_alarms_is_refused(sanitizer):
    program = build("int main(void) {}", f"-fsanitize={sanitizer}", compiler="clang")
    run(SYMEXE, "run", program, status=ERROR, saying=f"without -fsanitize={sanitizer}")


@test()
def what_cannot_be_loaded_gets_one_line():
    build("void f(void) {}", "-shared", "-fPIC", output="libgone.so")
    build("__attribute__((constructor)) void f(void) { abort(); }", "-shared", "-fPIC",
          output="libbad.so")
    source = 'void f(void); int main(void) { creat("ran", 0600); CALL; }'
    whole = Path(build(source, "-DCALL=")).read_bytes()
    Path("cut").write_bytes(whole[:3000])
    Path("foreign").write_bytes(whole.replace(b"ld-linux-x86", b"ld-other-x86"))
    programs = {
        "./cut": "cut short", "./foreign": "made for the loader",
        build(source, "-DCALL=f()", "-L.", "-lgone", output="lacking"): "libgone.so",
        build(source, "-DCALL=f()", "-L.", "-lbad", "-Wl,-rpath,$ORIGIN", output="bad"): "crashed",
        build("void _start(void) {}", "-static", "-nostdlib", output="static"): "statically",
        build('void _start(void) { creat("ran", 0600); }', "-nostartfiles", output="bare"):
            "does not start as"}
    for program, cause in programs.items():
        output = run(SYMEXE, "run", program, status=ERROR, saying=cause)
        assert output.count("\n") == 1, output
    run(SYMEXE, "run", "./program", "--size", "1", status=ERROR, saying="-shared -fPIC")
    assert not Path("ran").exists()


@test()
def the_systems_own_programs_exit_as_predicted():
    need_plain_command()
    run(sys.executable, SOURCE / "examples/coreutils.py", "--symexe", SYMEXE, "--small",
        saying="0 differ")


main()
