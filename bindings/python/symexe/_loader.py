"""Opens a shared object such that its own code is what runs, or else refuses.

The loader prefers what the process has already: an earlier build of the file, a library of the same
name, or a function of the same name. A verdict would then be about other code.
"""
import ctypes
import os
import sys
from collections.abc import Iterator

from ._errors import Error

_DT_NEEDED, _DT_STRTAB = 1, 5
_RTLD_DI_SERINFO, _RTLD_DI_SERINFOSIZE = 4, 5

_versions: dict[int, tuple[int, int, int]] = {}  # of the files, by the loader's handle


class _LinkMap(ctypes.Structure):
    _fields_ = [("base", ctypes.c_size_t), ("name", ctypes.c_char_p),
                ("dynamic", ctypes.POINTER(ctypes.c_size_t))]


class _SearchFolder(ctypes.Structure):
    _fields_ = [("name", ctypes.c_char_p), ("flags", ctypes.c_uint)]


class _SearchPath(ctypes.Structure):
    _fields_ = [("size", ctypes.c_size_t), ("count", ctypes.c_uint), ("first", _SearchFolder)]


def open_apart(file: str) -> ctypes.CDLL:
    process = ctypes.CDLL(None)
    has_glibc = sys.platform == "linux" and hasattr(process, "gnu_get_libc_version")
    # AddressSanitizer forbids RTLD_DEEPBIND.
    own_names_first = has_glibc and not hasattr(process, "__asan_report_error")
    library = ctypes.CDLL(file, os.RTLD_NOW | (os.RTLD_DEEPBIND if own_names_first else 0))
    if "/" in file:
        _require_unchanged(library, file)
        if has_glibc:
            _require_own_dependencies(process, library, file)
    return library


def address_inside(library: ctypes.CDLL) -> int:
    return ctypes.addressof(_link_map(library).dynamic.contents)


def _require_unchanged(library: ctypes.CDLL, file: str) -> None:
    status = os.stat(file)
    version = status.st_ino, status.st_size, status.st_mtime_ns
    if _versions.setdefault(library._handle, version) != version:
        raise Error(f"{file} has changed since this process loaded it; "
                    f"give the new build another name, or start Python again")


def _require_own_dependencies(process: ctypes.CDLL, library: ctypes.CDLL, file: str) -> None:
    folders = [folder for folder in _search_folders(process, library)
               if not folder.startswith(("/lib", "/usr/lib"))]
    for name in _needed_names(library):
        own = next(filter(os.path.exists, (os.path.join(each, name) for each in folders)), None)
        used = os.fsdecode(_link_map(ctypes.CDLL(name, os.RTLD_NOLOAD)).name) if own else ""
        if own and os.path.exists(used) and not os.path.samefile(own, used):
            raise Error(f"{file} would use {used} and not {own}; "
                        f"rename that library, or link it in")


def _link_map(library: ctypes.CDLL) -> _LinkMap:
    return _LinkMap.from_address(library._handle)


def _needed_names(library: ctypes.CDLL) -> Iterator[str]:
    module, entries = _link_map(library), list[tuple[int, int]]()
    while tag := module.dynamic[2 * len(entries)]:
        entries.append((tag, module.dynamic[2 * len(entries) + 1]))
    names = dict(entries)[_DT_STRTAB]
    if names < module.base:  # the loader relocates the table on some processors only
        names += module.base
    for tag, value in entries:
        if tag == _DT_NEEDED:
            yield os.fsdecode(ctypes.string_at(names + value))


def _search_folders(process: ctypes.CDLL, library: ctypes.CDLL) -> list[str]:
    handle, header = ctypes.c_void_p(library._handle), _SearchPath()
    process.dlinfo(handle, _RTLD_DI_SERINFOSIZE, ctypes.byref(header))
    buffer = ctypes.create_string_buffer(bytes(header), header.size + ctypes.sizeof(header))
    if process.dlinfo(handle, _RTLD_DI_SERINFO, buffer) != 0:
        raise Error(f"cannot tell where {library._name} looks for libraries")
    folders = (_SearchFolder * header.count).from_buffer(buffer, _SearchPath.first.offset)
    return [os.fsdecode(folder.name) for folder in folders]
