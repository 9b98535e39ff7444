"""Shares a search through the command."""
import json
import os
import signal
import subprocess
import time
from pathlib import Path

from driver import BUILD, SOURCE, compile_code, main, run, test

SYMEXE = BUILD / "src/cli/symexe"
UNKNOWN = 3


def parser(*flags):
    return compile_code("gcc -O0", SOURCE / "tests/share/parser.c", "parser.so", "-shared", "-fPIC",
                        *flags)


def assert_whole(folder, paths):
    report = json.loads(Path(folder, "report.json").read_text())
    corpus = {file.read_bytes() for file in Path(folder, "corpus").iterdir()}
    routes = {tuple((byte & 1, byte > 100) for byte in data) for data in corpus}
    assert (report["verdict"], report["paths"], len(routes)) == ("proved", paths, paths), report


@test()
def the_runs_of_all_shards_merge_into_a_proof():
    run(SYMEXE, "split", parser(), "--size", "4", "--shards", "6", "--out", "split")
    os.mkdir("runs")
    for shard in Path("split/shards").glob("*.shard"):
        run(SYMEXE, "run", "parser.so", "--size", "4", "--shard", shard, "--out",
            f"runs/{shard.stem}", status=UNKNOWN)
    run(SYMEXE, "merge", "split", *Path("runs").iterdir(), "--out", "results", saying="proved")
    assert_whole("results", 256)
    run(SYMEXE, "merge", "split", "runs/0001", status=UNKNOWN, saying="0002.shard is missing")


@test()
def a_shard_needs_the_same_binary_and_size():
    run(SYMEXE, "split", parser(), "--size", "3", "--out", "split")
    shard = ["--shard", "split/shards/0016.shard", "--out", "run"]
    run(SYMEXE, "run", "parser.so", "--size", "2", *shard, status=2, saying="size")
    run(SYMEXE, "run", parser("-O1"), "--size", "3", *shard, status=2, saying="other binaries")


def bounded(first_value, *flags):
    """It fails where its variable is below 8. A constructor adds $MORE to that."""
    Path("bounded.c").write_text(f"""
        #include <fenv.h>
        #include <stdlib.h>
        int bad = {first_value}, *own = &bad;
        void *block;
        __attribute__((constructor)) static void start(void) {{
            block = malloc(1);
            bad += atoi(getenv("MORE"));
            fesetround(getenv("UPWARDS") ? FE_UPWARD : FE_TONEAREST);
        }}
        int LLVMFuzzerTestOneInput(const char *data, size_t size) {{
            int seen = 0;
            for (size_t i = 0; i < size; i++)
                if (data[i] > 9) seen |= 1 << i;
            if (seen == bad) abort();
            return 0;
        }}
    """)
    return [compile_code("gcc -O0", "bounded.c", "./bounded.so", "-shared", "-fPIC",
                         "-Wl,--no-as-needed", "-lm", *flags), "--size", "3"]


# libdw needs a library of the last name too.
@test(("-Wl,--build-id",), ("-Wl,--build-id=none,-z,norelro",), ("-Wl,-soname,libbz2.so.1.0",))
def a_run_goes_on_only_from_the_same_data_and_state(flag):
    code = bounded(100, flag)
    run(SYMEXE, "split", *code, "--shards", "2", "--out", "split", MORE="0")
    run(SYMEXE, "split", *code, "--shards", "2", "--out", "other", MORE="1")
    run(SYMEXE, "merge", "split", "other", status=2, saying="start-up state")
    for change in {"MORE": "-95"}, {"MORE": "0", "UPWARDS": "1"}:
        run(SYMEXE, "run", *code, "--resume", "split", status=2, saying="start-up state", **change)
    run(SYMEXE, "run", *bounded(5, flag), "--resume", "split", status=2, saying="other", MORE="0")
    run(SYMEXE, "run", *bounded(100, flag), "--resume", "split", saying="proved", MORE="0")


@test()
def the_encoding_of_an_options_file_does_not_change_the_search():
    run(SYMEXE, "split", parser(), "--size", "3", "--out", "split")
    Path("wide.options").write_text("seed = 1\n", encoding="utf-16")
    run(SYMEXE, "run", "parser.so", "--size", "3", "--shard", "split/shards/0016.shard",
        "--out", "run", "--options", "wide.options", status=UNKNOWN)


@test(("1",), ("2",))
def ctrl_c_leaves_a_run_to_resume(jobs):
    words = ["run", parser(), "--size", "7", "--out", "out", "--jobs", jobs]
    with subprocess.Popen([SYMEXE, *words], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and not Path("out/corpus/000050.bin").exists():
            time.sleep(0.002)
        process.send_signal(signal.SIGINT)
    if process.returncode == UNKNOWN:
        run(SYMEXE, *words, "--resume", saying="proved")
    assert_whole("out", 4 ** 7)


main()
