"""The package's own copy of the C declarations agrees with the headers and the library."""
import os
import re
import tomllib
from pathlib import Path

import pytest
from support import SOURCE, build_library, compile_c, python

import symexe
from symexe._declarations import FUNCTIONS
from symexe._library import FILE_NAME, ffi, lib

DECLARED = set(re.findall(r"(\w+)\(", FUNCTIONS))
FIND_AND_RUN = "import symexe; print(symexe.explore(lambda path: None).verdict)"


def facts_about(name):
    kind = ffi.typeof(name)
    if kind.kind == "enum":
        yield f"sizeof({name}) == {ffi.sizeof(kind)}"
        yield from (f"{label} == {number}" for label, number in kind.relements.items())
    elif kind.kind == "struct" and kind.fields:
        yield f"sizeof({name}) == {ffi.sizeof(kind)}"
        for member, field in kind.fields:
            yield f"offsetof({name}, {member}) == {field.offset}"


def test_the_headers_agree():
    """C refuses to declare a function again with another type, or to mix up two pointers."""
    types = ffi.list_types()[0]
    facts = [fact for name in types if name not in ("sx_body", "sx_model")
             for fact in facts_about(name)]
    assert len(facts) > 100
    own = re.sub(r"\b(SX_\w+)", r"OWN_\1", symexe._declarations.TYPES)
    members = []
    for name in types:
        kind = None if name in ("sx_body", "sx_model") else ffi.typeof(name)
        if kind and kind.kind == "struct" and kind.fields:
            members += [(name, member) for member, _ in kind.fields]
    structures = re.sub(r"} (sx_\w+);", r"} own_\1;", own)
    facts += [f"__builtin_types_compatible_p(__typeof__((({name} *)0)->{member}), "
              f"__typeof__(((own_{name} *)0)->{member}))" for name, member in members]
    Path("check.c").write_text("#include <symexe/symexe.h>\n" + structures + FUNCTIONS + "".join(
        f'_Static_assert({fact}, "");\n' for fact in facts))
    compile_c("-std=c11", "-Werror", "-fsyntax-only", "-I", SOURCE / "include", "check.c")


def test_each_function_is_exported_and_used():
    code = "".join(file.read_text() for file in (SOURCE / "bindings/python/symexe").glob("*.py"))
    assert set(re.findall(r"\blib(?:rary)?\.(sx_\w+)", code)) == DECLARED
    assert all(getattr(lib, name) for name in DECLARED)


def test_the_package_has_the_version_of_the_library():
    project = tomllib.loads((SOURCE / "bindings/python/pyproject.toml").read_text())["project"]
    assert project["version"] == symexe.library_version()


def test_every_public_name_is_listed():
    assert {name for name in vars(symexe) if name[0] != "_"} == set(symexe.__all__)


@pytest.fixture
def libdir():
    folder = Path("a prefix/lib").absolute()
    folder.mkdir(parents=True)
    (folder / FILE_NAME).symlink_to(os.path.realpath(os.environ["SYMEXE_LIBRARY"]))
    return folder


def test_the_loader_finds_the_library(libdir):
    result = python("-c", FIND_AND_RUN, SYMEXE_LIBRARY=None, LD_LIBRARY_PATH=str(libdir))
    assert result.stdout == "proved\n"


def test_pkg_config_finds_the_library(libdir):
    escaped = str(libdir).replace(" ", "\\ ")
    Path("symexe.pc").write_text(f"libdir={escaped}\nName: a\nDescription: a\nVersion: 1\n")
    result = python("-c", FIND_AND_RUN, SYMEXE_LIBRARY=None, LD_LIBRARY_PATH=None,
                    PKG_CONFIG_PATH=os.getcwd())
    assert result.stdout == "proved\n"


@pytest.mark.parametrize("source, complaint", [
    (None, "No such file"),
    ("int other;", "sx_version"),
    ('const char *sx_version(void) { return "2.0.0"; }', "its version is 2.0.0, not 1.x")])
def test_a_wrong_library_is_named(source, complaint, libdir):
    file = build_library("wrong.so", source) if source else Path("wrong.so").absolute()
    result = python("-c", FIND_AND_RUN, SYMEXE_LIBRARY=str(file), LD_LIBRARY_PATH=str(libdir))
    assert "ImportError: cannot load libsymexe. Set SYMEXE_LIBRARY" in result.stdout
    assert str(file) in result.stdout and complaint in result.stdout
