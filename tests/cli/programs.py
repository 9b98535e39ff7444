"""Holds the command's verdict on a shared object to what a program linked from its source does.

Each program is correct as it stands, and faulty with -DFAULTY=1."""
import re
from pathlib import Path

from driver import BUILD, SANITIZE, Skip, main, run, test, tool

SYMEXE = BUILD / "src/cli/symexe"
PROVED, REFUTED, ERROR, UNKNOWN = range(4)
PRELUDE = """
#ifndef FAULTY
#define FAULTY 0
#endif
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
"""


def build(source, output, *flags, compiler="gcc"):
    file = Path("subject.cpp" if compiler.endswith("++") else "subject.c")
    file.write_text(PRELUDE + source)
    shared = ["-shared", "-fPIC"] if output.endswith(".so") else []
    run(tool(compiler), "-g", "-w", "-fno-builtin", *shared, file, "-o", output, *flags)
    return f"./{output}"


def agrees(source, *flags, compiler="gcc", oracle=(), saying=(), faults=(1,)):
    for faulty in (0, *faults):
        words = [*flags, f"-DFAULTY={faulty}"]
        program = build(source, "program", *words, *oracle, compiler=compiler)
        run("sh", "-c", f"{program} || exit 1", status=int(bool(faulty)),
            ASAN_OPTIONS="detect_leaks=0")
        output = run(SYMEXE, "run", build(source, "subject.so", *words, compiler=compiler),
                     status=REFUTED if faulty else PROVED, saying=saying if faulty else ())
        assert not re.search(r"sx_\w+_ |from before the run", output), output


OWN_NAMES = """
    int stat, *place = &stat;
    int advance(int x) { return x + 1; }
    int (*step)(int) = advance;
    size_t strlen(const char *text) { return 7 + FAULTY; }
    __attribute__((constructor)) static void start(void) { stat = advance(step(0)); }
    int main(void) { ++*place; assert(stat == 3 && strlen("") == 7); }
"""


@test(("-O0",), ("-O2", "-fno-plt"), ("-O0", "-Wl,-z,now,-z,relro"))
def an_objects_own_definitions_win(*flags):
    agrees(OWN_NAMES, *flags, saying="SIGABRT")


@test()
def they_win_in_an_object_built_with_a_sanitizer():
    if SANITIZE:
        raise Skip("two sanitizer libraries cannot share a process")
    agrees("""
        int advance(int x) { return x + 1 + FAULTY; }
        char *name;
        __attribute__((constructor)) static void start(void) { asprintf(&name, "a"); free(name); }
        int main(void) { assert(advance(1) == 2); }
    """, "-fsanitize=address,undefined", saying="advance(1)")


@test()
def so_do_those_of_its_libraries_and_they_end_after_it():
    build("""
        int is_open = 1;
        int step(int x) { return x + 2; }
        __attribute__((destructor)) static void end(void) { is_open = 0; }
    """, "libpart.so")
    agrees("""
        extern int is_open;
        int step(int);
        __attribute__((destructor)) static void end(void) { assert(is_open != FAULTY); }
        int main(void) { assert(step(1) == 3); }
    """, "-L.", "-lpart", "-Wl,-rpath,$ORIGIN")


@test()
def a_thread_local_namesake_is_refused():
    run(SYMEXE, "run", build("__thread int stat; int main(void) { return stat; }", "a.so"),
        status=ERROR, saying=["the stat of", "-Bsymbolic"])


@test()
def stubs_of_the_input_functions_do_not_win():
    run(SYMEXE, "run", build("""
        int __VERIFIER_nondet_int(void) { return 0; }
        int main(void) { assert(__VERIFIER_nondet_int() != 5); }
    """, "a.so"), status=REFUTED)


POOL = """
    static char pool[1 << 17] __attribute__((aligned(16)));
    static size_t used, live;
    static void *take(size_t size) {
        void *p = pool + used;
        live++;
        used += size + 15 & -16;
        return p;
    }
    static void give(void *p) { if (p) assert((size_t)((char *)p - pool) < used && live--); }
"""


@test()
def the_c_library_uses_an_objects_own_malloc():
    agrees(POOL + """
        char *strdup(const char *);
        void *malloc(size_t size) { return take(size); }
        void free(void *p) { give(p); }
        int main(void) {
            size_t before = live;
            char *copy = strdup("abc");
            assert(live == before + 1 && copy[3] == 0);
            if (!FAULTY) free(copy);
            assert(live == before);
        }
    """)


@test()
def the_cxx_library_uses_an_objects_own_operators():
    agrees(POOL + """
        #include <string>
        void *operator new(size_t size) { return take(size); }
        void operator delete(void *p) noexcept { give(p); }
        static std::string lasting = std::string(40, 'x').append(40, 'y');
        int main() {
            delete new int;
            delete[] new int[3];
            { std::string text(40, 'x'); assert(live == 2); }
            assert(live == 1 + FAULTY);
        }
    """, compiler="g++")


