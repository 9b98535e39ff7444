#!/usr/bin/env python3
"""Makes docs/api.md from the comments of the public headers, so that the two cannot differ.

With --write it replaces the page. Otherwise it checks the page, and speaks TAP.
"""
import difflib
import re
import sys
import textwrap
from pathlib import Path

from tap import report

SOURCE = Path(__file__).resolve().parents[2]
PAGE = SOURCE / "docs/api.md"
HEADERS = SOURCE / "include/symexe"
READING_ORDER = ["context", "report", "input", "property", "contract", "cmocka", "test",
                 "equivalence", "fuzz", "expr", "floating", "path", "explore", "memory", "check",
                 "native"]
INTRODUCTION = """\
# API reference

<!-- Made from the headers by tests/docs/reference.py --write. Edit those. -->

`<symexe/symexe.h>` includes every header below but `cmocka.h`, and pkg-config knows the library as
`symexe`. A name that ends in `_` is private. See also the [options](options.md).
"""

BOILERPLATE = re.compile(r'^#ifdef __cplusplus\n(extern "C" \{|\})\n#endif\n|^#ifndef (\w+)\n'
                         r"#define \2\n|^#include .*\n|^#endif\n\Z|^/\* Everything below is private"
                         r"[\s\S]*", re.MULTILINE)
COMMENT = re.compile(r"/\*(.*?)\*/", re.DOTALL)
DECLARED = re.compile(r"^#define (\w+)|^typedef [^;{(]*\(\*(\w+)\)|^[\w ]+[ *](sx_\w+)[(;]|"
                      r"^(?:typedef .*)?\} (\w+);", re.MULTILINE)
CODE_WORD = re.compile(r'(`[^`]*`|"[^"]*"|docs/[\w-]+\.md|\b(?:sx|SX|SYMEXE)_[\w*]+(?:\(\))?)')


def as_markdown(comment):
    def marked(word):
        if word.startswith("docs/"):
            return f"[{word[5:]}]({word[5:]})"
        return word if word[0] == "`" else f"`{word}`"
    paragraphs = []
    for paragraph in re.split(r"\n \*\n \*", comment):
        pieces = CODE_WORD.split(re.sub(r"\s*\n \*\s*", " ", paragraph).strip())
        text = "".join(marked(piece) if index % 2 else re.sub(r"[*<\[]", r"\\\g<0>", piece)
                       for index, piece in enumerate(pieces))
        paragraphs.append(textwrap.fill(text, 100, break_long_words=False, break_on_hyphens=False))
    return "\n\n".join(paragraphs)


def entries(body):
    """Each run of declarations, as its names, its code and the comment above it."""
    for group in re.split(r"\n\n+(?=\S)", body.strip()):
        comment = COMMENT.match(group)
        code = group[comment.end():].strip() if comment else group
        # What a macro with parameters expands to is private.
        code = re.sub(r"^(#define \w+\(.*?\))(?:.*\\\n)*.*", r"\1", code, flags=re.MULTILINE)
        names = ["".join(parts) for parts in DECLARED.findall(code)]
        yield names, code, comment[1] if comment else ""


def read_headers():
    """Each header, as its name, its opening comment and its entries."""
    others = sorted({header.stem for header in HEADERS.glob("*.h")} - {"symexe", *READING_ORDER})
    for name in READING_ORDER + others:
        text = (HEADERS / f"{name}.h").read_text()
        opening = COMMENT.match(text)
        yield f"{name}.h", opening[1], list(entries(BOILERPLATE.sub("", text[opening.end():])))


def title(names, comment):
    """A comment that stands alone opens a part of its header, and names it in its first words."""
    if not names:
        return re.match(r"[^,.:]*", comment)[0].strip()
    return ", ".join(names) if len(names) < 4 else f"{names[0]} to {names[-1]}"


def page():
    contents, sections = ["| Header | Holds |", "|---|---|"], []
    for header, opening, found in read_headers():
        summary = as_markdown(opening).replace("\n", " ").split(". ")[0].rstrip(".")
        contents.append(f"| [`{header}`](#{header.replace('.', '')}) | {summary} |")
        sections += [f"## {header}", as_markdown(opening)]
        for names, code, comment in found:
            sections += [f"### {title(names, comment)}", f"```c\n{code}\n```" if code else "",
                         as_markdown(comment)]
    return "\n\n".join([INTRODUCTION.rstrip(), "\n".join(contents), *filter(None, sections)]) + "\n"


def undocumented():
    return [f"{header}: {name}" for header, _, found in read_headers()
            for names, _, comment in found if not comment for name in names]


def left_out():
    """By a cruder reading of the headers than the page's own."""
    shown = set(re.findall(r"\w+", "".join(re.findall(r"```c\n(.*?)```", page(), re.DOTALL))))
    code = "".join(COMMENT.sub("", header.read_text()) for header in HEADERS.glob("*.h"))
    return sorted(set(re.findall(r"\b(?:sx|SX)_\w*[^\W_]\b", code)) - shown)


def differences():
    lines = difflib.unified_diff(PAGE.read_text().splitlines(), page().splitlines(), lineterm="")
    return list(lines)


def main():
    if sys.argv[1:] == ["--write"]:
        PAGE.write_text(page())
        return False
    return report({"every public name has a comment": undocumented(),
                   "every public name is in the reference": left_out(),
                   "docs/api.md is what tests/docs/reference.py --write gives": differences()})


if __name__ == "__main__":
    sys.exit(main())
