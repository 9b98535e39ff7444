"""Runs the real libFuzzer, the real afl-fuzz and symexe flip with the back end. Speaks TAP."""
import contextlib
import os
import re
import select
import shutil
import signal
import subprocess
import sys
import tempfile
import traceback
import zlib
from pathlib import Path

from toolchain import (AFL_SWITCHES, CHECKSUM, TARGETS, Toolchain, adopt_orphans,
                       argument_parser, end_orphans, environment, output_of)

OVERFLOW, AWKWARD = TARGETS / "overflow.c", TARGETS / "awkward.c"
PATIENCE = 120  # seconds; a run that works takes about one
UNHURRIED = {"SYMEXE_SHARE": 100, "SYMEXE_OPTIONS": "flip.time=30s flip.timeout=30s"}


class Skip(Exception):
    """This machine or build cannot run the case."""


def is_the_record(data):
    """What checksum.c aborts on, worked out independently."""
    body = data[4:26]
    return (len(data) == 30 and data[:4] == b"RECD" and body[:6].isdigit()
            and int(body[:6]) % 9973 == 4242 and body[21] == body[20] ^ 0x5a
            and int.from_bytes(data[26:], "little") == zlib.adler32(body))


def holds_the_record(files):
    return any(is_the_record(file.read_bytes()) for file in files)


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            raise Skip(f"{program} is not installed")