@test(("return 3",), ("exit(3)",), ("pthread_exit(0)",))
def handlers_and_destructors_run_in_order(ending):
    agrees("""
        #include <pthread.h>
        #include <unistd.h>
        static int order;
        static void late(void) { order = order * 10 + 3; }
        static void early(int status, void *n) { order = order * 10 + (long)n; atexit(late); }
        static void of_main(void) { order = order * 10 + 1; }
        __attribute__((constructor)) static void start(void) { on_exit(early, (void *)2); }
        __attribute__((destructor(102))) static void first(void) { order = order * 10 + 4; }
        __attribute__((destructor(101))) static void last(void) {
            assert(order == 1234 + FAULTY);
            _exit(0);
        }
        int main(void) { atexit(of_main); ENDING; }
    """, f"-DENDING={ending}", saying="last at")


@test(("g++",), ("clang++",))
def cxx_statics_are_destroyed(compiler):
    agrees("""
        #include <iostream>
        #include <vector>
        static int alive;
        struct counted {
            int rank = ++alive;
            std::vector<int> numbers{1, 2};
            ~counted() { assert(alive-- == rank); }
        };
        static counted global;
        int main() { static counted local; thread_local counted own; global.rank += FAULTY; }
    """, compiler=compiler, saying="SIGABRT")


@test()
def destructors_do_not_run_in_the_command():
    target = build("""
        __attribute__((destructor)) static void end(void) { abort(); }
        __attribute__((constructor)) static void start(void) { atexit(abort); }
        int LLVMFuzzerTestOneInput(const char *data, size_t size) { return 0; }
    """, "a.so")
    run(SYMEXE, "run", target, "--size", "1", saying="proved")


@test()
def the_ending_adds_no_assumption():
    output = run(SYMEXE, "run", build("""
        static void nothing(void) {}
        __attribute__((constructor)) static void start(void) { atexit(nothing); }
        int main(void) { return 0; }
    """, "a.so"), "--strict=on")
    assert "assum" not in output, output


@test(("gcc", "--coverage"), ("clang", "--coverage"), ("clang", "-fprofile-instr-generate"))
def a_build_for_coverage_writes_no_file_at_its_end(compiler, flag):
    run(SYMEXE, "run", build("int main(void) { return 0; }", "a.so", flag, compiler=compiler))


@test()
def a_leak_is_what_the_destructors_leave():
    source = """
        static void *kept;
        __attribute__((destructor)) static void end(void) { if (!FAULTY) free(kept); kept = 0; }
        int main(void) { kept = malloc(1); }
    """
    for faulty in 0, 1:
        run(SYMEXE, "run", build(source, "a.so", f"-DFAULTY={faulty}"), "--check.leak=fault",
            status=faulty)


@test()
def a_thread_that_has_cleaning_up_to_do_is_unknown():
    run(SYMEXE, "run", build("""
        #include <pthread.h>
        static void fail(void *unused) { abort(); }
        int main(void) { pthread_cleanup_push(fail, 0); pthread_exit(0); pthread_cleanup_pop(0); }
    """, "a.so"), status=UNKNOWN, saying="cleanup handlers")


@test()
def main_gets_the_environment():
    agrees("""
        extern char **environ;
        int main(int count, char **words, char **envp) { assert((envp == environ) != FAULTY); }
    """)


@test()
def new_and_delete_must_pair():
    agrees("""
        #include <new>
        struct base { int a; };
        struct derived : base { int b; };
        struct alignas(64) wide { int a; };
        int main() {
            delete new derived; delete[] new (std::nothrow) int[2];
            delete new wide; delete[] new wide[2];
            if (FAULTY == 1) free(new int[2]);
            if (FAULTY == 2) delete (int *)malloc(4);
            if (FAULTY == 3) delete[] new int;
            if (FAULTY == 4) delete (base *)new derived;
            if (FAULTY == 5) operator delete(new wide);
        }
    """, compiler="g++", oracle=["-fsanitize=address"], saying="invalid-free", faults=range(1, 6))


@test(("memcpy(b + 4 - FAULTY, b, 4); memcpy(b, b, 4); memmove(b + 1, b, 4)",),
      ("strcpy(b + 5 - FAULTY, b)",), ("strncpy(b, b + 2, 2 + FAULTY)",),
      ("strcpy(b + 7, \"xy\"); strcat(b, b + 7 + (FAULTY ? -4 : 0))",),
      ("strcpy(b + 6, \"xy\"); strncat(b, b + 6, 2 - !FAULTY)",))
def copies_must_not_overlap(statements):
    agrees(f"""
        #include <string.h>
        int main(void) {{ char b[32] = "abcd"; {statements}; }}
    """, oracle=["-fsanitize=address"], saying="overlap")


@test()
def printing_must_not_read_its_target():
    agrees("""
        int main(void) {
            char b[32] = "dir";
            snprintf(b + 4 * !FAULTY, 16, "%s/x", b);
            assert(b[0] == 'd');
        }
    """, saying="the source and the target of snprintf overlap")


