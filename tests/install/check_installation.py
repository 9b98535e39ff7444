"""Installs this build into a scratch folder, and uses its headers and libraries from there."""
import functools
import os
import re
from pathlib import Path

import exports
from driver import BUILD, SANITIZE, SOURCE, main, run, test
from installation import CC, CXX, STRICT, Installation
from product import HEADERS


@functools.cache
def installed():
    root = Path.cwd()
    run("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", root)
    libdir = Path(f"{root}{os.environ['LIBDIR']}")
    description = libdir / "pkgconfig" / "symexe.pc"
    description.write_text(re.sub(r"^(\w+)=/", rf"\1={root}/", description.read_text(),
                                  flags=re.MULTILINE))
    return Installation(libdir)


def source_with(headers, more=""):
    source = Path("source")
    source.write_text("".join(f"#include <symexe/{header}>\n" for header in headers) + more)
    return source


@test(*[(header.name,) for header in HEADERS])
def c_and_cpp_need_nothing_before(header):
    flags = [*STRICT, *installed().pkg_config("--cflags"), "-fsyntax-only"]
    source = source_with([header, header])
    for standard in ("c99", "c11"):
        run(*CC, f"-std={standard}", "-xc", *flags, source)
    for standard in ("c++11", "c++17"):
        run(*CXX, f"-std={standard}", "-xc++", *flags, source)


@test()
def the_cpp_binding_works_as_cpp20_across_hidden_libraries():
    flags = [*STRICT, *SANITIZE, "-std=c++20", "-xc++", "-fvisibility=hidden"]
    libraries = installed().pkg_config("--cflags", "--libs")
    source = SOURCE / "tests/cpp/two_libraries.cpp"
    run(*CXX, *flags, "-shared", "-fPIC", "-DHELPER", source, "-o", "libhelper.so", *libraries)
    run(*CXX, *flags, source, "-o", "host", "-L.", "-lhelper", *libraries)
    run("./host", saying=["refuted: 1 fault; 1 path", "x = 7 "],
        LD_LIBRARY_PATH=f".{os.pathsep}{installed().libdir}")


@test()
def every_function_has_c_linkage():
    uses = "".join(f"auto use_{name} = &{name};\n" for name in exports.documentation(HEADERS))
    run(*CXX, *installed().pkg_config("--cflags"), "-xc++", "-c", source_with(["symexe.h"], uses),
        "-o", "linkage.o")
    needed = run("nm", "--undefined-only", "linkage.o", saying=" sx_context_new\n")
    assert not re.search(r"\b_Z\w*sx_", needed), needed


@test(("shared",), ("static",))
def a_host_links_by_pkg_config(kind):
    hidden = os.environ["HIDES_STATIC_SYMBOLS"] == "true"
    installed().check_linking(kind, *([] if hidden else ["-Dmap_find=own_map_find"]))


main()
