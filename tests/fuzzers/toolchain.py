"""Builds a harness for each fuzzer, and says how to run it with the back end of one build."""
import argparse
import ctypes
import os
import shlex
import signal
import subprocess
from pathlib import Path

TARGETS = Path(__file__).with_name("targets")
CHECKSUM = Path(__file__).parent.parent / "bench/programs/checksum.c"
PR_SET_CHILD_SUBREAPER = 36

# With these afl-fuzz neither needs nor changes a setting of the system.
AFL_SWITCHES = {"AFL_NO_AFFINITY": "1", "AFL_SKIP_CPUFREQ": "1", "AFL_NO_UI": "1",
                "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES": "1", "AFL_BENCH_UNTIL_CRASH": "1"}


def argument_parser(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--build", type=Path, required=True, help="Meson's build folder")
    parser.add_argument("--compiler", default="gcc", help="that it was built with")
    parser.add_argument("--sanitize", default="none", help="its b_sanitize")
    return parser


def environment(**settings):
    """This process's, without anything that steers a fuzzer or the library."""
    kept = {name: value for name, value in os.environ.items()
            if not name.startswith(("AFL_", "SYMEXE_", "ASAN_", "MSAN_", "UBSAN_",
                                    "MALLOC_PERTURB_"))}
    return {**kept, **{name: str(value) for name, value in settings.items()}}


def output_of(*command, **settings):
    done = subprocess.run([str(word) for word in command], env=environment(**settings),
                          capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def children_of(process):
    try:
        return [int(child) for child in
                Path(f"/proc/{process}/task/{process}/children").read_text().split()]
    except (FileNotFoundError, ProcessLookupError):
        return []


def adopt_orphans():
    """afl-fuzz may leave a stopped copy of its target behind, in a session of its own."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def end_orphans():
    while children := children_of(os.getpid()):
        for child in children:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)


class Toolchain:
    def __init__(self, build, scratch):
        self.build, self.scratch = build.resolve(), Path(scratch)
        self.command = self.build / "src/cli/symexe"
        self.afl_module = self.build / "bindings/fuzzers/libsymexe-afl.so"
        self.made = {}

    def compile(self, compiler, source, *flags, **settings):
        if source == CHECKSUM:
            flags += ("-Dtarget=LLVMFuzzerTestOneInput",)
        key = (compiler, source, flags, tuple(settings))
        if key not in self.made:
            program = self.scratch / f"{source.stem}-{len(self.made)}"
            output_of(compiler, "-g", "-O2", source, *flags, "-lm", "-o", program, **settings)
            self.made[key] = program
        return self.made[key]

    def shared_object(self, source):
        return self.compile("clang", source, "-shared", "-fPIC")

    def for_libfuzzer(self, source, *flags, solving=True):
        if solving:
            libraries = output_of("pkg-config", "--libs", "symexe-libfuzzer",
                                  PKG_CONFIG_PATH=self.build / "meson-uninstalled")
            flags += (*shlex.split(libraries), f"-Wl,-rpath,{self.build / 'src'}")
        return self.compile("clang", source, "-fsanitize=fuzzer", *flags)

    def for_afl(self, source, **settings):
        return self.compile("afl-clang-fast", source, "-fsanitize=fuzzer", **settings)

    def afl_settings(self, source):
        return {"AFL_CUSTOM_MUTATOR_LIBRARY": self.afl_module,
                "SYMEXE_TARGET": self.shared_object(source)}
