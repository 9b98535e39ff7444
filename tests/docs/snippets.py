"""Follows one page of the manual from top to bottom, as a reader would. Speaks TAP.

Every fenced block runs, in one scratch folder that starts as a copy of pages/PAGE/:

    c, cpp, python  a whole program, which must succeed
    console         each "$ " command must print the lines under it; "..." matches anything
    sh              each command must succeed
    text            must appear in the output of what ran last
    ini, json       must load as options, or parse

A comment on the line above a block changes that:

    <!-- file: NAME -->       saves the block for a later command
    <!-- in: FRAME -->        runs it in place of the comment SNIPPET in the file FRAME; paragraphs
                              that start with "static" or "#" replace DECLARATIONS, if that is there
    <!-- status: 1 3 -->      the exit statuses to expect
    <!-- not run: REASON -->

Two more stand alone:

    <!-- run: COMMAND -->     a command that readers need not see; it may use $SOURCE and $BUILD
    <!-- needs: WORD... -->   skips the rest of the page if Installation.has() says no
"""
import argparse
import json
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from installation import Installation
from markdown import PageError, steps

HERE = Path(__file__).resolve().parent
WARNINGS = "-g -Wall -Wextra -Werror -Wno-unused-parameter"
SUFFIXES = {"c": ".c", "cpp": ".cpp", "python": ".py"}
READ_BY_NAME = {"CMakeLists.txt", "meson.build", "conftest.py"}


def shows(shown, output, whole):
    pattern = ""
    for line in shown.splitlines():
        if line.strip() == "...":
            pattern += r"(?:.*\n)*?"
        else:
            pattern += ".*".join(re.escape(part) for part in line.rstrip().split("...")) + "\n"
    output = "".join(line.rstrip() + "\n" for line in output.splitlines())
    return re.fullmatch(pattern, output) if whole else re.search(pattern, output)


class Reader:
    """One shell session: the working folder and exported variables carry over."""

    def __init__(self, options, scratch, page):
        self.compilers = {".c": f"{options.cc} -std=gnu11", ".cpp": f"{options.cxx} -std=c++17"}
        self.installation = Installation(HERE.parent.parent, options.build.resolve(),
                                         scratch / "root", options.features)
        self.folder, self.state = scratch / "work", scratch / "state"
        self.folder.mkdir()
        if (files := HERE / "pages" / options.page.stem).is_dir():
            shutil.copytree(files, self.folder, dirs_exist_ok=True)
        self.state.touch()
        self.page, self.output = page, ""

    def shell(self, script, statuses="0"):
        """No command may give a status beyond 0 and `statuses`, and the last must give those."""
        state = shlex.quote(str(self.state))
        prelude = (f". {state}\n"
                   f"trap '{{ export -p; printf \"cd %q\" \"$PWD\"; }} >{state}' EXIT\n")
        if statuses:
            prelude += f"trap 'case $? in {'|'.join(statuses.split())}) ;; *) exit;; esac' ERR\n"
        done = subprocess.run(["bash", "-c", prelude + script], cwd=self.folder, timeout=300,
                              env=self.installation.environment, stdin=subprocess.DEVNULL,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self.output = done.stdout.decode(errors="replace")
        if statuses and str(done.returncode) not in statuses.split():
            raise PageError(f"{script}\nexit status {done.returncode}\n{self.output}")

    def run_program(self, name, text, statuses, arguments=""):
        file = self.folder / name
        file.write_text(text)
        if file.suffix == ".py":
            self.shell(f"python3 {file}", statuses)
            return
        self.shell(f"cd {self.folder} && {self.compilers[file.suffix]} {WARNINGS} {name} "
                   f"-o {file.stem} $(pkg-config --cflags --libs symexe cmocka) -pthread")
        self.shell(f"./{file.stem} {arguments}", statuses)

    def run_fragment(self, step, statuses):
        name = step.marks["in"]
        frame = (self.folder / name).read_text()
        parts = {"DECLARATIONS": [], "SNIPPET": []}
        for paragraph in re.split(r"\n\n(?=\S)", step.text):
            outside = "DECLARATIONS" in frame and paragraph.startswith(("static", "#"))
            parts["DECLARATIONS" if outside else "SNIPPET"].append(paragraph)
        if "SNIPPET" not in frame:
            raise PageError(f"{name} has no place for the snippet")

        def paste(place):
            lines = "\n\n".join(parts[place[2]]).splitlines()
            return "\n".join(place[1] + line for line in lines)
        program = re.sub(r"^( *)(?://|#) (DECLARATIONS|SNIPPET)$", paste, frame, flags=re.MULTILINE)
        self.run_program(f"framed_{name}", program, statuses)

    def run_session(self, text):
        if not text.startswith("$ "):
            raise PageError("a console block starts with a command")
        for exchange in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
            command, shown = re.split(r"(?<!\\)\n", exchange, maxsplit=1)
            self.shell(command, None if shown else "0")
            if not shows(shown, self.output, whole=True):
                raise PageError(f"$ {command}\nprints:\n{self.output}\nand not:\n{shown}")

    def save(self, step):
        file = self.folder / step.marks["file"]
        later = "".join(other.text for other in self.page if other.line > step.line)
        if file.name not in later and file.name not in READ_BY_NAME:
            raise PageError(f"nothing uses {file.name}")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(step.text)

    def follow(self, step):
        statuses = step.marks.get("status", "0")
        if "file" in step.marks:
            self.save(step)
        elif "in" in step.marks:
            self.run_fragment(step, statuses)
        elif step.kind in SUFFIXES:
            self.run_program("snippet" + SUFFIXES[step.kind], step.text, statuses)
        elif step.kind in ("sh", "run"):
            self.shell(step.text, statuses)
        elif step.kind == "console":
            self.run_session(step.text)
        elif step.kind == "text":
            if not shows(step.text, self.output, whole=False):
                raise PageError(f"the last output was:\n{self.output}\nand lacks:\n{step.text}")
        elif step.kind == "json":
            json.loads(step.text)
        elif step.kind == "ini":
            (self.folder / "snippet.options").write_text(step.text)
            self.run_program("load_options.c", (HERE / "load_options.c").read_text(), "0",
                             "snippet.options")
        else:
            raise PageError("this block is neither run nor marked with <!-- not run: REASON -->")


def main():
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("page", type=Path)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--cc", default="cc")
    parser.add_argument("--cxx", default="c++")
    parser.add_argument("--features", nargs="*", default=[])
    options = parser.parse_args()
    try:
        page = steps(options.page.read_text())
    except PageError as problem:
        print(f"1..1\nnot ok 1 - {options.page.name}: {problem}")
        return True
    print(f"1..{sum(step.kind != 'needs' for step in page)}")
    number, failed, missing = 0, False, []
    with tempfile.TemporaryDirectory() as scratch:
        reader = Reader(options, Path(scratch), page) if page else None
        for step in page:
            if step.kind == "needs":
                missing += [need for need in step.text.split() if not reader.installation.has(need)]
                continue
            number += 1
            title = f"{number} - {options.page.name}:{step.line}"
            if reason := step.marks.get("not run", missing and f"needs {' and '.join(missing)}"):
                print(f"ok {title} # SKIP {reason}")
                continue
            try:
                reader.follow(step)
                print(f"ok {title}")
            except (PageError, OSError, ValueError, subprocess.TimeoutExpired) as problem:
                print(f"not ok {title}")
                print(f"{options.page}:{step.line}: {problem}", file=sys.stderr)
                failed = True
    return failed


if __name__ == "__main__":
    sys.exit(main())
