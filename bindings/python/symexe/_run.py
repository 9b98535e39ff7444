"""The border between the library and the Python code that it calls.

No exception can cross C, and to the library a body that merely returns has been explored. So every
exception is recorded here, spoils the run through sx_fail(), and is raised again after the run.
"""
import sys
import threading
from collections.abc import Callable
from typing import TypeVar

from ._errors import Error, error_of
from ._input import adopt_input, attach_input
from ._library import CData, lib, to_c

__tracebackhide__ = True  # pytest then leaves this module's frames out

T = TypeVar("T")
E = TypeVar("E", bound=BaseException)


class PathEnded(BaseException):
    """Leaves a body whose path has died. The library ignores a body that goes on regardless."""


class Run:
    """One call of sx_explore() or its like."""

    def __init__(self, cx: CData, concrete: bool) -> None:
        self.cx = cx
        self.concrete = concrete
        self.failure: BaseException | None = None
        self.in_host_code = False
        self.site = ("", 0)  # the last line of Python that used a path

    def fail(self, error: BaseException) -> None:
        """Records the first failure, with the input of the running path."""
        try:
            if self.failure is None:
                self.failure = error
                if active.visit and (input := lib.sx_path_input(active.visit.path)):
                    attach_input(error, adopt_input(input))
        finally:
            self._spoil()

    def _spoil(self) -> None:
        lib.sx_fail(self.cx, f"Python raised {type(self.failure).__name__}".encode())

    def host(self, visit: "Visit | None", code: Callable[[], T], otherwise: T) -> T:
        """Runs a body or a model on its path, or a callback on none."""
        outer = active.visit, self.in_host_code
        try:
            active.visit = visit
            try:
                self.in_host_code = True
                return code() if self.failure is None else otherwise
            finally:
                self.in_host_code = False
        except PathEnded:
            if visit is None or lib.sx_path_alive(visit.path):
                self.fail(Error("the exception that ended one path was raised on another"))
        except BaseException as error:
            self.fail(error)
        finally:
            active.visit, self.in_host_code = outer
            if self.failure is not None:  # perhaps from another thread, or a signal handler
                self._spoil()
        return otherwise


class Visit:
    """One execution of a body, or of a model that has no body, on one path. It owns the values."""

    def __init__(self, run: Run, path: CData) -> None:
        self.run = run
        self.path = path
        self._site = ("", 0)

    def require_current(self) -> None:
        if active.visit is self:
            return
        error = Error("a path and its values serve only in the call of the body that made them, "
                      "and in its thread; a cache or a global may have kept this one", "argument")
        misuse(error)
        if self.run.failure is None:
            self.run.failure = error
        raise error

    def build(self, function: CData, *arguments: object) -> CData:
        """Calls a function of the library that takes no path."""
        if active.visit is not self:
            self.require_current()
        result = function(*arguments)
        if not lib.sx_path_alive(self.path):
            self._leave()
        return result

    def call(self, function: CData, *arguments: object) -> CData:
        """Calls a function on the path. Faults and forks are placed at the user's line."""
        if active.visit is not self:
            self.require_current()
        frame = sys._getframe(1)
        while frame.f_back and frame.f_globals.get("__package__") == __package__:
            frame = frame.f_back
        site = self.run.site = frame.f_code.co_filename, frame.f_lineno or 0
        if site != self._site:
            self._site = site
            lib.sx_path_set_site(self.path, to_c(site[0]), site[1], 0)
        return self.build(function, self.path, *arguments)

    def constant(self, bits: int, value: int) -> CData:
        value &= (1 << bits) - 1
        if bits <= 64:
            return self.build(lib.sx_const, self.run.cx, bits, value)
        words = [value >> low & (1 << 64) - 1 for low in range(0, bits, 64)]
        return self.build(lib.sx_const_words, self.run.cx, bits, words)

    def _leave(self) -> None:
        status = lib.sx_error(self.run.cx)
        if status != lib.SX_OK and self.run.failure is None:
            raise misuse(error_of(self.run.cx, status))
        raise PathEnded


class _Active(threading.local):
    run: Run | None = None
    visit: Visit | None = None


active = _Active()


def misuse(error: E) -> E:
    """Makes `error` end the run even if the body catches it.

    Plain integers would not have raised it, so a handler in the code under test would take a path
    that no real input takes, and hide the ones that they do.
    """
    if active.run:
        active.run.fail(error)
    return error


def current_visit() -> Visit:
    if active.visit is None:
        raise misuse(Error("symbolic values can be made only inside a body or a model"))
    return active.visit


def checked_text(text: str) -> bytes:
    try:
        return to_c(text)
    except (TypeError, ValueError) as error:
        raise misuse(error)
