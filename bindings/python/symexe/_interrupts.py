"""Makes Ctrl-C end a run at once.

Python runs a signal's handler only between bytecodes, and so never during a query. But its C
handler writes to the wake-up descriptor at once, where a thread waits to call sx_interrupt().
"""
import contextlib
import os
import signal
import threading
from collections.abc import Iterator
from types import FrameType

from ._library import lib
from ._run import Run

_STOP = b"\0"  # no signal has this number


def _relay(run: Run, source: int, earlier_descriptor: int) -> None:
    while (number := os.read(source, 1)) not in (_STOP, b""):
        if number[0] == signal.SIGINT:
            lib.sx_interrupt(run.cx)
        if earlier_descriptor != -1:  # an event loop's, which must not miss the signal
            with contextlib.suppress(OSError):
                os.write(earlier_descriptor, number)


@contextlib.contextmanager
def ended_by_ctrl_c(run: Run) -> Iterator[None]:
    """The program's own handler still runs, and what it raises becomes the run's failure."""
    earlier_handler = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(earlier_handler):
        yield
        return
    signalled = False

    def handler(number: int, frame: FrameType | None) -> None:
        nonlocal signalled
        signalled = True
        lib.sx_interrupt(run.cx)
        try:
            assert callable(earlier_handler)
            earlier_handler(number, frame)
        except BaseException as error:
            run.failure = error
            if run.in_host_code:  # elsewhere it would cut short the package's own clearing up
                raise

    with contextlib.ExitStack() as undo:
        undo.callback(lambda: signalled and lib.sx_clear_interrupt(run.cx))
        undo.callback(signal.signal, signal.SIGINT, earlier_handler)
        signal.signal(signal.SIGINT, handler)
        source, sink = os.pipe()
        undo.callback(os.close, source)
        undo.callback(os.close, sink)
        os.set_blocking(sink, False)
        earlier_descriptor = signal.set_wakeup_fd(sink, warn_on_full_buffer=False)
        try:
            relay = threading.Thread(target=_relay, args=(run, source, earlier_descriptor),
                                     name="symexe-interrupts", daemon=True)
            relay.start()
            undo.callback(relay.join)
            undo.callback(os.write, sink, _STOP)  # a forked child may hold the pipe open
        finally:
            undo.callback(signal.set_wakeup_fd, earlier_descriptor)
        yield
