"""What the tests that use the product from outside share: compiling, running, and speaking TAP."""
import argparse
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

parser = argparse.ArgumentParser()
for option in ("source", "build", "cc", "cxx", "sanitize"):
    parser.add_argument(f"--{option}", required=True)
parser.add_argument("--only", default="", help="run the tests whose titles contain this")
options = parser.parse_args()
SOURCE, BUILD = Path(options.source).resolve(), Path(options.build).resolve()
SANITIZE = [] if options.sanitize == "none" else [f"-fsanitize={options.sanitize}"]

for variable in [name for name in os.environ if name.startswith(("SYMEXE_", "CMOCKA_"))]:
    del os.environ[variable]

planned = []


class Skip(Exception):
    """This machine lacks something that the test needs."""


def test(*variants):
    """Registers a function, once for each tuple of arguments."""
    def register(function):
        for arguments in variants or [()]:
            title = " ".join([function.__name__.replace("_", " "), *arguments]).strip()
            planned.append((title, function, arguments))
        return function
    return register


def tool(name):
    found = shutil.which(name) or shutil.which(f"{name}-14")
    if not found:
        raise Skip(f"{name} is not installed")
    return found


def run(*command, status=0, saying=(), seconds=120, **environment):
    """Returns standard output and standard error together. A status of None accepts any."""
    words = [str(word) for word in command]
    done = subprocess.run(words, env={**os.environ, **environment}, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=seconds,
                          check=False)
    output = done.stdout.decode(errors="replace")
    story = f"{shlex.join(words)}\nexit status {done.returncode}\n{output}"
    assert status in (None, done.returncode), story
    for text in [saying] if isinstance(saying, str) else saying:
        assert text in output, f"{text!r} is missing from:\n{story}"
    return output


def line_of(source, marker):
    """The place of the line that has this comment, as a report gives it."""
    lines = source.read_text().splitlines()
    [number] = [i for i, line in enumerate(lines, 1) if f"/* {marker} */" in line]
    return f"{source.name}:{number}\n"


def compile_code(compiler, source, output, *flags):
    """The engine executes this code, so the project's sanitizers are left out."""
    name, *chosen = compiler.split()
    run(tool(name), "-g", "-Wall", "-Wextra", "-Werror", *chosen, *flags, f"-I{SOURCE / 'include'}",
        f"-I{SOURCE / 'bindings/harnesses'}", source, "-o", output)
    return output


def main():
    chosen = [entry for entry in planned if options.only in entry[0]]
    print(f"1..{len(chosen)}")
    failed = False
    with tempfile.TemporaryDirectory() as scratch:
        for number, (title, function, arguments) in enumerate(chosen, 1):
            folder = Path(scratch, str(number))
            folder.mkdir()
            os.chdir(folder)
            try:
                function(*arguments)
                print(f"ok {number} - {title}", flush=True)
            except Skip as reason:
                print(f"ok {number} - {title} # SKIP {reason}", flush=True)
            except (AssertionError, OSError, subprocess.TimeoutExpired):
                print(f"not ok {number} - {title}", flush=True)
                traceback.print_exc()
                failed = True
    sys.exit(failed)
