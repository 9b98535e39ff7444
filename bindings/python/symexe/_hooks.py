"""The C functions through which the library calls bodies, models and callbacks."""
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from types import TracebackType
from typing import Any, TypeAlias

from ._input import Input, adopt_input, copy_input
from ._library import CData, ffi, formatted, lib
from ._path import Path
from ._registers import RegisterType, from_register, to_register
from ._report import Fault, Fork, Report, copy_fault, copy_report
from ._run import Run, Visit, active
from ._workers import Workers

__tracebackhide__ = True

Body: TypeAlias = Callable[[Path], None]


@dataclass(frozen=True, kw_only=True)
class Callbacks:
    on_input: Callable[[Input], object] | None = None
    on_fault: Callable[[Fault], object] | None = None
    on_progress: Callable[[Report], object] | None = None
    on_fork: Callable[[Fork], bool | None] | None = None
    priority: Callable[[Input], float] | None = None


@dataclass(frozen=True)
class Model:
    code: Callable[..., object]
    parameters: tuple[RegisterType, ...]


class HostedRun(Run):
    """A run with the Python code that it calls."""

    def __init__(self, cx: CData, concrete: bool, body: Body | None, callbacks: Callbacks) -> None:
        super().__init__(cx, concrete)
        self.body = body
        self.callbacks = callbacks
        self.workers = Workers()

    def c_callbacks(self) -> CData:
        wanted = {name: hook for name, hook in _OPTIONAL_HOOKS.items()
                  if getattr(self.callbacks, name) is not None}
        # on_progress also lets Python's signal handlers run while compiled code does.
        return ffi.new("sx_callbacks *", {"size": ffi.sizeof("sx_callbacks"), **wanted,
                                          "on_progress": _on_progress, "fork_worker": _fork_worker})


def _escaped(kind: object, error: BaseException, traceback: TracebackType | None) -> None:
    """A signal's handler can raise in a hook, outside Run.host(). cffi would just print that."""
    _run().fail(error.with_traceback(traceback))


def _hook(signature: str, **on_failure: object) -> Callable[[Callable[..., object]], CData]:
    return lambda function: ffi.callback(signature, function, onerror=_escaped, **on_failure)


def _run() -> HostedRun:
    assert isinstance(active.run, HostedRun)
    return active.run


def require_no_result(result: object) -> None:
    """A result that nothing looks at would make a proof of `return x > 5`, or of a generator."""
    if inspect.iscoroutine(result):
        result.close()
    if inspect.iscoroutine(result) or inspect.isgenerator(result) or inspect.isasyncgen(result):
        raise TypeError("a body cannot be async or a generator, since calling it would run nothing")
    if result is not None:
        raise TypeError(f"a body must return None, not {type(result).__name__}; "
                        f"state what must hold with assert or path.check()")


@_hook("sx_body")
def run_body(path: CData, user: CData) -> None:
    run = _run()
    assert run.body is not None
    visit, body = Visit(run, path), run.body
    run.host(visit, lambda: require_no_result(body(Path(visit))), None)
    run.workers.after_host_code(run.failure)


@_hook("sx_model")
def run_model(path: CData, registers: CData, user: CData) -> CData:
    run, model = _run(), ffi.from_handle(user)
    visit = active.visit or Visit(run, path)

    def call() -> CData:
        arguments = (from_register(visit, kind, registers[index])
                     for index, kind in enumerate(model.parameters))
        return to_register(visit, model.code(Path(visit), *arguments))

    result = run.host(visit, call, ffi.new("sx_value *")[0])
    if active.visit is None:  # else the body's end tells, with the body's part of the traceback
        run.workers.after_host_code(run.failure)
    return result


def _call_back(name: str, argument: Callable[[], object], convert: Callable[[Any], Any],
               otherwise: object) -> Any:
    run = _run()
    callback = getattr(run.callbacks, name)
    if callback is None or lib.sx_error(run.cx) != lib.SX_OK:
        return otherwise

    def call() -> Any:
        result = callback(argument())
        if inspect.iscoroutine(result):
            result.close()
            raise TypeError(f"{name} cannot be async")
        return convert(result)

    return run.host(None, call, otherwise)


def _ignore(result: object) -> None:
    pass


@_hook("void(const sx_input *, void *)")
def _on_input(input: CData, user: CData) -> None:
    _call_back("on_input", lambda: copy_input(input), _ignore, None)


@_hook("void(const sx_fault *, void *)")
def _on_fault(fault: CData, user: CData) -> None:
    _call_back("on_fault", lambda: copy_fault(fault), _ignore, None)


@_hook("void(const sx_report *, void *)")
def _on_progress(report: CData, user: CData) -> None:
    _call_back("on_progress", lambda: copy_report(report), _ignore, None)


@_hook("bool(sx_path *, sx_path *, sx_expr, void *)", error=True)
def _on_fork(parent: CData, child: CData, condition: CData, user: CData) -> Any:
    def fork() -> Fork:
        file, line = _run().site
        return Fork(condition=formatted(lib.sx_expr_format, condition), file=file, line=line,
                    input=_input_of(child))

    return _call_back("on_fork", fork, lambda keep: keep is None or bool(keep), True)


@_hook("double(const sx_path *, void *)")
def _priority(path: CData, user: CData) -> Any:
    return _call_back("priority", lambda: _input_of(path), float, 0.0)


@_hook("int(void *)", error=-1)
def _fork_worker(user: CData) -> int:
    try:
        return _run().workers.fork()
    except OSError as error:
        ffi.errno = error.errno or 0
        return -1


def _input_of(path: CData) -> Input:
    return adopt_input(lib.sx_path_input(ffi.cast("sx_path *", path)))


_OPTIONAL_HOOKS = {"on_input": _on_input, "on_fault": _on_fault, "on_fork": _on_fork,
                   "priority": _priority}
