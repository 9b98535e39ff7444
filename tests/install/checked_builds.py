"""Each way of getting the flags gives a build in which a member's overrun is found."""
import functools
import os
import re
from pathlib import Path

from driver import BUILD, main, run, test, tool

SYMEXE = BUILD / "src/cli/symexe"
SUBJECT = """
#include <stddef.h>
#include <stdint.h>
struct { char name[4]; int flag; } user;
#ifdef __cplusplus
extern "C"
#endif
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char copy[4] = "";
    user.name[data[0] % LIMIT] = copy[data[0] % 4];
    return (int)size;
}
int main(void) { return LLVMFuzzerTestOneInput((const uint8_t *)"\\1", 1) - 1; }
"""
COMPILERS = [("gcc",), ("clang",)]


@functools.cache
def libdir():
    """That of a scratch installation."""
    root = Path.cwd().resolve() / "installed"
    run("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", root)
    folder = Path(f"{root}{os.environ['LIBDIR']}")
    for description in (folder / "pkgconfig").glob("*.pc"):
        description.write_text(re.sub(r"^(\w+)=/", rf"\1={root}/", description.read_text(),
                                      flags=re.MULTILINE))
    return folder


def environment():
    return {"PKG_CONFIG_PATH": str(libdir() / "pkgconfig"), "LD_LIBRARY_PATH": str(libdir())}


def subject(name="subject.c", limit=5):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(SUBJECT.replace("LIMIT", str(limit)))
    return name


def assert_refuted(library, **variables):
    run(SYMEXE, "run", Path(library).resolve(), "--size", "1", status=1,
        saying=["out-of-bounds-write: the index 4 is outside"], **variables)


@test(*COMPILERS, ("g++",), ("clang++",))
def the_command_gives_flags_for_one_step(compiler):
    flags = ["-O1", "-Wall", "-Werror", *run(SYMEXE, "flags", tool(compiler)).split()]
    name = "subject.cpp" if compiler.endswith("++") else "subject.c"
    run(tool(compiler), *flags, "-shared", "-fPIC", subject(name), "-o", "faulty.so")
    assert_refuted("faulty.so")
    run(tool(compiler), *flags, "-shared", "-fPIC", subject(name, 4), "-o", "mended.so")
    output = run(SYMEXE, "run", "./mended.so", "--size", "1", "--strict=on")
    assert "assum" not in output, output
    run(tool(compiler), *flags, name, "-o", "program")
    assert run("./program") == ""


@test(*COMPILERS)
def the_command_gives_each_half(compiler):
    compiling = run(SYMEXE, "flags", "--compile", "env", tool(compiler)).split()
    assert not [flag for flag in compiling if flag.startswith("-Wl")], compiling
    run(tool(compiler), "-Werror", *compiling, "-fPIC", "-c", subject(), "-o", "subject.o")
    linking = run(SYMEXE, "flags", "--link", tool(compiler)).split()
    run(tool(compiler), *linking, "-shared", "subject.o", "-o", "faulty.so")
    assert_refuted("faulty.so")


@test(("-s",), ("-fno-sanitize=bounds-strict",))
def a_build_that_has_lost_a_check_is_no_silent_proof(flag):
    run(tool("gcc"), *run(SYMEXE, "flags", tool("gcc")).split(), flag, "-shared", "-fPIC",
        subject(limit=4), "-o", "lesser.so")
    run(SYMEXE, "run", "./lesser.so", "--size", "1", "--strict=on", status=3,
        saying=["lesser.so", "may be missed"])


@test(("", "flags takes a compiler"), ("--other gcc", "flags takes a compiler"),
      ("no-such-compiler", "cannot run the compiler"), ("true", "neither gcc nor clang"))
def a_wrong_compiler_is_an_error(words, message):
    run(SYMEXE, "flags", *words.split(), status=2, saying=[message])


@test(*COMPILERS)
def pkg_config_gives_them(compiler):
    flags = run("pkg-config", "--cflags", "--libs", f"symexe-checked-{compiler}", **environment())
    run(tool(compiler), "-shared", "-fPIC", subject(), *flags.split(), "-o", "faulty.so")
    assert_refuted("faulty.so", **environment())


@test(*COMPILERS)
def meson_gives_them(compiler):
    project = Path(subject(f"meson-{compiler}/subject.c")).parent
    (project / "meson.build").write_text(
        "project('subject', 'c')\n"
        "checked = dependency('symexe-checked-' + meson.get_compiler('c').get_id())\n"
        "shared_module('subject', 'subject.c', dependencies: checked)\n")
    run("meson", "setup", project / "build", project, CC=tool(compiler), **environment())
    run("ninja", "-C", project / "build")
    assert_refuted(project / "build/libsubject.so", **environment())


@test(*COMPILERS)
def cmake_gives_them(compiler):
    project = Path(subject(f"cmake-{compiler}/subject.c")).parent
    (project / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.15)\nproject(subject C)\n"
        "find_package(symexe REQUIRED COMPONENTS checked)\nadd_library(subject MODULE subject.c)\n"
        "target_link_libraries(subject symexe::checked)\n")
    run(tool("cmake"), "-S", project, "-B", project / "build",
        f"-Dsymexe_DIR={libdir() / 'cmake/symexe'}", CC=tool(compiler))
    run(tool("cmake"), "--build", project / "build")
    assert_refuted(project / "build/libsubject.so")


main()