@test(("_mm_setcsr(_mm_getcsr() | 0x8040)", "tiny * 1e-10f == 0"),
      ("fesetround(FE_UPWARD)", "one / 3 * 3 > 1 && (long double)one / 3 * 3 > 1"),
      ("fesetround(FE_DOWNWARD)", "strtod(\"0.1\", 0) < 0.1 && rint(one * 1.7) == 1"),
      ("fesetround(FE_UPWARD)", "sprintf(text, \"%.0f\", one / 4) && text[0] == '1'"))
def a_path_starts_in_the_hosts_float_mode(setting, claim):
    agrees(f"""
        #include <fenv.h>
        #include <math.h>
        #include <xmmintrin.h>
        volatile float tiny = 1e-30f;
        volatile double one = 1;
        char text[8];
        __attribute__((constructor)) static void start(void) {{ if (!FAULTY) {setting}; }}
        int main(void) {{ assert({claim}); }}
    """, "-lm")


@test(("start", "feenableexcept(FE_DIVBYZERO)", "one / zero"),
      ("start", "feenableexcept(FE_UNDERFLOW)", "one * 0x1p-1030"),
      ("start", "feenableexcept(FE_DIVBYZERO)", "(long double)one / zero"),
      ("start", "feenableexcept(FE_OVERFLOW)", "strtod(\"1e999\", 0)"),
      ("main", "short word = 0x77f; __asm__(\"fldcw %0\" :: \"m\"(word))", "strtod(\"0.1\", 0)"))
def other_float_modes_are_unknown(place, setting, number):
    run(SYMEXE, "run", build(f"""
        #include <fenv.h>
        int feenableexcept(int);
        volatile double one = 1, zero, result;
        __attribute__((constructor)) static void start(void) {{ {setting * (place == "start")}; }}
        int main(void) {{ {setting * (place == "main")}; result = {number}; }}
    """, "a.so", "-lm"), status=UNKNOWN,
        saying="rounding mode" if place == "main" else "floating-point exception")


@test(("srand", "rand"), ("srand48", "lrand48"))
def equal_seeds_give_equal_sequences(seed, draw):
    source = f"""
        unsigned char __VERIFIER_nondet_uchar(void);
        static long second(unsigned x) {{ {seed}(x); {draw}(); return {draw}(); }}
        int main(void) {{
            unsigned x = __VERIFIER_nondet_uchar(), y = __VERIFIER_nondet_uchar();
            long five = second(5), a = second(x), b = second(y), six = second(6);
            assert((x != y && !FAULTY) || a == b);
            assert((x != 5 || a == five) && (y != 6 || b == six));
        }}
    """
    for faulty in 0, 1:
        run(SYMEXE, "run", build(source, "a.so", f"-DFAULTY={faulty}"), status=faulty)


@test()
def a_ktest_is_replayed_as_it_was_made():
    target = build("""
        void klee_make_symbolic(void *, size_t, const char *);
        int takes(const char *data, size_t size) { assert(data[1] != 'x'); }
        int makes(void) { char b[2]; klee_make_symbolic(b, 2, "data"); assert(b[1] != 'x'); }
    """, "a.so")
    for entry, *size in ("takes", "--size", "2"), ("makes",):
        words = [target, "--entry", entry]
        run(SYMEXE, "run", *words, *size, "--out", entry, "--out.format", "ktest", status=REFUTED)
        for how in [], ["--native"]:
            run(SYMEXE, "replay", *words, *how, f"{entry}/corpus/000001.ktest")
        run(SYMEXE, "replay", *words, f"{entry}/faults/0001.ktest", status=REFUTED,
            saying="assertion")


OVERRUN = """
    unsigned char __VERIFIER_nondet_uchar(void);
    int main(void) {
        volatile char a[8] = {0}, b[2][4] = {0};
        a[__VERIFIER_nondet_uchar() % 9] = 1;
    }
"""


def finds_overrun(target):
    run(SYMEXE, "run", target, status=REFUTED, saying=["8-byte", "main at subject.c"])


@test(("gcc", "-gdwarf-5", "a.o", "a.so"), ("gcc", "-gdwarf-4", "parts/a.o", "lib/a.so"),
      ("clang", "-gdwarf-5", "parts/a.o", "a.so"))
def split_debug_information_moves_with_its_object(compiler, version, part, target):
    for folder in "built/parts", "built/lib":
        Path(folder).mkdir(parents=True)
    Path("built/subject.c").write_text(OVERRUN)
    run("sh", "-c", f"cd built && {tool(compiler)} -g {version} -gsplit-dwarf -fPIC -c subject.c "
        f"-o {part} && gcc -shared {part} -o {target}")
    Path("built").rename("moved")
    finds_overrun(f"moved/{target}")


@test(("-r",), ("-M", "../common"), ("-M", "/gone/common"))
def what_dwz_took_out_is_found(*link):
    Path("built/lib").mkdir(parents=True)
    targets = [build(OVERRUN, f"built/lib/{name}.so") for name in "ab"]
    shared = "built/common" if ".." in link[-1] else "built/lib/common"
    run(tool("dwz"), "-m", shared, *link, *targets)
    Path("built").rename("moved")
    finds_overrun("moved/lib/a.so")


main()
