"""Options, reports, inputs, callbacks, replays and flips."""
import concurrent.futures
import datetime
import gc
import json
import pickle
import weakref
from pathlib import Path

import pytest
from support import only_fault, raised_by

import symexe
from symexe import Context, Error, Input, i16, u8, u32


def three_ways(path):
    x = path.symbol("x", i16)
    if x > 5:
        path.check(x != 300, "not that one", kind="own")
    elif x < -5:
        pass


def test_a_report_outlives_its_context_and_agrees_with_the_saved_one():
    report = pickle.loads(pickle.dumps(symexe.explore(three_ways, out=Path("out"))))
    gc.collect()
    saved, (fault,) = json.loads(Path("out/report.json").read_text()), report.faults
    for name in "verdict", "complete", "reason", "paths":
        assert getattr(report, name) == saved[name]
    for name in "gaps", "assumptions", "warnings":
        assert list(getattr(report, name)) == saved[name]
    for name in "kind", "message", "function", "file", "line", "confirmed", "note":
        assert getattr(fault, name) == saved["faults"][0][name]
    assert (report.paths, report.statistics["forks"]) == (3, 2)
    assert (fault.kind, fault.message) == ("own", "not that one")
    assert fault.line == fault.frames[0].line == three_ways.__code__.co_firstlineno + 3
    assert Input.load(fault.input_file) == fault.input == {"x": 300}
    assert "x = 300" in str(report) and repr(report).startswith("<Report refuted: 1 fault")


def test_options_take_pythons_values(monkeypatch):
    monkeypatch.setenv("SYMEXE_OPTIONS", "seed=1 max-depth=1 max-faults=1")
    Path("options").write_text("max-depth = 2\nmax-faults = 2\n")
    context = Context(options_file=Path("options"), max_faults=3, strict=True, check_leak=True,
                      max_time=datetime.timedelta(minutes=2), solver_timeout=1e-05, max_paths=1e3,
                      label="a=b; c")
    expected = {"seed": "1", "max_depth": "2", "max-faults": "3", "strict": "on", "max_time": "2m",
                "check.leak": "fault", "solver_timeout": "10us", "max_paths": "1000",
                "label": "a=b; c"}
    assert {name: context.option(name) for name in expected} == expected


@pytest.mark.parametrize("kind, complaint, settings", [
    (Error, 'the nearest is "max-paths"', {"max_pahts": 1}),
    (Error, "search cannot be", {"search": "deep"}), (Error, "max-time", {"max_time": -1.5}),
    (Error, "absent", {"options_file": "absent"}), (TypeError, "max_time", {"max_time": None}),
    (TypeError, "on_fault", {"on_fault": []}), (ValueError, "null", {"out": "a\0b"})])
def test_a_wrong_setting_is_named(kind, complaint, settings):
    with pytest.raises(kind, match=complaint):
        Context(**settings)


def test_a_mistake_in_the_environment_is_named(monkeypatch):
    with pytest.raises(Error, match="unknown option"):
        Context().option("nothing")
    monkeypatch.setenv("SYMEXE_OPTIONS", "search=deep")
    assert raised_by(three_ways, Error, "SYMEXE_OPTIONS").code == "option"
    assert bytes(Input(b"still works")) == b"still works"


def test_inputs_are_saved_and_loaded():
    def body(path):
        path.assume(path.symbol("né", i16) == -2)
        path.assume(path.symbol("né", u8) == 9)
        path.check(path.choose("colour", ["red", "green"]) == "red")

    input = only_fault(body).input
    assert input == {"né": -2, "né#2": 9, "colour": 1}
    input.save("case.ktest")
    input.save(Path("case.bin"))
    assert Input.load("case.ktest") == input
    assert Input.load("case.bin") == {"": b"\xfe\xff\x09\x01"} == Input(bytearray(bytes(input)))
    for form in input, Input.load("case.bin"), bytes(input):
        assert symexe.replay(body, form).verdict == "refuted"
    assert symexe.replay(body, b"\xfe\xff\x09\x00").verdict == "unknown"
    with pytest.raises(Error, match="does not fit"):
        symexe.replay(body, b"\xfe")
    with pytest.raises(FileNotFoundError):
        input.save("absent/case.ktest")
    with pytest.raises(TypeError):
        Input(4)
    Path("case.ktest").write_text("damaged")
    with pytest.raises(Error, match="case.ktest") as caught:
        Input.load("case.ktest")
    assert caught.value.code == "format"


