"""Shared objects and their functions, which only the native engine runs."""
import ctypes
import os
from dataclasses import dataclass
from typing import final

from ._errors import Error
from ._input import FileName
from ._library import CData, ffi, lib, to_c
from ._loader import address_inside, open_apart


def has_native_engine() -> bool:
    """Whether libsymexe can run compiled code; else trying is an `Error`, "unsupported"."""
    return bool(lib.sx_has_native_engine())


@final
@dataclass(frozen=True)
class Function:
    """Compiled code of this process. `Library` finds one by its name."""

    name: str
    address: int


@final
class Library:
    """A shared object, which stays loaded. `library["name"]` is one of its functions."""

    __iter__ = None

    def __init__(self, file: FileName) -> None:
        """The loader searches for a `str` with no slash, such as "libz.so.1". Its constructors run
        for real. `OSError` means that it cannot be loaded.
        """
        self._file = file if isinstance(file, str) and "/" not in file else os.path.abspath(file)
        if not to_c(self._file):
            raise Error("the library's name is empty", "argument")
        self._library = open_apart(self._file)

    def __getitem__(self, name: str) -> Function:
        to_c(name)
        try:
            found = self._library[name]
        except AttributeError:
            raise KeyError(f"{self._file} exports no {name!r}") from None
        return Function(name, ctypes.cast(found, ctypes.c_void_p).value or 0)

    def _address_inside(self) -> int:
        return address_inside(self._library)

    def __repr__(self) -> str:
        return f"Library({self._file!r})"


def entry_of(function: object) -> CData:
    if not isinstance(function, Function):
        raise TypeError(f"expected a Function, such as library['name'], "
                        f"not {type(function).__name__}")
    return ffi.cast("sx_function", function.address)