class Cases:
    def __init__(self, options, tools, folder):
        self.options, self.tools, self.folder = options, tools, Path(folder)
        self.corpus = self.folder / "corpus"
        self.corpus.mkdir()
        (self.corpus / "zeros").write_bytes(bytes(30))

    def run(self, *command, **settings):
        done = subprocess.run([str(word) for word in command], cwd=self.folder, check=False,
                              env=environment(**{**UNHURRIED, **settings}), timeout=2 * PATIENCE,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        return done.returncode, done.stdout.decode(errors="replace")[-20000:]

    def expect(self, status, words, *command, **settings):
        actual, log = self.run(*command, **settings)
        assert actual == status and words in log, f"status {actual}\n{log}"
        return log

    def libfuzzer(self, source, *flags):
        sanitize = self.options.sanitize
        if sanitize != "none" and self.options.compiler != "clang":
            raise Skip("libFuzzer cannot be linked with gcc's sanitizers")
        runtimes = Path(output_of("clang", "-print-runtime-dir").strip())
        if not any(runtimes.glob("libclang_rt.fuzzer*")):
            raise Skip("libFuzzer is not installed")
        flags += (f"-fsanitize={sanitize}",) if sanitize != "none" else ()
        return [self.tools.for_libfuzzer(source, *flags), "-seed=1", f"-max_total_time={PATIENCE}"]

    def afl(self, source, *flags):
        need("afl-fuzz", "afl-clang-fast")
        if self.options.sanitize != "none":
            raise Skip("afl-fuzz cannot load a library that was built with sanitizers")
        return ["afl-fuzz", "-i", self.corpus, "-o", "out", "-s", "1", "-t", "10000",
                "-V", PATIENCE, *flags, "--", self.tools.for_afl(source)]

    def flip(self, source, *flags):
        return [self.tools.command, "flip", self.tools.shared_object(source),
                "--corpus", self.corpus, *flags]

    def libfuzzer_finds_the_record(self, *flags):
        _, log = self.run(*self.libfuzzer(CHECKSUM, *flags), self.corpus)
        assert holds_the_record(self.folder.glob("crash-*")), log

    def test_libfuzzer_reaches_the_abort(self):
        self.libfuzzer_finds_the_record()

    def test_libfuzzer_reaches_the_abort_under_asan(self):
        self.libfuzzer_finds_the_record("-O1", "-fsanitize=address")

    def test_libfuzzer_reaches_the_abort_unoptimised_under_asan_and_ubsan(self):
        self.libfuzzer_finds_the_record("-O0", "-fsanitize=address,undefined")

    def test_libfuzzer_is_given_a_fault_that_no_branch_leads_to(self):
        self.expect(1, "heap-buffer-overflow", *self.libfuzzer(OVERFLOW, "-fsanitize=address"),
                    self.corpus)
        crash, = self.folder.glob("crash-*")
        assert int.from_bytes(crash.read_bytes()[:4], "little") * 2654435761 % 2**32 == 2**32 - 1

    def test_libfuzzer_outlives_strange_seeds_and_leaks_nothing(self):
        seeds = [b"", b"S", b"F1.5e300", b"F" + b"9" * 5000, bytes(range(256)) * 200]
        for index, seed in enumerate(seeds):
            (self.corpus / str(index)).write_bytes(seed)
        log = self.expect(0, "Done 2000 runs", *self.libfuzzer(AWKWARD, "-fsanitize=address"),
                          "-runs=2000", self.corpus, SYMEXE_SHARE=25,
                          SYMEXE_OPTIONS="flip.time=50ms")
        assert all("inputs made" in line for line in re.findall("symexe: .*", log)), log
        assert "traces ran to their end" in log, log

    def test_instrumentation_adds_no_queries(self):
        if self.options.sanitize != "none":
            raise Skip("it compares with a build that has no sanitizer")
        self.libfuzzer(CHECKSUM)
        library = self.tools.build / "src"
        flags = [TARGETS / "count_queries.c", "-O0", f"-I{TARGETS.parents[2] / 'include'}",
                 f"-L{library}", "-lsymexe", f"-Wl,-rpath,{library}"]
        plain, instrumented = (
            self.expect(0, "paths 1, gaps 1", self.tools.compile("clang", CHECKSUM, *flags, *more))
            for more in ([], ["-fsanitize=fuzzer-no-link,address"]))
        assert plain == instrumented and "solver.queries" in plain, plain + instrumented

    def test_libfuzzer_is_told_of_a_wrong_option(self):
        self.expect(1, 'unknown option "flip.tme"', *self.libfuzzer(CHECKSUM),
                    SYMEXE_OPTIONS="flip.tme=1s")

    def afl_finds_the_record(self, *flags, **settings):
        _, log = self.run(*self.afl(CHECKSUM, *flags), **AFL_SWITCHES,
                          **self.tools.afl_settings(CHECKSUM), **settings)
        assert holds_the_record(self.folder.glob("out/*/crashes/id*symexe*")), log

    def test_afl_reaches_the_abort(self):
        self.afl_finds_the_record()

    def test_afl_works_beside_another_instance(self):
        queue = self.folder / "out/main/queue"
        queue.mkdir(parents=True)
        (queue.parent / "is_main_node").touch()
        (self.corpus / "zeros").rename(queue / "id:000000")
        (self.corpus / "short").write_bytes(b"x")
        self.afl_finds_the_record("-S", "second", AFL_IMPORT_FIRST=1)

    def test_afl_is_told_of_a_wrong_target(self):
        command = self.afl(CHECKSUM)
        module = {**AFL_SWITCHES, "AFL_CUSTOM_MUTATOR_LIBRARY": self.tools.afl_module}
        self.expect(1, "set SYMEXE_TARGET", *command, **module)
        self.expect(1, "cannot load SYMEXE_TARGET", *command, **module, SYMEXE_TARGET="missing.so")
        self.expect(1, "exports no LLVMFuzzerTestOneInput", *command, **module,
                    SYMEXE_TARGET=self.tools.afl_module)

    def test_flip_makes_one_pass_at_a_time(self):
        self.expect(0, "seeds flipped: 1, inputs added: 1", *self.flip(CHECKSUM, "--size", "30"))
        assert {file.read_bytes() for file in self.corpus.iterdir()} == {bytes(30),
                                                                         b"R" + bytes(29)}
        for _ in range(30):
            status, log = self.run(*self.flip(CHECKSUM, "--size", "30"))
            if status:
                break
        assert status == 1 and "abort in open_record" in log, log
        assert holds_the_record([Path(re.search("input: (.*)", log)[1])])
        files = list(self.corpus.iterdir())
        assert len({file.read_bytes() for file in files if file.name != "zeros"}) == len(files) - 1

    @contextlib.contextmanager
    def watching_until_a_fault(self, *flags):
        with subprocess.Popen(self.flip(CHECKSUM, "--watch", *flags), stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE, env=environment(**UNHURRIED),
                              text=True) as watcher:
            try:
                yield watcher
                assert select.select([watcher.stdout], [], [], PATIENCE)[0], "no fault was printed"
            finally:
                watcher.send_signal(signal.SIGINT)
            assert "inputs added" in watcher.communicate()[0] and watcher.returncode == 1
        assert holds_the_record(self.corpus.glob("symexe-*"))

    def test_flip_searches_from_an_empty_folder(self):
        (self.corpus / "zeros").unlink()
        with self.watching_until_a_fault():
            pass

    def test_flip_watches_for_new_files(self):
        """The sizes rule out each step towards the record, so only the new file leads there."""
        body = b"004242" + bytes(15) + b"\x5a"
        (self.corpus / "huge").write_bytes(bytes(2 << 20))
        with self.watching_until_a_fault("--size", "31..40") as watcher:
            assert "skipped" in watcher.stderr.readline(), "the first pass has listed the folder"
            (self.corpus / "new").write_bytes(b"RECD" + body
                                              + zlib.adler32(body).to_bytes(4, "little"))

    def test_flip_passes_over_what_is_no_seed(self):
        os.mkfifo(self.corpus / "pipe")
        (self.corpus / "folder").mkdir()
        (self.corpus / ".state").write_bytes(b"R")
        (self.corpus / "dangling").symlink_to("nothing")
        (self.corpus / "huge").write_bytes(bytes(2 << 20))
        log = self.expect(0, "seeds flipped: 1,", *self.flip(CHECKSUM))
        assert "huge: File too large" in log, log

    def test_flip_initialises_the_harness(self):
        self.expect(1, "out-of-bounds-write", *self.flip(OVERFLOW))

    def test_flip_refuses_mistakes(self):
        without_corpus = self.flip(CHECKSUM)[:3]
        self.expect(2, "flip needs --corpus", *without_corpus)
        self.expect(2, "cannot read missing", *without_corpus, "--corpus", "missing")
        self.expect(2, "cannot watch missing", *without_corpus, "--corpus", "missing", "--watch")
        self.expect(2, "not for flip", *self.flip(CHECKSUM, "--json"))
        self.expect(2, "are for flip", self.tools.command, "run", without_corpus[2], "--watch")


def main():
    options = argument_parser(__doc__).parse_args()
    names = [name for name in vars(Cases) if name.startswith("test_")]
    print(f"1..{len(names)}")
    failures = 0
    adopt_orphans()
    with tempfile.TemporaryDirectory() as scratch:
        tools = Toolchain(options.build, scratch)
        for number, name in enumerate(names, 1):
            try:
                need("clang", "pkg-config")
                getattr(Cases(options, tools, tempfile.mkdtemp(dir=scratch)), name)()
                print(f"ok {number} - {name}", flush=True)
            except Skip as reason:
                print(f"ok {number} - {name} # SKIP {reason}", flush=True)
            except (AssertionError, RuntimeError, OSError, subprocess.TimeoutExpired):
                failures += 1
                print(f"not ok {number} - {name}", flush=True)
                traceback.print_exc()
            end_orphans()
    return failures > 0


sys.exit(main())
