"""Finds libsymexe, checks its version, and passes text to and from it."""
import importlib
import os
import sys
from collections.abc import Iterator
from typing import Any, TypeAlias

from ._declarations import FUNCTIONS, TYPES

# A C value or function of cffi's.
CData: TypeAlias = Any

MAJOR_VERSION = 1
FILE_NAME = (f"libsymexe.{MAJOR_VERSION}.dylib" if sys.platform == "darwin"
             else f"libsymexe.so.{MAJOR_VERSION}")

# Imported by name so that type checkers agree, whether or not they have stubs for cffi.
ffi: Any = importlib.import_module("cffi").FFI()
ffi.cdef(TYPES + FUNCTIONS)


def to_c(text: str) -> bytes:
    if not isinstance(text, str):
        raise TypeError(f"expected a str, not {type(text).__name__}")
    if "\0" in text:
        raise ValueError(f"{text!r} holds a null character")
    return os.fsencode(text)


def from_c(text: CData) -> str:
    return os.fsdecode(ffi.string(text))


def optional_from_c(text: CData) -> str | None:
    return from_c(text) if text else None


def formatted(write: CData, subject: CData) -> str:
    """The text from a function that writes as snprintf() does."""
    size = write(subject, ffi.NULL, 0) + 1
    buffer = ffi.new("char[]", size)
    write(subject, buffer, size)
    return str(ffi.string(buffer), "utf-8", "replace")


def _candidates() -> Iterator[str]:
    if named := os.environ.get("SYMEXE_LIBRARY"):
        yield named  # and no other, which would hide a mistake in it
        return
    yield FILE_NAME
    import subprocess
    try:
        answer = subprocess.run(["pkg-config", "--variable=libdir", "symexe"], check=True,
                                stdin=subprocess.DEVNULL, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        return
    folder = os.fsdecode(answer.stdout).strip().replace("\\ ", " ")
    yield os.path.join(folder, FILE_NAME)


def _load() -> CData:
    causes = []
    for file in _candidates():
        try:
            library = ffi.dlopen(file)
            version = from_c(library.sx_version())
        except (OSError, AttributeError) as error:
            causes.append(f"\n  {file}: {error}")
            continue
        if version.partition(".")[0] == str(MAJOR_VERSION):
            return library
        causes.append(f"\n  {file}: its version is {version}, not {MAJOR_VERSION}.x")
    raise ImportError(
        f"cannot load libsymexe. Set SYMEXE_LIBRARY to the path of {FILE_NAME}, or unset it and "
        f"install the library where the loader or pkg-config finds it.{''.join(causes)}")


lib: CData = _load()


def library_version() -> str:
    """The version of the libsymexe that is loaded, such as "1.0.0"."""
    return from_c(lib.sx_version())
