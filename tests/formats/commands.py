"""The command opens the stored run of a fuzz target, and shards outlive a release."""
import json
import re
import shutil
from pathlib import Path

from driver import BUILD, SOURCE, Skip, compile_code, main, run, test, tool

SYMEXE = BUILD / "src/cli/symexe"
HERE = SOURCE / "tests/formats"
REFUTED, ERROR, UNKNOWN = 1, 2, 3


def stored_subject():
    """As far as a shard can tell, this is the binary that the stored run explored."""
    shutil.copy(HERE / "subject.c", ".")
    return compile_code("gcc -O0", "subject.c", "./subject.so", "-shared", "-fPIC",
                        "-Wl,--build-id=0x73796d6578652073616d706c65",
                        "-Wl,--section-start=.subject=0x400000")


def report_in(folder):
    return json.loads(Path(folder, "report.json").read_text())


def render(change=lambda report: None, **expected):
    if not (BUILD / "src/cli/symexe-report").exists():
        raise Skip("symexe report is not built")
    shutil.copytree(HERE / "1/target", "out", dirs_exist_ok=True)
    report = report_in("out")
    change(report)
    if report != report_in("out"):
        Path("out/report.json").write_text(json.dumps(report))
    run(SYMEXE, "report", "out", **expected)
    return [file.read_text() for file in sorted(Path("out").glob("report.[hs]*"))]


@test()
def the_stored_report_and_tracefile_are_shown_whole():
    page, sarif = render()
    words = " ".join(re.sub("<[^>]*>", " ", page).split())
    stored = report_in("out")
    [fault] = stored["faults"]
    for text in (fault["message"], fault["note"], "faults/0001.bin", "option_length", "0000 54 T",
                 *stored["gaps"], *stored["statistics"], "7 of 8 4 of 8"):
        assert text in words, (text, words)
    [result] = json.loads(sarif)["runs"][0]["results"]
    lines = [frame["location"]["physicalLocation"]["region"]["startLine"]
             for frame in result["stacks"][0]["frames"]]
    assert (result["ruleId"], result["level"], lines) == ("out-of-bounds-read", "error", [5, 13])


def add_unknown_members(value):
    children = value.values() if isinstance(value, dict) else value
    for child in children if isinstance(value, (dict, list)) else ():
        add_unknown_members(child)
    if isinstance(value, dict) and "open-paths" not in value:
        value["later"] = {"list": [-1, None]}


@test()
def unknown_members_are_ignored():
    assert render(add_unknown_members) == render()


@test()
def a_newer_report_is_refused_as_such():
    def change(report):
        report.update(format=2, faults="in another form")
    assert not render(change, status=ERROR, saying="has format 2, which needs a newer symexe")


@test()
def a_report_in_another_encoding_or_nested_too_deep_is_refused():
    render()
    text = Path("out/report.json").read_text()
    for contents, cause in ((text.encode("utf-16"), "not text in UTF-8"),
                            (text.replace("crashed", "cr\xe2shed").encode("latin-1"), "UTF-8"),
                            (b"[" * 100000 + b"]" * 100000, "nests deeper than 1000")):
        Path("out/report.json").write_bytes(contents)
        run(SYMEXE, "report", "out", status=ERROR, saying=cause)


def members_of(value, place=""):
    if isinstance(value, dict):
        return {found for name, member in value.items()
                for found in members_of(member, f"{place}.{name}")}
    if isinstance(value, list):
        return {(place, "list")}.union(*(members_of(item, place) for item in value))
    return {(place, "number" if type(value) in (int, float) else type(value).__name__)}


@test()
def a_new_report_has_every_stored_member():
    run(SYMEXE, "run", stored_subject(), "--size", "0..2", "--coverage", "on", "--max-faults", "1",
        "--out", "out", status=REFUTED)
    stored = report_in(HERE / "1/target")
    stored["statistics"] = {name: value for name, value in stored["statistics"].items()
                            if not name.startswith("solver.")}
    missing = members_of(stored) - members_of(report_in("out"))
    assert not missing, missing


@test()
def the_stored_run_resumes_in_place_and_its_fault_replays():
    shutil.copytree(HERE / "1/target", "out")
    run(SYMEXE, "replay", stored_subject(), "out/faults/0001.bin", status=REFUTED,
        saying="option_length at subject.c:5")
    run(SYMEXE, "run", "./subject.so", "--size", "0..2", "--resume", "out", status=REFUTED)
    report = report_in("out")
    assert (report["complete"], report["paths"]) == (True, 2), report
    assert report["faults"] == report_in(HERE / "1/target")["faults"], report
    assert len({file.read_bytes() for file in Path("out/corpus").iterdir()}) == 2


