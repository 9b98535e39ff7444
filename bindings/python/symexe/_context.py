"""The ways to start a run, and what must be true before and after one."""
import contextlib
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, final

from ._compiled import Function, entry_of
from ._driver import Driver, driving
from ._errors import Error, error_of, new_context, require_ok
from ._hooks import Body, Callbacks, HostedRun, Model, run_body, run_model
from ._identity import digest_of
from ._input import FileName, Input, as_input
from ._interrupts import ended_by_ctrl_c
from ._library import CData, ffi, lib, to_c
from ._options import OptionValue, get_option, set_options
from ._registers import Argument, RegisterType, type_code
from ._report import Fault, Fork, Report, copy_report
from ._run import active
from ._workers import WorkerFailure

__tracebackhide__ = True

_FRAMES_IN_RESERVE = 50


@dataclass(frozen=True)
class _Subject:
    """What runs: a body or a comparison, with the library's arguments for it."""

    body: Body | None
    arguments: tuple[CData, ...]
    replay: CData


def body_subject(body: Body) -> _Subject:
    if not callable(body):
        raise TypeError(f"a body is a function that takes a path, not {type(body).__name__}")
    return _Subject(body, (run_body, ffi.NULL), lib.sx_replay)


def _require_asserts() -> None:
    if sys.flags.optimize:
        raise Error("python -O removes assert statements, so a proof would mean nothing",
                    "unsupported")


def _require_frames(count: int) -> None:
    """At the recursion limit a hook could not even record that it failed."""
    if count:
        _require_frames(count - 1)