def test_a_flip_gives_the_other_side_of_each_branch():
    inputs = []
    assert not symexe.flip(three_ways, b"\0\0", on_input=inputs.append)
    assert len(inputs) == 2 and inputs[0]["x"] > 5 and inputs[1]["x"] < -5


def test_possible_neither_forks_nor_constrains():
    def body(path):
        x = path.symbol("x", u8)
        path.assume(x > 9)
        assert path.possible(x == 10) and path.possible(x == 11) and not path.possible(x == 9)

    report = symexe.explore(body)
    assert report and report.paths == 1


def test_callbacks_see_each_input_fault_and_fork():
    inputs, faults, forks = [], [], []
    report = symexe.explore(three_ways, on_input=inputs.append, on_fault=faults.append,
                            on_fork=forks.append)
    assert sorted((input["x"] > 5) - (input["x"] < -5) for input in inputs) == [-1, 0, 1]
    assert tuple(faults) == report.faults
    first = three_ways.__code__.co_firstlineno
    assert [(fork.file, fork.line - first) for fork in forks] == [(__file__, 2), (__file__, 4)]
    assert "byte0" in forks[0].condition
    assert forks[0].input["x"] <= 5 and forks[1].input["x"] >= -5


def test_a_discarded_fork_is_a_gap():
    def body(path):
        bool(path.symbol("x", u8))

    report = symexe.explore(body, on_fork=lambda fork: False)
    assert (report.verdict, report.paths) == ("unknown", 1)


@pytest.mark.parametrize("sign", [1, -1])
def test_priority_orders_the_paths(sign):
    order = []

    def body(path):
        x = path.symbol("x", u8)
        order.append(0 if x != 1 and x != 3 and x != 2 else int(x))

    assert symexe.explore(body, search="custom", priority=lambda input: sign * input.get("x", 0))
    assert order == [0, *[3, 2, 1][::sign]]


def endless(path):
    int(path.symbol("x", u32))


def test_progress_can_interrupt():
    reports = []
    context = Context(on_progress=lambda report: (reports.append(report), context.interrupt()))
    assert "interrupted" in context.explore(endless).reason
    assert reports[0].verdict == "unknown"
    assert context.explore(three_ways).complete


def test_an_early_interruption_ends_the_next_run():
    context = Context()
    context.interrupt()
    assert "interrupted" in context.explore(endless).reason
    assert context.explore(three_ways).complete


@pytest.mark.parametrize("name", ["on_input", "on_fault", "on_fork", "on_progress", "priority"])
def test_an_exception_in_a_callback_comes_out(name):
    def callback(argument):
        calls.append(argument)
        raise LookupError(name)

    calls = []
    error = raised_by(endless if name == "on_progress" else three_ways, LookupError, name,
                      search="custom" if name == "priority" else "dfs", **{name: callback})
    assert len(calls) == 1 and symexe.breaking_input(error) is None


def test_a_callback_must_fit_its_place():
    async def never_runs(input):
        pass

    def body(path):
        kept.append(path.symbol("x", u8))
        bool(kept[-1])

    kept = []
    raised_by(body, TypeError, "async", on_input=never_runs)
    raised_by(body, TypeError, search="custom", priority=lambda input: None)
    raised_by(body, Error, "only in the call", on_fork=lambda fork: kept[-1] > 3)


def test_threads_have_runs_of_their_own():
    def find(wanted):
        def body(path):
            x = path.symbol("x", u8)
            int(x & 15)
            path.check(x != wanted)
        return only_fault(body).input["x"]

    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        assert list(pool.map(find, range(100, 108))) == list(range(100, 108))


def test_a_context_is_freed_with_no_garbage_collection():
    gc.disable()
    try:
        context = Context()
        context.explore(three_ways)
        memory = weakref.ref(context._cx)
        del context
        assert memory() is None
    finally:
        gc.enable()
