"""Each technique proves the true claims of subjects.c by itself, and none of their slips."""
import json
from pathlib import Path

from driver import BUILD, compile_code, main, run, test

HERE = Path(__file__).resolve().parent
SYMEXE = BUILD / "src/cli/symexe"
TECHNIQUES = ["induction", "prune", "exhaust", "guess"]
PROVABLE = {"induction": {"records": 200, "percent_signs": 200, "nesting": 100, "runs": 64,
                          "lines": 100, "any_count": 3, "labels": 300},
            "prune": {"ring": 64, "percent_signs": 40, "counted_index": 52}}
BUILDS = ["gcc -O0", "clang -O2"]


def build(compiler, *flags, source="subjects.c"):
    return compile_code(compiler, HERE / source, "./subject.so", "-shared", "-fPIC", *flags)


def explore(library, entry, size, *flags):
    output = run(SYMEXE, "run", library, "--entry", entry, "--size", size, "--json",
                 "--max-faults", 1, "--max-time", 100, *flags, status=None)
    assert output.startswith("{"), output
    return json.loads(output)


def only(technique):
    return [f"--search.{name}={'on' if name == technique else 'off'}" for name in TECHNIQUES]


def require_proofs(library, technique, entries):
    for entry in entries:
        report = explore(library, entry, PROVABLE[technique][entry], *only(technique))
        assert report["verdict"] == "proved", (entry, report["reason"])
        assert report["statistics"][f"{technique}.proofs"] == 1, entry


@test(*[(technique, compiler) for technique in PROVABLE for compiler in BUILDS])
def proves_by(technique, compiler):
    # clang unrolls that loop eight times, and its proof then takes seconds.
    entries = [entry for entry in PROVABLE[technique] if entry != "any_count" or "gcc" in compiler]
    require_proofs(build(compiler), technique, entries)


@test(*[(technique,) for technique in PROVABLE])
def proves_no_slip_by(technique):
    library = build("gcc -O2", "-DSLIP=1")
    for entry, size in PROVABLE[technique].items():
        report = explore(library, entry, size, *only(technique), "--max-time", 0.5)
        assert report["verdict"] != "proved", entry
        assert all(fault["confirmed"] for fault in report["faults"]), entry


@test()
def finds_the_late_round():
    library = build("gcc -O1", "-DSLIP=1")
    for entry, size in ("any_count", 3), ("ring", 64), ("nesting", 100):
        assert explore(library, entry, size)["verdict"] == "refuted", entry


@test()
def proves_a_checked_build():
    flags = run(SYMEXE, "flags", "--compile", "gcc").split()
    runtime = BUILD / "tests/native/programs/layouts/libchecked-runtime.a"
    library = build("gcc -O2", *flags, "-Wl,-Bsymbolic", "-Wl,--whole-archive", runtime,
                    "-Wl,--no-whole-archive")
    require_proofs(library, "induction", ["percent_signs", "nesting"])
    require_proofs(library, "prune", ["ring"])


@test(("--jobs", "2"), ("--coverage", "on"), ("--search", "bfs"),
      ("--out", "saved", "--out.corpus", "off"))
def proves_with(*flags):
    assert explore(build("gcc -O1"), "nesting", 100, *flags)["verdict"] == "proved"


@test()
def an_input_for_each_path_needs_the_search_alone():
    report = explore(build("gcc -O1"), "nesting", 100, "--out", "saved", "--max-paths", 3000)
    assert report["verdict"] == "unknown" and report["paths"] == 3000
    assert not report["statistics"]["induction.states"] + report["statistics"]["guesses"]


@test(("induction",), ("prune",))
def an_endless_loop_is_not_proved_by(technique):
    report = explore(build("gcc -O1"), "stuck", 40, *only(technique), "--merge=off")
    assert report["verdict"] == "unknown", report
    assert "an endless loop: the state repeats for the input" in report["reason"], report


@test()
def deep_paths_hide_no_shallow_fault():
    report = explore(build("gcc -O0"), "fault_between_deep_paths", 200, *only(None), "--merge=off")
    assert report["verdict"] == "refuted", report


@test(*[(compiler,) for compiler in BUILDS])
def proves_with_an_invariant(compiler):
    report = explore(build(compiler, source="invariants.c"), "parity", 100000)
    assert report["verdict"] == "proved" and report["statistics"]["induction.proofs"] == 1, report


@test(("sum==folded", "is false"), ("data[i+size]==0", "causes out-of-bounds-read"))
def a_wrong_invariant_is_no_fault(invariant, complaint):
    library = build("gcc -O0", f"-DINVARIANT={invariant}", source="invariants.c")
    report = explore(library, "parity", 1000)
    assert report["verdict"] == "unknown" and not report["faults"], report
    assert f"the invariant is wrong: it {complaint} for the input" in report["reason"], report


@test()
def a_weak_invariant_is_named():
    library = build("gcc -O0", "-DINVARIANT=i<size", source="invariants.c")
    report = explore(library, "parity", 1000, *only("induction"), "--max-paths", 300)
    assert report["verdict"] == "unknown" and not report["faults"], report
    assert any("too weak to rule out abort" in line for line in report["warnings"]), report


if __name__ == "__main__":
    main()
