"""The package's exception, and the library's errors in that form."""
from ._library import CData, ffi, from_c, lib


class Error(Exception):
    """A mistake in using the library, or its failure. A fault in the code under test is no error.

    `code` is "argument", "state", "option", "memory", "io", "format", "unsupported" or "host".
    """

    __module__ = "symexe"

    def __init__(self, message: str, code: str = "state") -> None:
        super().__init__(message)
        self.code = code


def error_of(cx: CData, status: int) -> Error:
    code = ffi.string(ffi.cast("sx_status", status)).removeprefix("SX_ERROR_").lower()
    return Error(from_c(lib.sx_error_message(cx)), code)


def require_ok(cx: CData, status: int) -> None:
    if status != lib.SX_OK:
        raise error_of(cx, status)


def new_context() -> CData:
    """A context that is freed with its last reference, and that never uses longjmp."""
    cx = lib.sx_context_new()
    if not cx:
        raise MemoryError
    cx = ffi.gc(cx, lib.sx_context_free)
    lib.sx_set_unwind(cx, False)
    return cx