def copy_as_another_build(binary, copy):
    notes = run(tool("readelf"), "-n", binary)
    found = re.search(r"Build ID: (\w+)", notes)
    if not found:
        raise Skip("the linker gives no build ids")
    build_id = bytes.fromhex(found.group(1))
    Path(copy).write_bytes(Path(binary).read_bytes().replace(build_id, build_id[::-1]))
    Path(copy).chmod(0o755)


def loaded_by_command(name):
    return re.search(rf"({re.escape(name)}\S*) => (\S+)", run(tool("ldd"), SYMEXE)).groups()


def build_caller(limit):
    Path("limit.c").write_text(f"int limit(void) {{ return {limit}; }}\n")
    compile_code("gcc -O0", "limit.c", "liblimit.so", "-shared", "-fPIC")
    Path("caller.c").write_text("""
        int limit(void);
        unsigned char __VERIFIER_nondet_uchar(void);
        int check(void) { if (__VERIFIER_nondet_uchar() < limit()) return limit(); return 0; }
    """)
    return compile_code("gcc -O0", "caller.c", "./caller.so", "-shared", "-fPIC", "-L.",
                        "-Wl,--no-as-needed,-rpath,$ORIGIN", "-llimit")


@test()
def shards_outlive_an_upgrade_but_not_a_change_in_what_the_code_needs():
    code = [build_caller(10), "--entry", "check"]
    run(SYMEXE, "split", *code, "--shards", "2", "--out", "split")
    Path("later").mkdir()
    copy_as_another_build(SYMEXE, "later/symexe")
    for library in ("libsymexe.so", "libsymexe-harnesses.so", "libelf.so", "libm.so"):
        name, file = loaded_by_command(library)
        copy_as_another_build(file, f"later/{name}")
    for program, number in ((SYMEXE, 1), ("later/symexe", 2)):
        run(program, "run", *code, "--shard", f"split/shards/000{number}.shard",
            "--out", f"run{number}", status=UNKNOWN, LD_LIBRARY_PATH="later" * (number - 1))
    run(SYMEXE, "merge", "split", "run1", "run2", saying=("proved", "2 paths"))

    build_caller(11)
    run(SYMEXE, "run", *code, "--shard", "split/shards/0001.shard", "--out", "run1", status=ERROR,
        saying="other binaries")


@test()
def a_library_that_both_need_counts():
    name, file = loaded_by_command("libelf.so")
    code = [compile_code("gcc -O0", SOURCE / "tests/share/parser.c", "./parser.so", "-shared",
                         "-fPIC", "-Wl,--no-as-needed", file), "--size", "1"]
    run(SYMEXE, "split", *code, "--shards", "2", "--out", "split")
    Path("later").mkdir()
    copy_as_another_build(file, f"later/{name}")
    run(SYMEXE, "run", *code, "--shard", "split/shards/0001.shard", "--out", "run", status=ERROR,
        saying="other binaries", LD_LIBRARY_PATH="later")


def build_namesake(name, bad):
    Path("namesake.c").write_text(f"""
        unsigned char __VERIFIER_nondet_uchar(void);
        char small[8], large[64];
        void check(void) {{
            int x = __VERIFIER_nondet_uchar();
            if (x < 100) large[0] = 1;
            small[x == {bad} ? 8 : 0] = 1;
        }}
    """)
    return [compile_code("gcc -O0", "namesake.c", f"./{name}.built", "-shared", "-fPIC",
                         f"-Wl,-soname,{name}"), "--entry", "check"]


@test(("libc.so",), ("libm.so",), ("librt.so",), ("libutil.so.1",), ("libelf.so.1",))
def a_system_librarys_namesake_is_code_under_test(name):
    run(SYMEXE, "split", *build_namesake(name, 300), "--shards", "2", "--out", "split")
    code = build_namesake(name, 7)
    run(SYMEXE, "run", *code, status=REFUTED, saying="out-of-bounds-write")
    run(SYMEXE, "run", *code, "--shard", "split/shards/0001.shard", "--out", "run", status=ERROR,
        saying="other binaries")


main()
