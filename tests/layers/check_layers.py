"""Keeps the folders of src/ in order, and the processor inside its own folder. Speaks TAP."""

import re
import sys
import tempfile
from pathlib import Path

TARGET = "native/x86_64"

# It makes code for the host, not for the target, and any other host does without it.
HOST_CODE_GENERATOR = "solver/exhaust/vector_"

# The lowest first. A folder may include only those of earlier rows, so there can be no cycle.
LAYERS = [
    ["support"],
    ["expr", "report"],
    ["memory", "solver/base"],
    ["solver/known"],
    ["solver/problem"],
    ["solver/stages", "solver/linear",
     "solver/sat", "solver/smt", "solver/shared", "solver/guess", "solver/gf2",
     "solver/words", "solver/exhaust", "solver/floats"],
    ["solver"],
    ["path"],
    ["native", "explore", "native/libc/replacements"],
    [TARGET, "explore/share"],
    [f"{TARGET}/instructions", "native/image", "api"],
    ["native/executor", f"{TARGET}/translator"],
    ["native/bounds", "native/loops"],
    ["native/machine"],
    ["native/world"],
    ["native/libc"],
    ["harness/flip"],
    ["harness"],
    ["harness/frameworks"],
    ["harness/cmocka", "harness/contracts", "harness/equivalence", "cli"],
    ["cli/page"],
]
RANKS = {folder: rank for rank, row in enumerate(LAYERS) for folder in row}

INCLUDE = re.compile(r'^\s*#\s*include\s+(?:"([^"]+)"|(TARGET_\w+))', re.MULTILINE)
COMMENT_OR_TEXT = re.compile(r'/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"', re.DOTALL)
PROCESSOR = re.compile(
    r"\w*zydis\w*|\w*x86_64\w*|\w*x87\w*|\b(?:__asm__|asm)\b|\bmxcsr\b|\b[xyz]mm\w*"
    r"|(?<![a-z0-9])(?:r[abcd]x|r[sb]p|r[sd]i|rip|r[89]|r1[0-5])(?![a-z0-9])", re.IGNORECASE)


def include_problems(src, name, text):
    folder = name.parent.as_posix()
    for header, of_target in INCLUDE.findall(text):
        if not of_target and not (src / header).exists():
            header = (src / folder / header).resolve()
            if not header.exists():
                continue  # one of the bindings'
            header = header.relative_to(src.resolve())
        other = TARGET if of_target else Path(header).parent.as_posix()
        if not of_target and other.startswith(TARGET) and not folder.startswith(TARGET):
            yield f"{name} names the target's header {header}"
        if other != folder and RANKS.get(other, len(LAYERS)) >= RANKS[folder]:
            yield f"{name} includes {header or of_target}, which is not below {folder}"


def problems(src):
    for file in sorted(f for f in src.rglob("*") if f.suffix in (".c", ".h", ".cpp")):
        name, text = file.relative_to(src), file.read_text()
        if name.parent.as_posix() not in RANKS:
            yield f"the folder of {name} is in no layer"
            continue
        yield from include_problems(src, name, text)
        if not name.as_posix().startswith((TARGET, HOST_CODE_GENERATOR)):
            for word in sorted(set(PROCESSOR.findall(COMMENT_OR_TEXT.sub("", text)))):
                yield f"{name} names {word}, outside {TARGET}"


def notices(name, text):
    with tempfile.TemporaryDirectory() as scratch:
        src = Path(scratch)
        for path, contents in {"path/path.h": "", "report/json.h": "", f"{TARGET}/cpu.h": "",
                               name: text}.items():
            (src / path).parent.mkdir(parents=True, exist_ok=True)
            (src / path).write_text(contents)
        return any(problems(src))


BREACHES = {
    "an include that points upward": ("memory/a.c", '#include "path/path.h"'),
    "the same by a relative name": ("memory/a.c", '#include "../path/path.h"'),
    "an include within one row": ("expr/a.c", '#include "report/json.h"'),
    "the target's header below it": ("native/a.h", "#include TARGET_HEADER"),
    "a target's header by name": ("native/machine/a.c", f'#include "{TARGET}/cpu.h"'),
    "a folder in no layer": ("native/new/a.c", ""),
    "Zydis": ("native/machine/a.c", "#include <Zydis/Mnemonic.h>"),
    "a register": ("harness/a.c", "value v = registers[RAX];"),
    "a register within a name": ("native/image/a.c", "int FRAME_REGISTER_RBP;"),
}


def main():
    found = list(problems(Path(sys.argv[1])))
    results = {"src keeps to its layers": not found,
               "a comment may name a register": not notices("path/a.c", "/* mov %rax, %rdi */")}
    results.update({f"it notices {what}": notices(*file) for what, file in BREACHES.items()})
    print(f"1..{len(results)}")
    for number, (title, passed) in enumerate(results.items(), 1):
        print(f"{'ok' if passed else 'not ok'} {number} - {title}")
    for problem in found:
        print("#", problem)
    return 0 if all(results.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
