"""Tests `symexe equiv`, above all that each object uses its own definitions."""
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest

COMMAND = os.path.abspath(sys.argv.pop(1))

VERSIONED = """
int bias = BIAS;
__attribute__((noinline)) int HELPER(int x) { return x == 77 ? STEP : 0; }
int f(int x) { return x + bias + HELPER(x); }
int undo(int x) { return x - bias; }
_Bool is_usual(int x) { return x != 77; }
"""


def build(name, source, *flags, compiler="cc", language="c"):
    subprocess.run([compiler, "-shared", "-fPIC", "-g", "-o", name, "-x", language, "-", *flags],
                   input=source, text=True, check=True)


def build_version(name, *flags, bias=1, step=0, helper="helper", more=""):
    build(name, VERSIONED + more, f"-DBIAS={bias}", f"-DSTEP={step}", f"-DHELPER={helper}", *flags)


def run(*words):
    return subprocess.run(words, capture_output=True, text=True, timeout=120)


def equiv(first, second, *more, signature="i32(i32 x)"):
    return run(COMMAND, "equiv", first, second, "--signature", signature, *more)


class Equiv(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        os.chdir(folder.name)
        build_version("old.so", "-Wl,-soname,libsame.so")
        build_version("optimised.so", "-O3", "-Wl,-soname,libsame.so")
        build_version("global.so", bias=2)
        build_version("helper's.so", "-Wl,-soname,libsame.so", step=5)

    def check(self, result, status, *parts):
        output = result.stdout + result.stderr
        self.assertEqual(result.returncode, status, output)
        for part in parts:
            self.assertIn(part, output)

    def test_each_object_uses_its_own_helpers_and_globals(self):
        self.check(equiv("old.so:f", "optimised.so:f"), 0, "proved")
        self.check(equiv("old.so:f", "global.so:f"), 1,
                   "the first f returns 1 (0x1), but the second f returns 2 (0x2)")
        self.check(equiv("old.so:f", "helper's.so:f"), 1, "x = 77", "real calls show")
        self.check(equiv("helper's.so:f", "old.so:f"), 1, "x = 77")

    def test_no_object_silently_uses_a_library_of_the_command(self):
        for more in "", "void missing(void); void unused(void) { missing(); }":
            build_version("first.so", "-Wl,-z,lazy", helper="ffs", more=more)
            build_version("second.so", "-Wl,-z,lazy", helper="ffs", step=5, more=more)
            self.check(equiv("first.so:f", "second.so:f"), 1, "x = 77")

    def test_results_in_one_written_buffer_are_not_taken_for_equal(self):
        build("texts.so", """
            static char text[2] = "a", table[] = "xy";
            int calls;
            char *kept(int x) { return text; }
            char *digit(int x) { text[0] = '0' + (x & 1); return text; }
            char *letter(int x) { text[0] = 'a' + (x & 1); return text; }
            char *entry(int x) { calls++; return table + (x & 1); }""")
        for pair in ("digit", "letter"), ("kept", "letter"), ("letter", "kept"):
            self.check(equiv(*(f"texts.so:{name}" for name in pair), signature="ptr(i32)"), 3,
                       "one buffer")
        self.check(equiv("texts.so:entry", "texts.so:entry", signature="ptr(i32)"), 0)
        self.check(equiv("texts.so:entry", "texts.so:digit", signature="ptr(i32)"), 1)

    def test_two_dependencies_of_one_name_are_refused(self):
        for folder, step in ("a", 0), ("b", 5):
            os.mkdir(folder)
            build_version(f"{folder}/libpart.so", "-Wl,-soname,libpart.so", step=step)
            build(f"{folder}/top.so", "int f(int); int g(int x) { return f(x); }",
                  f"-L{folder}", "-lpart", "-Wl,-rpath,$ORIGIN")
        self.check(equiv("a/top.so:g", "b/top.so:g"), 2, "a/libpart.so and not", "b/libpart.so")
        self.check(equiv("a/top.so:g", "old.so:f"), 0)
        self.check(equiv("a/top.so:f", "old.so:f"), 2, "exports no function f")

    @unittest.skipUnless(shutil.which("g++"), "needs g++")
    def test_unique_symbols_are_refused(self):
        source = """inline int &bias() { static int kept = BIAS; return kept; }
                    extern "C" int f(int x) { return x + bias(); }"""
        for name, *flags in (("one.so", "-DBIAS=1"), ("two.so", "-DBIAS=2"),
                             ("apart.so", "-DBIAS=2", "-fno-gnu-unique")):
            build(name, source, *flags, compiler="g++", language="c++")
        self.check(equiv("one.so:f", "two.so:f"), 2, "-fno-gnu-unique")
        self.check(equiv("one.so:f", "apart.so:f"), 1)

    def test_objects_built_with_address_sanitizer(self):
        with open(COMMAND, "rb") as program:
            if b"__asan_report_load" in program.read():
                self.skipTest("a process has room for one sanitizer's library")
        build_version("checked.so", "-fsanitize=address")
        build_version("checked-slip.so", "-fsanitize=address", step=5)
        self.check(equiv("checked.so:f", "old.so:f"), 0, "proved")
        self.check(equiv("checked.so:f", "checked-slip.so:f"), 1, "x = 77", "real calls show")

    def test_inverse_and_precondition(self):
        self.check(equiv("old.so:f", "old.so:undo", "--inverse"), 0)
        self.check(equiv("libc.so.6:htonl", "libc.so.6:ntohl", "--inverse"), 0)
        self.check(equiv("helper's.so:f", "old.so:undo", "--inverse"), 1, "instead of 77")
        self.check(equiv("helper's.so:f", "old.so:f", "--precondition", "old.so:is_usual"), 0)

    def test_the_printed_command_replays(self):
        for more in [], ["--out", "found"], ["--inverse", "--precondition", "old.so:f"]:
            result = equiv("helper's.so:f", "old.so:undo" if "--inverse" in more else "old.so:f",
                           *more, signature="i32(i32 x, in[n], u8 n=1..3, str[2])")
            words = shlex.split(result.stdout.splitlines()[-1])
            self.check(run(*words), 1, "mismatch", "x = 77", "real calls show")
            words[2] = "optimised.so:f"
            self.check(run(*words), 0, "no fault")

    def test_json(self):
        report = json.loads(equiv("old.so:f", "global.so:f", "--json").stdout)
        self.assertEqual([fault["kind"] for fault in report["faults"]], ["mismatch"])

    def test_wrong_usage(self):
        self.check(equiv("old.so:f", "old.so:f", signature="u32(u33)"), 2,
                   "symexe: column 5 of the signature", "\n  u32(u33)\n      ^\n")
        self.check(equiv("old.so", "old.so:f"), 2, "LIB.so:NAME")
        self.check(equiv("old.so:f", "absent.so:f"), 2, "cannot load absent.so")
        self.check(equiv("old.so:f", "old.so:g"), 2, "exports no function g")
        self.check(equiv("old.so:f", "old.so:f", "--size", "4"), 2, "not for equiv")
        self.check(equiv("old.so:f", "old.so:f", "--values", "00"), 2, "does not fit")
        self.check(run(COMMAND, "equiv", "old.so:f"), 2, "two functions")
        self.check(run(COMMAND, "equiv", "old.so:f", "old.so:f"), 2, "needs a signature")
        self.check(run(COMMAND, "run", "old.so", "--inverse"), 2, "are for equiv")


unittest.main()
