"""Manual driving, for a host that keeps its own state, such as an interpreter or an emulator."""
import contextlib
from collections.abc import Iterator
from types import TracebackType
from typing import Any, final

from ._errors import Error, require_ok
from ._input import Input, adopt_input, as_input, attach_input, breaking_input
from ._library import CData, ffi, lib
from ._path import Path
from ._report import Report, copy_report
from ._run import PathEnded, Run, Visit, active, misuse
from ._values import Bool, condition_of, constant_of

__tracebackhide__ = True


class _SharedVisit(Visit):
    """Values outlive a fork here, so all paths share one visit. It stands for the entered one."""

    def enter(self, path: CData) -> None:
        self.path, self._site = path, ("", 0)

    def require_current(self) -> None:
        if active.visit is not self:
            raise misuse(Error("a driver's paths and values serve only inside `with path:`, until "
                               "that path has ended", "argument"))

    def build(self, function: CData, *arguments: object) -> CData:
        """Outside a body, an error leaves the path alive."""
        result = super().build(function, *arguments)
        if lib.sx_error(self.run.cx) != lib.SX_OK:
            self._leave()
        return result

    def call(self, function: CData, *arguments: object) -> CData:
        """The library refuses to branch here, but `if` on a constant needs no fork."""
        self.require_current()
        known = constant_of(arguments[0]) if function in (lib.sx_branch, lib.sx_enumerate) else None
        return super().call(function, *arguments) if known is None else known


@final
class DrivenPath(Path):
    """A path that the host forks, queues and ends. `state` is the host's own.

    Its methods, and operators on values, work inside `with path:`. If the path dies there, it is
    finished and the rest of the block is skipped.
    """

    __slots__ = ("state", "_driver", "_handle")

    def __init__(self, driver: "Driver", handle: CData, state: Any) -> None:
        """Only the package makes paths."""
        self._driver, self._handle, self.state = driver, handle, state

    @property
    def _visit(self) -> Visit:  # type: ignore[override]
        if self._driver._entered is not self:
            raise misuse(Error("this path is not the one of the `with` block", "argument"))
        return self._driver._visit

    def __enter__(self) -> "DrivenPath":
        self._require_open()
        if self._driver._in_block:
            raise misuse(Error("one path's `with` block cannot be inside another's"))
        self._driver._in_block = True
        self._driver._enter(self)
        return self

    def __exit__(self, kind: object, error: BaseException | None,
                 traceback: TracebackType | None) -> bool:
        driver = self._driver
        is_open = driver._entered is self
        if is_open and isinstance(error, Exception) and breaking_input(error) is None:
            if input := lib.sx_path_input(self._handle):
                attach_input(error, adopt_input(input))
        driver._in_block = False
        driver._enter(None)
        if is_open and isinstance(error, PathEnded):
            self.finish()
        elif is_open and error is not None:
            self._spoil_proof()
        return isinstance(error, PathEnded)

    def fork(self, condition: Bool | bool) -> "tuple[DrivenPath | None, DrivenPath | None]":
        """The paths on which the condition is true and false; None for a side that no input takes.

        This path goes on as the first that there is. A second is new, and starts with this `state`.
        """
        visit = self._visit
        sides = visit.call(lib.sx_fork, condition_of(visit, condition))
        if sides.if_true and sides.if_false:
            return self, DrivenPath(self._driver, sides.if_false, self.state)
        return (self, None) if sides.if_true else (None, self)

    def follow(self, seed: Input | bytes) -> None:
        """From now on `if` goes the way of the seed, and `on_input` gets the other sides."""
        self._visit.call(lib.sx_path_follow, as_input(seed)._handle)
        self._driver._require_ok()

    def schedule(self) -> None:
        """Puts the path in the driver's queue."""
        self._require_open()
        self._driver._queued[_key(self._handle)] = self
        lib.sx_schedule(self._handle)
        self._driver._require_ok()

    def finish(self) -> None:
        """Ends a path that ran to its end."""
        self._end(lib.sx_path_finish)

    def drop(self) -> None:
        """Gives the path up, which rules out a proof. So does leaving it open."""
        self._end(lib.sx_path_drop)

    def _spoil_proof(self) -> None:
        """The host may catch an exception that cut the block short, and finish the path."""
        lib.sx_give_up(self._handle, b"an exception left a path's `with` block")

    def _require_open(self) -> None:
        if not self._handle or self._driver._has_ended:
            raise misuse(Error("the path has ended", "argument"))

    def _end(self, function: CData) -> None:
        self._require_open()
        if self._driver._entered is self:
            self._driver._enter(None)
        self._driver._queued.pop(_key(self._handle), None)
        handle, self._handle = self._handle, ffi.NULL
        function(handle)
        self._driver._require_ok()


def _key(handle: CData) -> int:
    return int(ffi.cast("uintptr_t", handle))


@final
class Driver:
    """The paths of one manual run. Iterating takes them from the queue, in the order of the option
    `search`, until it is empty or a limit is met.
    """

    def __init__(self, run: Run) -> None:
        """`drive()` makes one."""
        self._run = run
        self._visit = _SharedVisit(run, ffi.NULL)
        self._queued: dict[int, DrivenPath] = {}
        self._entered: DrivenPath | None = None
        self._in_block = self._has_ended = False
        self._final_report: Report | None = None

    def new_path(self, state: Any = None) -> DrivenPath:
        """A path with no constraints."""
        if self._has_ended:
            raise Error("the driver's `with` block has ended")
        handle = lib.sx_path_new(self._run.cx)
        self._require_ok()
        return DrivenPath(self, handle, state)

    def __iter__(self) -> Iterator[DrivenPath]:
        while not self._has_ended and (handle := lib.sx_next_path(self._run.cx)):
            yield self._queued.pop(_key(handle))
        self._require_ok()

    @property
    def report(self) -> Report:
        """So far. It stays after the driver's `with` block, unless an exception ended that."""
        if self._final_report is not None:
            return self._final_report
        if self._has_ended:
            raise Error("an exception ended the run, so it has no report")
        self._require_ok()
        return copy_report(lib.sx_get_report(self._run.cx))

    def _enter(self, path: DrivenPath | None) -> None:
        self._entered = path
        self._visit.enter(ffi.NULL if path is None else path._handle)
        active.visit = None if path is None else self._visit

    def _require_ok(self) -> None:
        if self._run.failure is not None:
            raise self._run.failure
        require_ok(self._run.cx, lib.sx_error(self._run.cx))


@contextlib.contextmanager
def driving(run: Run) -> Iterator[Driver]:
    driver, outer = Driver(run), (active.run, active.visit)
    active.run, active.visit, run.in_host_code = run, None, True
    try:
        yield driver
        driver._final_report = driver.report
    finally:
        run.in_host_code = False
        driver._entered, driver._has_ended = None, True
        lib.sx_reset(run.cx)
        active.run, active.visit = outer
