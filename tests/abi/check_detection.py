"""Changes a small library in each way, to show that the checks fail on a break and only then."""
from pathlib import Path

import binary_interface
import exports
import names
from driver import main, run, test

FILES = {
    "api.h": """
#define SX_LIMIT 16
#define SX_PAIR(a, b) a, b
typedef struct sx_context sx_context;
typedef enum { SX_NO = 0, SX_YES = 1 } sx_answer;
typedef struct { long id; } sx_expr;
typedef struct { unsigned line; } sx_frame;
typedef struct { const sx_frame *frame; int paths, gaps; } sx_report;
typedef void sx_body(int depth);

/* Both ask. */
sx_answer sx_query(sx_context *cx, sx_expr x, sx_body *body);
const sx_report *sx_get_report(int index);
""",
    "api.c": """
#include "api.h"
struct sx_context { int secret; };
int map_find(void) { return 1; }
sx_answer sx_query(sx_context *cx, sx_expr x, sx_body *body) { return cx->secret; }
const sx_report *sx_get_report(int index) { return 0; }
""",
    "api.map": "V1 { global: sx_query; sx_get_report; local: *; };",
    "link": "-Wl,-soname,libapi.so.1",
    "objcopy": "--wildcard --keep-global-symbol=sx_*",
    "command": """#!/bin/sh
case $1$2 in
--help) printf 'Usage: symexe run\\n       symexe merge\\n  --entry NAME\\n' ;;
run | merge | run--entry) ;;
*) echo 'symexe: unknown command or flag' ;;
esac
""",
    "__init__.py": """__all__ = ["Context"]
class Context:
    def replay(self, saved): ...
    def _hidden(self): ...
""",
    "listed": "option search\noption search=bfs\nfault leak\nstatistic forks",
}

NEW_FUNCTION = [("int map_find", "int sx_new(void) { return 2; }\nint map_find"),
                ("*; };", "*; }; V2 { global: sx_new; } V1;")]
GROWN_REPORT = ("paths, gaps;", "paths, gaps; long more;")

# What the checks must say, and the replacements in all the files that make the change.
BREAKS = {
    "a removed function": ("1 Removed", ("const sx_report *sx_get_report(int index)", "//")),
    "a function left out of the script": ("not exported", (" sx_get_report;", "")),
    "another symbol version": ("2 Removed", ("V1", "V2")),
    "another soname": ("SONAME", (".so.1", ".so.2")),
    "a wider parameter": ("sx_get_report", ("int index", "long index")),
    "an unsigned parameter": ("sx_get_report", ("int index", "unsigned index")),
    "a lost const": ("sx_get_report", ("const sx_report *", "sx_report *")),
    "one more parameter": ("sx_get_report", ("int index", "int index, int more")),
    "another result": ("sx_query", ("sx_answer sx_query", "long sx_query")),
    "another callback": ("sx_body", ("int depth", "long depth")),
    "a renumbered enumerator": ("'sx_answer::SX_YES' from value", ("SX_YES = 1", "SX_YES = 2")),
    "a renamed enumerator": ("SX_YES = 1 is gone", ("SX_YES", "SX_SURE")),
    "a renamed type": ("sx_body is gone", ("sx_body", "sx_routine")),
    "a renamed field": ("sx_report.gaps is gone", ("gaps", "holes")),
    "swapped fields": ("offset changed", ("paths, gaps", "gaps, paths")),
    "an inserted field": ("offset changed", ("int paths", "int first, paths")),
    "a larger struct that is passed by value": ("sx_expr", ("long id;", "long id, more;")),
    "a change below a struct that grew": ("sx_frame", GROWN_REPORT, ("unsigned line", "long line")),
    "a leak from the shared library": ("api.so: map_find", ("global:", "global: map_find;")),
    "a leak with the prefix": ("api.so: sx_new is exported", *NEW_FUNCTION),
    "a leak from the archive": ("api.a: map_find", ("symbol=sx_*", "symbol=*")),
    "a lost comment": ("sx_query has no comment", ("/* Both ask. */", "")),
    "a new function with no comment": ("sx_new has no comment", *NEW_FUNCTION,
                                       ("/* Both", "int sx_new(void);\n\n/* Both")),
    "another value of a macro": ("SX_LIMIT 16 is gone", ("LIMIT 16", "LIMIT 8")),
    "one more parameter of a macro": ("SX_PAIR/2 is gone", ("(a, b)", "(a, b, c)")),
    "a renamed option": ("option search is gone", ("search", "order")),
    "a renamed keyword": ("option search=bfs is gone", ("bfs", "wide")),
    "a renamed kind of fault": ("fault leak is gone", ("leak", "lost")),
    "a renamed statistic": ("statistic forks is gone", ("forks", "splits")),
    "a flag that only the help has": ("flag --entry is gone", (" | run--entry", "")),
    "a command that only the help has": ("command merge is gone", (" | merge", "")),
    "a lost Python name": ("python Context is gone", ('["Context"]', "[]")),
    "a renamed Python parameter": ("Context.replay(saved) is gone", ("saved", "kept")),
}
ADDITIONS = {
    "no change": [],
    "a new function": [*NEW_FUNCTION, ("/* Both", "/* New. */\nint sx_new(void);\n\n/* Both")],
    "a new enumerator": [("SX_YES = 1", "SX_YES = 1, SX_MAYBE = 2")],
    "a field at the end of a report": [GROWN_REPORT],
    "a change to a private struct": [("int secret;", "long first, secret;")],
    "a renamed private method": [("_hidden", "_covered")],
    "a new option": [("option search\n", "option search\noption seed\n")],
}


def build(folder, replacements):
    """Returns the shared library, the archive, the headers and the names."""
    files = dict(FILES)
    for old, new in replacements:
        assert any(old in text for text in files.values()), old
        files = {name: text.replace(old, new) for name, text in files.items()}
    folder.mkdir()
    for name, text in files.items():
        (folder / name).write_text(text)
    (folder / "command").chmod(0o755)
    code, shared, archive = (folder / f"api.{suffix}" for suffix in ("o", "so", "a"))
    run("gcc", "-g", "-fPIC", "-c", folder / "api.c", "-o", code)
    run("gcc", "-shared", code, files["link"], f"-Wl,--version-script={folder / 'api.map'}",
        "-o", shared)
    run("objcopy", *files["objcopy"].split(), code)
    run("ar", "rc", archive, code)
    headers = [folder / "api.h"]
    return shared, archive, headers, {*files["listed"].splitlines(), *names.of_headers(headers),
                                      *names.of_command(folder / "command"),
                                      *names.of_python(folder)}


def problems_after(replacements):
    abi, frozen = Path("../baseline.abi"), Path("../baseline.txt")
    if not frozen.exists():
        shared, _, headers, known = build(Path("old"), [])
        binary_interface.save(binary_interface.describe(shared, headers), abi)
        names.save(known, frozen)
    shared, archive, headers, known = build(Path("new"), replacements)
    return "\n".join([
        *binary_interface.breaks(abi, shared, headers), *names.breaks(frozen, known),
        *exports.undocumented(headers), *exports.missing(shared, headers),
        *(f"{library.name}: {problem}" for library in (shared, archive)
          for problem in exports.leaked(library, headers))])


@test(*[(change,) for change in ADDITIONS])
def passes(change):
    problems = problems_after(ADDITIONS[change])
    assert not problems, problems


@test(*[(change,) for change in BREAKS])
def fails_on(change):
    expected, *replacements = BREAKS[change]
    problems = problems_after(replacements)
    assert expected in problems, problems


main()