@final
class Context:
    """Options, callbacks and stand-ins for any number of runs, one at a time.

    Other keywords are the library's options, with `_` for `-` and `.`. They override
    `options_file`, which overrides the variable SYMEXE_OPTIONS.
    """

    def __init__(self, *, options_file: FileName | None = None,
                 on_input: Callable[[Input], object] | None = None,
                 on_fault: Callable[[Fault], object] | None = None,
                 on_progress: Callable[[Report], object] | None = None,
                 on_fork: Callable[[Fork], bool | None] | None = None,
                 priority: Callable[[Input], float] | None = None, **options: OptionValue) -> None:
        self._callbacks = Callbacks(on_input=on_input, on_fault=on_fault, on_progress=on_progress,
                                    on_fork=on_fork, priority=priority)
        for name, callback in vars(self._callbacks).items():
            if callback is not None and not callable(callback):
                raise TypeError(f"{name} must be a function, not {type(callback).__name__}")
        self._models: dict[int, CData] = {}  # keeps alive what the library points to
        self._stand_ins: dict[Function, object] = {}
        self._busy = threading.Lock()
        self._cx = cx = new_context()
        require_ok(cx, lib.sx_error(cx))
        if options_file is not None:
            require_ok(cx, lib.sx_load_options(cx, to_c(os.fspath(options_file))))
        set_options(cx, options)

    def option(self, name: str) -> str:
        """The value that an option has, as text."""
        return get_option(self._cx, name)

    def explore(self, body: Body) -> Report:
        """Calls `body` once for each path, and again to confirm each fault.

        An exception in it ends the run and comes out here: see `breaking_input`.
        """
        _require_asserts()
        return self._run(body_subject(body), lib.sx_explore)

    def replay(self, body: Body, input: Input | bytes) -> Report:
        """Runs the one path of `input`, on constants. The verdict is refuted or unknown."""
        return self._run(body_subject(body), lib.sx_replay, as_input(input))

    def flip(self, body: Body, seed: Input | bytes) -> Report:
        """Follows `seed`, and gives `on_input` an input for the other side of each branch."""
        return self._run(body_subject(body), lib.sx_flip, as_input(seed))

    def merge_shards(self, folders: Iterable[FileName]) -> Report:
        """Joins the `out` folders of a run with `split` and of the runs of its shards."""
        if isinstance(folders, str | bytes):
            raise TypeError("merge_shards() takes a list of folders")
        names = [ffi.new("char[]", to_c(os.fspath(folder))) for folder in folders]
        return self._run(_Subject(None, (names, len(names)), None), lib.sx_merge_shards)

    @contextlib.contextmanager
    def drive(self) -> Iterator[Driver]:
        """A run with no body, for a `with` block in which the host forks and ends the paths."""
        with self._exclusive():
            run = HostedRun(self._cx, False, None, self._callbacks)
            require_ok(self._cx, lib.sx_set_callbacks(self._cx, run.c_callbacks()))
            with ended_by_ctrl_c(run), driving(run) as driver:
                yield driver

    def equivalent(self, signature: str, first: Function, second: Function, *,
                   precondition: Function | None = None,
                   replay: Input | bytes | None = None) -> Report:
        """Whether two compiled functions agree on all inputs, or on the one to `replay`."""
        return self._compare(lib.SX_EQUIVALENT, signature, first, second, precondition, replay)

    def inverse(self, signature: str, function: Function, undo: Function, *,
                precondition: Function | None = None,
                replay: Input | bytes | None = None) -> Report:
        """Whether `undo` gives back what `function`, which has the signature, was given."""
        return self._compare(lib.SX_INVERSE, signature, function, undo, precondition, replay)

    def replace(self, function: Function, stand_in: Function | Callable[..., Argument] | None,
                parameters: Sequence[RegisterType] = ()) -> None:
        """From now on, compiled code that calls `function` runs `stand_in`; None undoes that.

        A Python stand-in takes the path and then arguments of the types in `parameters`.
        """
        cx, entry, model = self._cx, entry_of(function), None
        with self._exclusive():
            if callable(stand_in):
                _require_asserts()
                codes = [type_code(kind) for kind in parameters]
                model = ffi.new_handle(Model(stand_in, tuple(parameters)))
                status = lib.sx_set_model(cx, entry, codes, len(codes), run_model, model)
            else:
                status = lib.sx_replace(cx, entry,
                                        ffi.NULL if stand_in is None else entry_of(stand_in))
            require_ok(cx, status)
            self._models[function.address] = model
            self._stand_ins[function] = stand_in, tuple(parameters)

    def interrupt(self) -> None:
        """Ends the current run soon as incomplete, or else the next. Any thread may call it."""
        lib.sx_interrupt(self._cx)

    def _compare(self, relation: int, signature: str, first: Function, second: Function,
                 precondition: Function | None, input: Input | bytes | None) -> Report:
        text = ffi.new("char[]", to_c(signature))
        comparison = ffi.new("sx_comparison *", {
            "size": ffi.sizeof("sx_comparison"), "relation": relation, "signature": text,
            "first": entry_of(first), "second": entry_of(second),
            "precondition": ffi.NULL if precondition is None else entry_of(precondition)})
        subject = _Subject(None, (comparison,), lib.sx_replay_comparison)
        if input is None:
            return self._run(subject, lib.sx_compare)
        return self._run(subject, subject.replay, as_input(input))

    @contextlib.contextmanager
    def _exclusive(self) -> Iterator[None]:
        if not self._busy.acquire(blocking=False):
            raise Error("the context is in a run; make another for this")
        try:
            yield
        finally:
            self._busy.release()

    @contextlib.contextmanager
    def _labelled(self, body: Body | None) -> Iterator[None]:
        """Only a run that reads or may write shards needs to know its body from others."""
        if body is None or not any(map(self.option, ("out", "shard", "resume"))):
            yield
            return
        label = self.option("label")
        set_options(self._cx, {"label": digest_of([body, self._stand_ins, label])})
        try:
            yield
        finally:
            set_options(self._cx, {"label": label})

    def _run(self, subject: _Subject, start: CData, input: Input | None = None) -> Report:
        with self._exclusive():
            with self._labelled(subject.body if input is None else None):
                outcome = self._attempt(subject, start, input, self._callbacks)
            if isinstance(outcome, WorkerFailure):
                outcome = self._repeat(subject, outcome)
        if isinstance(outcome, BaseException):
            raise outcome
        return outcome

    def _attempt(self, subject: _Subject, start: CData, input: Input | None,
                 callbacks: Callbacks) -> Report | BaseException | WorkerFailure:
        _require_frames(_FRAMES_IN_RESERVE)
        cx, outer = self._cx, (active.run, active.visit)
        run = HostedRun(cx, start is subject.replay, subject.body, callbacks)
        arguments = subject.arguments + (() if input is None else (input._handle,))
        require_ok(cx, lib.sx_set_callbacks(cx, run.c_callbacks()))
        with ended_by_ctrl_c(run):
            try:
                active.run, active.visit = run, None
                start(cx, *arguments)
                report, status = lib.sx_get_report(cx), lib.sx_error(cx)
                outcome: Report | Error = (copy_report(report) if status == lib.SX_OK
                                           else error_of(cx, status))
            finally:
                active.run, active.visit = outer
                worker_failure = run.workers.dismiss()
                lib.sx_reset(cx)
        if run.failure is not None:
            return run.failure
        return outcome if worker_failure is None else worker_failure

    def _repeat(self, subject: _Subject, failure: WorkerFailure) -> BaseException:
        """A replay gives the exception itself, with a traceback that a debugger can enter."""
        again = None if failure.input is None else self._replay_quietly(subject, failure.input)
        if again is not None and (failure.is_like(again) or isinstance(again, KeyboardInterrupt)):
            return again
        return failure.rebuilt()

    def _replay_quietly(self, subject: _Subject, input: Input) -> BaseException | None:
        """Returns what a replay raises. It calls no callback, and leaves the run's folder alone."""
        kept = {name: self.option(name) for name in ("out", "log")}
        set_options(self._cx, {"out": "", "log": "off"})
        try:
            outcome = self._attempt(subject, subject.replay, input, Callbacks())
        finally:
            set_options(self._cx, kept)
        return outcome if isinstance(outcome, BaseException) else None


def explore(body: Body, **settings: Any) -> Report:
    """`Context(**settings).explore(body)`."""
    return Context(**settings).explore(body)


def replay(body: Body, input: Input | bytes, **settings: Any) -> Report:
    """`Context(**settings).replay(body, input)`."""
    return Context(**settings).replay(body, input)


def flip(body: Body, seed: Input | bytes, **settings: Any) -> Report:
    """`Context(**settings).flip(body, seed)`."""
    return Context(**settings).flip(body, seed)


def merge_shards(folders: Iterable[FileName], **settings: Any) -> Report:
    """`Context(**settings).merge_shards(folders)`."""
    return Context(**settings).merge_shards(folders)


def drive(**settings: Any) -> contextlib.AbstractContextManager[Driver]:
    """`Context(**settings).drive()`."""
    return Context(**settings).drive()


def equivalent(signature: str, first: Function, second: Function, *,
               precondition: Function | None = None, replay: Input | bytes | None = None,
               **settings: Any) -> Report:
    """`Context(**settings).equivalent(...)`."""
    return Context(**settings).equivalent(signature, first, second, precondition=precondition,
                                          replay=replay)


def inverse(signature: str, function: Function, undo: Function, *,
            precondition: Function | None = None, replay: Input | bytes | None = None,
            **settings: Any) -> Report:
    """`Context(**settings).inverse(...)`."""
    return Context(**settings).inverse(signature, function, undo, precondition=precondition,
                                       replay=replay)
