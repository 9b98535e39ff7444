"""A body as a pytest test, which passes only if it is proved."""
import functools
import inspect
import os
import re
import shlex
import warnings
import zlib
from collections.abc import Callable
from typing import Any, NoReturn, TypeAlias, overload

from ._context import Context, body_subject
from ._errors import Error, require_ok
from ._hooks import Body
from ._input import Input, add_note, breaking_input
from ._floats import Float
from ._integers import Int
from ._library import lib, to_c
from ._options import set_options
from ._path import Path
from ._report import Report
from ._values import Bool

__tracebackhide__ = True

Test: TypeAlias = Callable[..., None]

FAILURES_FOLDER = "symexe-failures"


@overload
def prove(test: Test, /) -> Test: ...


@overload
def prove(**settings: Any) -> Callable[[Test], Test]: ...


def prove(test: Test | None = None, /, **settings: Any) -> Test | Callable[[Test], Test]:
    """Decorates a test so that it runs on all inputs, with the settings of a `Context`.

    A parameter that is annotated with a number type or `Bool` is an input of that name, and one
    that is annotated with `Path` or named `path` is the path. The others are left to pytest.
    """
    if test is None:
        return lambda test: _decorate(test, settings)
    return _decorate(test, settings)


def _supplied_type(test: Test, parameter: inspect.Parameter) -> Any:
    """Path, or the type of an input, or None for a fixture."""
    kind = parameter.annotation
    if isinstance(kind, str):
        try:
            kind = eval(kind, inspect.unwrap(test).__globals__)
        except Exception:  # a fixture's type may be known to type checkers alone
            kind = None
    if isinstance(kind, type) and issubclass(kind, (Int, Float, Bool, Path)):
        return kind
    return Path if parameter.name == "path" and parameter.annotation is parameter.empty else None


def _decorate(test: Test, settings: dict[str, Any]) -> Test:
    if not inspect.isfunction(test):
        raise TypeError(f"prove decorates a function, not {type(test).__name__}")
    signature = inspect.signature(test)
    supplied = {name: kind for name, parameter in signature.parameters.items()
                if (kind := _supplied_type(test, parameter))}
    outward = signature.replace(parameters=[parameter for parameter in signature.parameters.values()
                                            if parameter.name not in supplied])

    @functools.wraps(test)
    def proof(*arguments: object, **keywords: object) -> None:
        given = outward.bind(*arguments, **keywords).arguments

        def body(path: Path) -> None:
            call = signature.bind_partial()
            call.arguments.update(given)
            call.arguments.update({name: path if kind is Path else path.symbol(name, kind)
                                   for name, kind in supplied.items()})
            return test(*call.args, **call.kwargs)

        _Proof(test, settings).run(body)

    setattr(proof, "__signature__", outward)
    return proof


def _not_proved(report: Report, advice: list[str]) -> NoReturn:
    __tracebackhide__ = False  # pytest shows every frame if none is left
    raise AssertionError("\n\n".join([str(report), *advice]))


class _Proof:
    """One call of a decorated test. It follows the conventions of sx_run_test()."""

    def __init__(self, test: Test, settings: dict[str, Any]) -> None:
        self.node = os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" (")[0]
        # Tests in several files, or with several parameters, share one function's name.
        whole_name = os.fsencode(f"{self.node} {test.__qualname__}")
        self.name = f"{re.sub(r'[^A-Za-z0-9]', '_', test.__name__)[:100]}-" \
                    f"{zlib.crc32(whole_name):08x}"
        self.code = test.__code__
        self.context = Context(**settings)
        cx = self.context._cx
        require_ok(cx, lib.sx_set_options(cx, to_c(os.environ.get("SYMEXE_OPTIONS", ""))))
        if out := self.context.option("out"):
            set_options(cx, {"out": os.path.join(out, self.name)})

    def run(self, body: Body) -> None:
        if wanted := os.environ.get("SYMEXE_REPLAY"):
            return self._replay(body, wanted)
        try:
            report = self.context.explore(body)
        except Exception as error:
            raised = error  # replayed outside the handler, so that the two are not chained
        else:
            if not report:
                _not_proved(report, [self._advice(fault.input, number, fault.input_file)
                                     for number, fault in enumerate(report.faults, 1)])
            self._show_assumptions(report)
            return
        raise self._on_constants(body, raised)

    def _show_assumptions(self, report: Report) -> None:
        """As a warning, since pytest hides what a passing test prints. It is shown and not issued,
        so that a filter that turns warnings into errors does not fail a proof."""
        if report.assumptions:
            text = "proved, assuming: " + "; ".join(report.assumptions)
            warnings.showwarning(UserWarning(text), UserWarning, self.code.co_filename,
                                 self.code.co_firstlineno)

    def _on_constants(self, body: Body, error: Exception) -> BaseException:
        """The same exception from a replay, where pytest can show numbers and not formulas."""
        input = breaking_input(error)
        if input is None:
            return error
        again = self.context._replay_quietly(body_subject(body), input)
        if isinstance(again, KeyboardInterrupt):
            return again
        failure = again if again is not None and type(again) is type(error) else error
        add_note(failure, self._advice(input, None, None))
        return failure

    def _advice(self, input: Input, number: int | None, file: str | None) -> str:
        which = "this input" if number is None else f"the input of fault {number}"
        if file is None:
            suffix = f"-{number}" if number and number > 1 else ""
            file = os.path.join(FAILURES_FOLDER, f"{self.name}{suffix}.ktest")
            try:
                os.makedirs(FAILURES_FOLDER, exist_ok=True)
                input.save(file)
            except OSError as error:
                return f"Could not save {which}: {error}"
        setting = shlex.quote(f"{self.name}={os.path.abspath(file)}")
        command = f" pytest {shlex.quote(self.node)}" if self.node else ""
        return f"To run just {which}:\n  SYMEXE_REPLAY={setting}{command}"

    def _replay(self, body: Body, wanted: str) -> None:
        name, separator, file = wanted.partition("=")
        if not separator:
            raise Error("SYMEXE_REPLAY: the value must be NAME=FILE", "option")
        if name != self.name:
            import unittest
            raise unittest.SkipTest("SYMEXE_REPLAY names another test")
        set_options(self.context._cx, {"out": ""})  # the file may lie there
        report = self.context.replay(body, Input.load(file))
        if report.faults or not report.paths:
            _not_proved(report, [])
