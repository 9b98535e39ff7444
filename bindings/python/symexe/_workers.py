"""The processes of the option "jobs": forking them, and bringing an exception back from one."""
import contextlib
import os
import pickle
import signal
import sys
import tempfile
import traceback
import warnings
from dataclasses import dataclass
from typing import IO

from ._errors import Error
from ._input import Input, add_note, attach_input, breaking_input


@dataclass(frozen=True)
class WorkerFailure:
    """An exception of a worker's. Not every exception can be pickled, and no traceback can."""

    type_name: str
    traceback: str
    input: Input | None
    pickled: bytes

    def is_like(self, error: BaseException) -> bool:
        return type(error).__qualname__ == self.type_name

    def rebuilt(self) -> BaseException:
        try:
            error: BaseException = pickle.loads(self.pickled)
        except Exception:
            error = Error(f"a worker raised {self.type_name}, which cannot be pickled", "host")
            if self.input is not None:
                attach_input(error, self.input)
        add_note(error, f"in a worker:\n{self.traceback}")
        return error


class Workers:
    def __init__(self) -> None:
        self._mailbox: IO[bytes] | None = None
        self._is_worker = False
        self._has_told = False

    def fork(self) -> int:
        """After C's own fork(), a thread that is gone might hold the child's interpreter lock."""
        if self._mailbox is None:
            self._mailbox = tempfile.TemporaryFile("a+b", buffering=0)
        _flush_streams()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)  # of the thread for Ctrl-C
            process = os.fork()
        if process == 0:
            self._is_worker = True
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops its workers
            signal.set_wakeup_fd(-1)
        return process

    def after_host_code(self, failure: BaseException | None) -> None:
        """A worker may be ended at any time, with no clearing up."""
        if not self._is_worker:
            return
        _flush_streams()
        if failure is not None and not self._has_told and self._mailbox:
            self._has_told = True
            pickled = b""
            with contextlib.suppress(Exception):
                pickled = pickle.dumps(failure)
            text = "".join(traceback.format_exception(failure))
            self._mailbox.write(pickle.dumps(
                WorkerFailure(type(failure).__qualname__, text, breaking_input(failure), pickled)))

    def dismiss(self) -> WorkerFailure | None:
        """Returns the first failure that any worker told of."""
        if self._mailbox is None:
            return None
        with self._mailbox as mailbox:
            mailbox.seek(0)
            try:
                failure: WorkerFailure = pickle.loads(mailbox.read())
            except (EOFError, pickle.UnpicklingError):
                return None
        return failure


def _flush_streams() -> None:
    for stream in sys.stdout, sys.stderr:
        with contextlib.suppress(AttributeError, OSError, ValueError):
            stream.flush()
