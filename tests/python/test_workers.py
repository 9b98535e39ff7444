"""The option "jobs", whose workers are forks of the interpreter."""
import os
import signal
import threading
import traceback

import pytest
from support import python, raised_by

import symexe
from symexe import Error, breaking_input, u8


def forty_paths(path):
    x = path.symbol("x", u8)
    path.assume(x < 41)
    path.check(int(x) != 33)


def test_workers_find_what_one_does_while_another_thread_is_busy():
    def spin():
        while not done.is_set():
            pass

    done, inputs = threading.Event(), []
    thread = threading.Thread(target=spin)
    thread.start()
    try:
        report = symexe.explore(forty_paths, jobs=3, on_input=inputs.append, max_time=60)
    finally:
        done.set()
        thread.join()
    assert report.complete and [fault.input for fault in report.faults] == [{"x": 33}]
    assert sorted(input["x"] for input in inputs) == [n for n in range(41) if n != 33]


def test_a_workers_exception_comes_out_with_its_traceback(tmp_path):
    class Local(Exception):
        pass

    def body(path):
        if int(path.symbol("x", u8) & 15) == 9:
            raise Local(threading.Lock())

    context = symexe.Context(jobs=2, out="out")
    with pytest.raises(Local) as caught:
        context.explore(body)
    assert breaking_input(caught.value)["x"] & 15 == 9
    assert traceback.extract_tb(caught.value.__traceback__)[-1].name == "body"
    assert "a worker" in (tmp_path / "out/report.json").read_text()
    assert context.option("out") == "out" and context.explore(lambda path: None)


@pytest.mark.parametrize("error, kind", [(KeyError("k"), KeyError), (SystemExit(0), SystemExit),
                                         (KeyError(threading.Lock()), Error)])
def test_an_exception_that_only_a_worker_meets_comes_out(error, kind):
    def body(path):
        if path.symbol("x", u8) == 5 and os.getpid() != parent:
            raise error

    parent = os.getpid()
    caught = raised_by(body, kind, jobs=2)
    assert breaking_input(caught) == {"x": 5} and "raise error" in caught.__notes__[-1]


def test_a_misuse_in_a_worker_comes_out():
    raised_by(lambda path: path.symbol("", u8), Error, "the name is empty", jobs=2)


@pytest.mark.parametrize("die", [lambda: os._exit(0), lambda: os.kill(os.getpid(), signal.SIGKILL)])
def test_a_worker_that_dies_is_a_gap(die):
    assert symexe.explore(lambda path: die(), jobs=2).verdict == "unknown"


def test_a_failed_fork_is_an_error(monkeypatch):
    def refuse():
        raise BlockingIOError(11, "")

    monkeypatch.setattr(os, "fork", refuse)
    raised_by(forty_paths, Error, "cannot start a worker: Resource temporarily", jobs=2)


def test_what_is_printed_appears_once():
    result = python("-c", "import symexe; print('before'); "
                    "symexe.explore(lambda path: print(path.choose('c', 'ab')), jobs=2)",
                    PYTHONUNBUFFERED=None)
    assert sorted(result.stdout.split()) == ["a", "b", "before"]
