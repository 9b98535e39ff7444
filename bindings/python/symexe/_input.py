"""Concrete test cases, and how an exception carries the one that caused it."""
import os
import struct
import tempfile
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeAlias, final

from ._errors import new_context, require_ok
from ._library import CData, ffi, from_c, lib, to_c

FileName: TypeAlias = str | os.PathLike[str]

_ATTRIBUTE = "_symexe_input"
_NOTE = "breaking input: "


@final
class Input(Mapping[str, Any]):
    """Maps the names of a path's inputs, in the order of their making, to numbers or `bytes`.

    A repeated name becomes "name#2". `bytes(input)` is all of them end to end.
    """

    def __init__(self, data: bytes) -> None:
        """Raw bytes, which a body's inputs take in turn. They have the name ""."""
        raw = bytes(memoryview(data))
        self._adopt(_made_by(lib.sx_input_from_bytes, raw, len(raw)))

    def _adopt(self, owned: CData) -> None:
        if not owned:
            raise MemoryError
        self._handle = ffi.gc(owned, lib.sx_input_free)
        self._parts: dict[str, float | bytes] = {}
        start, size = ffi.new("uint8_t **"), ffi.new("size_t *")
        index = 0
        while name := lib.sx_input_at(owned, index, start, size):
            data = ffi.buffer(start[0], size[0])[:]
            self._parts[from_c(name)] = _decoded(data, lib.sx_input_type(owned, index))
            index += 1

    @staticmethod
    def load(file: FileName) -> "Input":
        """Reads KLEE's format if the name ends in ".ktest", and else raw bytes."""
        return adopt_input(_made_by(lib.sx_input_load, to_c(os.fspath(file))))

    def save(self, file: FileName) -> None:
        """Writes the format that the name calls for, as in `load`."""
        status = lib.sx_input_save(self._handle, to_c(os.fspath(file)))
        if status == lib.SX_ERROR_MEMORY:
            raise MemoryError
        if status == lib.SX_ERROR_IO:
            raise OSError(ffi.errno, os.strerror(ffi.errno), os.fspath(file))
        if status != lib.SX_OK:
            raise ValueError(f"the input cannot be saved as {os.fspath(file)!r}")

    def __getitem__(self, name: str) -> Any:
        return self._parts[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._parts)

    def __len__(self) -> int:
        return len(self._parts)

    def __bytes__(self) -> bytes:
        size = ffi.new("size_t *")
        start = lib.sx_input_bytes(self._handle, size)
        return bytes(ffi.buffer(start, size[0]))

    def __repr__(self) -> str:
        return f"<Input {self._parts!r}>"

    def __reduce__(self) -> tuple[Callable[[bytes], "Input"], tuple[bytes]]:
        # Only a .ktest file keeps the names and the types.
        with tempfile.NamedTemporaryFile(suffix=".ktest") as file:
            self.save(file.name)
            with open(file.name, "rb") as saved:
                return _from_ktest, (saved.read(),)


def _from_ktest(contents: bytes) -> Input:
    with tempfile.NamedTemporaryFile(suffix=".ktest") as file:
        file.write(contents)
        file.flush()
        return Input.load(file.name)


def _decoded(data: bytes, code: int) -> float | bytes:
    if code == lib.SX_VOID:
        return data
    name = ffi.string(ffi.cast("sx_type", code))
    if name.startswith("SX_F"):
        order, letter = ">" if name.endswith("_BE") else "<", "f" if len(data) == 4 else "d"
        return float(struct.unpack(order + letter, data)[0])
    return int.from_bytes(data, "big" if name.endswith("_BE") else "little",
                          signed=name.startswith("SX_I"))


def _made_by(function: CData, *arguments: object) -> CData:
    cx = new_context()
    lib.sx_reset(cx)  # a mistake in SYMEXE_OPTIONS is of no concern here
    made = function(cx, *arguments)
    require_ok(cx, lib.sx_error(cx))
    return made


def adopt_input(owned: CData) -> Input:
    result = object.__new__(Input)
    result._adopt(owned)
    return result


def copy_input(borrowed: CData) -> Input:
    return adopt_input(lib.sx_input_copy(borrowed))


def as_input(input: Input | bytes) -> Input:
    return input if isinstance(input, Input) else Input(input)


def add_note(error: BaseException, note: str) -> None:
    # Not error.add_note(), which a frozen dataclass refuses.
    vars(error).setdefault("__notes__", []).append(note)


def attach_input(error: BaseException, input: Input) -> None:
    if _ATTRIBUTE in vars(error):  # one object may be raised in several runs
        notes = vars(error).get("__notes__", [])
        notes[:] = [note for note in notes if not note.startswith(_NOTE)]
    vars(error)[_ATTRIBUTE] = input
    if input:
        add_note(error, _NOTE + ", ".join(f"{name} = {_brief(input[name])}" for name in input))


def _brief(value: float | bytes) -> str:
    most = 256
    if isinstance(value, bytes) and len(value) > most:
        return f"{value[:most]!r}... ({len(value)} bytes)"
    return repr(value)


def breaking_input(error: BaseException) -> Input | None:
    """The input on which a body raised `error`; None if it came from elsewhere."""
    found: Input | None = vars(error).get(_ATTRIBUTE)
    return found
