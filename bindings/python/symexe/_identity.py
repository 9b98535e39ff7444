"""Tells one Python body from another, so that a shard is refused by any but its own.

To the library every body is the same C function. So the label gets a digest of all that the body
can reach: its code, the globals that it names, its closure, and so on through the user's modules.
"""
import ctypes
import functools
import hashlib
import os
import sys
import types
from collections.abc import Iterator, Mapping
from typing import Any

from ._compiled import Function, Library

_BOOKKEEPING = {"__dict__", "__weakref__", "__module__", "__doc__", "__builtins__", "__cached__",
                "__file__", "__loader__", "__spec__", "__path__", "_abc_impl"}


class _AddressInfo(ctypes.Structure):
    _fields_ = [("file", ctypes.c_char_p), ("base", ctypes.c_size_t),
                ("symbol", ctypes.c_char_p), ("start", ctypes.c_size_t)]


def _is_users(module_name: object) -> bool:
    """Installed packages are taken to be the same wherever a shard runs."""
    top = str(module_name).partition(".")[0]
    file = getattr(sys.modules.get(top), "__file__", None) or ""
    return not (top in sys.stdlib_module_names or top == __package__ or "-packages/" in file)


def _place_of(address: int) -> tuple[bytes, int]:
    """The digest of the binary that holds an address, and the offset in that."""
    info = _AddressInfo()
    if not ctypes.CDLL(None).dladdr(ctypes.c_void_p(address), ctypes.byref(info)):
        return b"", address
    with open(info.file if os.path.exists(info.file) else sys.executable, "rb") as binary:
        return hashlib.file_digest(binary, "sha256").digest(), address - info.base


def _names_in(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _names_in(constant)


def _contents(cell: types.CellType) -> object:
    try:
        return cell.cell_contents
    except ValueError:
        return None


def _attributes(thing: object) -> dict[str, object]:
    slots = {name: getattr(thing, name, None) for kind in type(thing).__mro__
             for name, member in vars(kind).items()
             if isinstance(member, types.MemberDescriptorType) and _is_users(kind.__module__)}
    return {name: value for name, value in {**slots, **getattr(thing, "__dict__", {})}.items()
            if name not in _BOOKKEEPING}


def _parts(thing: Any) -> list[object] | str:
    """What a thing is made of, or else a text that stands for it."""
    if isinstance(thing, Function):
        return list(_place_of(thing.address))
    if isinstance(thing, Library):
        return list(_place_of(thing._address_inside()))
    if isinstance(thing, types.CodeType):
        return [thing.co_code, thing.co_exceptiontable, thing.co_names, thing.co_consts]
    if isinstance(thing, types.FunctionType):
        kept = [_contents(cell) for cell in thing.__closure__ or ()]
        if not _is_users(thing.__module__):  # it may be a decorator's, around the user's
            return [thing.__qualname__, kept]
        named = {name: thing.__globals__[name] for name in _names_in(thing.__code__)
                 if name in thing.__globals__ and name not in _BOOKKEEPING}
        return [thing.__code__, thing.__defaults__, thing.__kwdefaults__, kept, named]
    if isinstance(thing, types.MethodType):
        return [thing.__func__, thing.__self__]
    if isinstance(thing, functools.partial):
        return [thing.func, thing.args, thing.keywords]
    if isinstance(thing, property):
        return [thing.fget, thing.fset]
    if isinstance(thing, types.ModuleType):
        return [_attributes(thing)] if _is_users(thing.__name__) else thing.__name__
    if isinstance(thing, type):
        return ([thing.__bases__, _attributes(thing)] if _is_users(thing.__module__)
                else thing.__qualname__)
    items: list[object] = []
    if isinstance(thing, Mapping):
        items = [*thing.keys(), *thing.values()]
    elif isinstance(thing, set | frozenset):
        items = [sorted(map(digest_of, thing))]
    elif isinstance(thing, list | tuple):
        items = list(thing)
    elif hasattr(thing, "__wrapped__"):
        items = [thing.__wrapped__]
    elif not _is_users(type(thing).__module__):
        text = hex(thing) if type(thing) is int else repr(thing)
        return text if isinstance(thing, str | bytes) or " at 0x" not in text else ""
    return [*items, type(thing), _attributes(thing)] if _is_users(type(thing).__module__) else items


def digest_of(root: object) -> str:
    digest = hashlib.sha256()
    pending = [root]
    seen: dict[int, tuple[int, object]] = {}  # holding each thing keeps its id from being reused
    while pending:
        thing = pending.pop()
        parts = f"again {seen[id(thing)][0]}" if id(thing) in seen else _parts(thing)
        if isinstance(parts, list):
            if not isinstance(thing, tuple | frozenset):  # equal constants may or may not be one
                seen[id(thing)] = len(seen), thing
            pending += parts
        step = type(thing).__name__, len(parts) if isinstance(parts, list) else parts
        digest.update(ascii(step).encode())
    return digest.hexdigest()[:32]
