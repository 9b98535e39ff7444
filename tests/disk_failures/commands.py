"""Under a limit on the size of files, each job of the command names the cause and is not killed."""
from pathlib import Path

from driver import BUILD, SOURCE, Skip, compile_code, main, run, test

SYMEXE = BUILD / "src/cli/symexe"
ERROR = 2


def run_limited(blocks, *words, redirection="", **expected):
    return run("sh", "-c", f'ulimit -f {blocks}; exec "$@" {redirection}', "sh", SYMEXE, *words,
               **expected)


def target():
    return [compile_code("gcc -O0", SOURCE / "tests/share/parser.c", "./parser.so", "-shared",
                         "-fPIC"), "--size", "1"]


@test()
def a_report_on_standard_output():
    run_limited(1, "run", *target(), "--json", redirection="> report.json", status=ERROR,
                saying="cannot write the report to standard output")


@test()
def the_page():
    if not (BUILD / "src/cli/symexe-report").exists():
        raise Skip("symexe report is not built")
    run(SYMEXE, "run", *target(), "--out", "out")
    run_limited(1, "report", "out", status=ERROR, saying="report.html: File too large")
    assert {file.name for file in Path("out").iterdir()} == {"corpus", "faults", "report.json"}


@test()
def a_fuzzers_corpus():
    Path("corpus").mkdir()
    Path("corpus/seed").write_bytes(b"a")
    run_limited(0, "flip", *target(), "--corpus", "corpus", status=ERROR, saying="File too large")
    assert [file.name for file in Path("corpus").iterdir()] == ["seed"]


main()
