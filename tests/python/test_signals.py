"""Ctrl-C, and other signals whose handlers raise. Without the interruption each run takes long."""
import contextlib
import os
import random
import signal
import socket
import threading
import time

import pytest
from support import FIXTURES, build_library, invert_a_hash, needs_engine

import symexe
from symexe import u8, u32

NO_LIMITS = {"max_time": "unlimited", "solver_timeout": "unlimited"}


@pytest.fixture(autouse=True)
def usual_handler():
    """A test that runs in the background inherits SIGINT as ignored."""
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    before = threading.active_count(), len(os.listdir("/dev/fd"))
    yield
    assert (threading.active_count(), len(os.listdir("/dev/fd"))) == before
    assert signal.set_wakeup_fd(-1) == -1
    assert signal.signal(signal.SIGINT, earlier) is signal.default_int_handler


@contextlib.contextmanager
def ctrl_c_after(seconds):
    timer = threading.Timer(seconds, os.kill, [os.getpid(), signal.SIGINT])
    try:
        timer.start()
        yield
    finally:
        timer.join()


def endless_loop(path):
    while True:
        pass


def endless_paths(path):
    int(path.symbol("x", u32))


def swallowing(path):
    try:
        endless_loop(path)
    except:  # noqa: E722
        pass


@pytest.mark.parametrize("body, options", [
    (invert_a_hash, {}), (invert_a_hash, {"solver_backend": "z3"}), (invert_a_hash, {"jobs": 2}),
    (endless_loop, {}), (endless_loop, {"jobs": 2}), (endless_paths, {}), (swallowing, {})])
def test_ctrl_c_ends_a_run(body, options):
    context = symexe.Context(**NO_LIMITS, **options)
    with pytest.raises(KeyboardInterrupt), ctrl_c_after(0.2):
        context.explore(body)
    assert context.explore(lambda path: path.check(path.symbol("x", u8) >= 0))


@needs_engine
def test_ctrl_c_ends_a_comparison():
    c = symexe.Library(build_library("subject.so", FIXTURES / "subject.c"))
    with pytest.raises(KeyboardInterrupt), ctrl_c_after(0.3):
        symexe.equivalent("u64(u64, u64)", c["scramble"], c["zero"], **NO_LIMITS)


def test_the_programs_handler_and_event_loop_still_hear_of_it():
    heard = []
    loop, waker = socket.socketpair()
    with loop, waker:
        waker.setblocking(False)
        signal.set_wakeup_fd(waker.fileno())
        signal.signal(signal.SIGINT, lambda number, frame: heard.append(number))

        def body(path):
            signal.raise_signal(signal.SIGINT)
            invert_a_hash(path)

        report = symexe.explore(body, **NO_LIMITS)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        assert signal.set_wakeup_fd(-1) == waker.fileno()
        assert heard == [signal.SIGINT] == list(loop.recv(8)) and "interrupted" in report.reason


class Alarm(Exception):
    pass


@pytest.mark.parametrize("kind", [KeyboardInterrupt, Alarm])
def test_a_signal_at_any_moment_is_never_lost(kind, capfd):
    """Some of these arrive between the library and the body, where cffi would swallow them."""
    def ring(number, frame):
        raise Alarm

    def send():
        begun.wait()
        time.sleep(dice.uniform(0.001, 0.004))
        os.kill(os.getpid(), signal.SIGINT if kind is KeyboardInterrupt else signal.SIGUSR1)

    def body(path):
        endless_paths(path)
        if not begun.is_set():
            begun.set()

    dice, earlier = random.Random(1), signal.signal(signal.SIGUSR1, ring)
    context = symexe.Context(on_input=lambda input: None, max_time=30)
    try:
        for _ in range(40):
            begun, sender = threading.Event(), threading.Thread(target=send)
            sender.start()
            with pytest.raises(kind):
                context.explore(body)
            sender.join()
    finally:
        signal.signal(signal.SIGUSR1, earlier)
    assert capfd.readouterr().err == ""
