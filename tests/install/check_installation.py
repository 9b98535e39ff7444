"""Installs the library into a scratch folder and uses it as a host would. Speaks TAP."""
import argparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

HOST = Path(__file__).with_name("host.c")
STRICT = ["-Wall", "-Wextra", "-Werror", "-pedantic"]


class Failure(Exception):
    """A check did not hold."""


def expect(condition, problem):
    if not condition:
        raise Failure(problem)


def run(*command, stdin="", **environment):
    words = [str(word) for word in command]
    inherited = {name: value for name, value in os.environ.items()
                 if name not in ("SYMEXE_OPTIONS", "LD_LIBRARY_PATH")}
    done = subprocess.run(words, input=stdin, env={**inherited, **environment},
                          capture_output=True, text=True, check=False)
    expect(done.returncode == 0, f"{shlex.join(words)}\n{done.stdout}{done.stderr}")
    return done.stdout


def defined_symbols(*arguments):
    """The global symbols, without the names of symbol versions."""
    rows = [line.split() for line in run("nm", "--defined-only", *arguments).splitlines()]
    return {row[2].split("@")[0] for row in rows if len(row) == 3 and row[1] != "A"}


class Installation:
    def __init__(self, options, scratch):
        self.scratch = scratch
        self.cc, self.cxx = options.cc.split(), options.cxx.split()
        self.sanitize = [] if options.sanitize == "none" else [f"-fsanitize={options.sanitize}"]
        self.libdir = Path(f"{scratch}{options.libdir}")
        self.headers = sorted(Path(f"{scratch}{options.includedir}", "symexe").glob("*.h"))
        description = self.libdir / "pkgconfig" / "symexe.pc"
        moved = re.sub(r"^(\w+)=/", rf"\1={scratch}/", description.read_text(), flags=re.MULTILINE)
        description.write_text(moved)

    def flags(self, *arguments):
        search = [str(self.libdir / "pkgconfig"), os.environ.get("PKG_CONFIG_PATH", "")]
        return shlex.split(run("pkg-config", *arguments, "symexe",
                               PKG_CONFIG_PATH=os.pathsep.join(search)))

    def exported(self, library):
        scope = "--dynamic" if library.endswith(".so") else "--extern-only"
        return defined_symbols(scope, self.libdir / library)

    def declared(self):
        source = "".join(f"#include <symexe/{header.name}>\n" for header in self.headers)
        text = run(*self.cc, "-E", "-P", *self.flags("--cflags"), "-xc", "-", stdin=source)
        bodies = 1
        while bodies:
            text, bodies = re.subn(r"\{[^{}]*\}", ";", text)
        return {name for statement in text.split(";")
                if not re.search(r"\b(typedef|static)\b", statement)
                for name in re.findall(r"\b(sx_\w+)\s*\(", statement)}

    def check_exports(self, library):
        exported, declared = self.exported(library), self.declared()
        expect("sx_context_new" in declared, "no declarations were found")
        expect(declared <= exported, f"not exported: {sorted(declared - exported)}")

    def check_hiding(self, library):
        extra = self.exported(library) - self.declared()
        expect(not extra, f"exported, but in no header: {sorted(extra)}")

    def check_header(self, header):
        source = f"#include <symexe/{header.name}>\n" * 2
        for compiler in ([*self.cc, "-std=c11", "-xc"], [*self.cxx, "-std=c++11", "-xc++"]):
            run(*compiler, *STRICT, *self.flags("--cflags"), "-fsyntax-only", "-", stdin=source)

    def check_host(self, static, *arguments):
        program = self.scratch / "host"
        flags = self.flags("--cflags", "--libs", *(["--static"] if static else []))
        if static:
            flags = ["-l:libsymexe.a" if flag == "-lsymexe" else flag for flag in flags]
        run(*self.cc, *STRICT, *self.sanitize, *arguments, HOST, "-o", program, *flags)
        needs_shared = "[libsymexe.so.1]" in run("readelf", "--dynamic", program)
        expect(needs_shared != static, "the host was linked with the other library")
        report = run(program, LD_LIBRARY_PATH=str(self.libdir))
        expect(report.startswith("refuted") and "x = 54321 (0xd431)" in report, report)

    def check_cxx_linkage(self):
        source = "".join(f"#include <symexe/{header.name}>\n" for header in self.headers)
        source += "".join(f"auto use_{name} = &{name};\n" for name in sorted(self.declared()))
        compiled = self.scratch / "linkage.o"
        run(*self.cxx, *self.flags("--cflags"), "-xc++", "-c", "-", "-o", compiled, stdin=source)
        mangled = re.findall(r"\b_Z\w*sx_\w+", run("nm", "--undefined-only", compiled))
        expect(not mangled, f'not extern "C": {mangled}')


def checks(installation, hides_static_symbols):
    for library in ("libsymexe.so", "libsymexe.a"):
        yield f"{library} has every declared function", installation.check_exports, [library]
        if hides_static_symbols or library.endswith(".so"):
            yield f"{library} exports nothing else", installation.check_hiding, [library]
    for header in installation.headers:
        yield f"{header.name} compiles alone as C and C++", installation.check_header, [header]
    yield "every function has C linkage in C++", installation.check_cxx_linkage, []
    yield "a host runs with the shared library", installation.check_host, [False]
    avoid_clash = [] if hides_static_symbols else ["-Dmap_find=own_map_find"]
    yield "a host runs with the static library", installation.check_host, [True, *avoid_clash]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("build", "libdir", "includedir", "cc", "cxx", "sanitize"):
        parser.add_argument(f"--{name}", required=True)
    parser.add_argument("--hides-static-symbols", action="store_true")
    options = parser.parse_args()
    status = 0
    with tempfile.TemporaryDirectory() as scratch:
        run("meson", "install", "-C", options.build, "--no-rebuild", "--destdir", scratch)
        planned = list(checks(Installation(options, Path(scratch)), options.hides_static_symbols))
        print(f"1..{len(planned)}")
        for number, (title, check, arguments) in enumerate(planned, 1):
            try:
                check(*arguments)
                print(f"ok {number} - {title}")
            except Failure as failure:
                print(f"not ok {number} - {title}")
                print(failure, file=sys.stderr)
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
