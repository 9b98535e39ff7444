"""Each way in which Python could make a proof of something false."""
import dataclasses
import enum
import fractions
import functools
import itertools
import pickle
import struct
import sys
import threading
import traceback

import pytest
from support import invert_a_hash, only_fault, python, raised_by

import symexe
from symexe import Bool, Error, breaking_input, i8, u8, u16, u32


@dataclasses.dataclass(frozen=True)
class FrozenError(Exception):
    pass


@pytest.mark.parametrize("error", [ValueError("no"), StopIteration(), SystemExit(0), FrozenError(),
                                   GeneratorExit(), KeyboardInterrupt(), MemoryError()], ids=repr)
def test_an_exception_comes_out_itself_with_its_input(error):
    def body(path):
        if path.symbol("x", i8) == -77:
            raise error

    context = symexe.Context()
    for _ in range(2):
        with pytest.raises(BaseException) as caught:
            context.explore(body)
        assert caught.value is error and error.__notes__ == ["breaking input: x = -77"]
    assert breaking_input(error) == {"x": -77}
    assert "body" in [frame.name for frame in traceback.extract_tb(error.__traceback__)]
    assert context.explore(lambda path: None)


def test_a_failed_assert_gives_an_input_that_replays():
    def body(path):
        x = path.symbol("x", u32)
        assert x * 3 != 1, f"{x:#x}"

    error = raised_by(body, AssertionError, "0xaaaaaaab")
    input = breaking_input(pickle.loads(pickle.dumps(error)))
    assert input == {"x": 0xaaaaaaab}
    with pytest.raises(AssertionError, match="0xaaaaaaab"):
        symexe.replay(body, input)
    assert breaking_input(ValueError()) is None


def test_the_saved_report_of_a_run_that_raised_is_invalid(tmp_path):
    raised_by(lambda path: 1 // 0, ZeroDivisionError, out=tmp_path / "out")
    assert '"invalid"' in (tmp_path / "out/report.json").read_text()


class Colour(enum.IntEnum):
    RED = 77


def is_colour(x):
    try:
        return bool(Colour(x))
    except ValueError:
        return False


def matches(x):
    match x:
        case 77:
            return True
    return False


@pytest.mark.parametrize("is_77", [
    lambda x: x in {77, 300}, lambda x: {77: True}.get(x, False), lambda x: x in [None, 77],
    lambda x: x in range(77, 78), lambda x: x in b"M", lambda x: len({x, 77}) == 1,
    lambda x: len(range(x)) == 77, lambda x: len(x * [0]) == len("a" * x) == 77,
    lambda x: list(range(256))[x] == 77, lambda x: int(x) == 77, lambda x: float(x) == 77.0,
    lambda x: str(x) == "77", lambda x: f"{x:02x}" == "4d", lambda x: "%d %s" % (x, x) == "77 77",
    lambda x: chr(x) == "M", lambda x: bytes([x]) == struct.pack("B", x) == b"M",
    lambda x: (x, 1) == (77, 1), lambda x: sorted([78, x, 76])[1] is x and 76 != x != 78,
    lambda x: {True: 1, False: 0}[x == 77], lambda x: str(x == 77) == "True",
    lambda x: [0, 1][x == 77], is_colour, matches])
def test_python_sees_every_value(is_77):
    def body(path):
        x = path.symbol("x", u8)
        path.assume((70 < x) & (x < 80))
        path.check(not is_77(x))

    report = symexe.explore(body)
    assert report.complete and [fault.input for fault in report.faults] == [{"x": 77}]
    assert report.faults[0].confirmed


def test_too_many_values_are_unknown():
    def body(path):
        hash(path.symbol("x", u32))

    assert "max-paths" in symexe.explore(body, max_paths=20).reason


@pytest.mark.parametrize("kind, mistake", [
    (OverflowError, lambda p, x: x == -1), (OverflowError, lambda p, x: x < 256),
    (OverflowError, lambda p, x: x + 256), (OverflowError, lambda p, x: x & 256),
    (OverflowError, lambda p, x: u8(-1)), (OverflowError, lambda p, x: i8(x) & 255),
    (OverflowError, lambda p, x: x << -1), (OverflowError, lambda p, x: 256 >> x),
    (OverflowError, lambda p, x: x * 10 ** 5000), (OverflowError, lambda p, x: p.alloc("a", -1)),
    (TypeError, lambda p, x: x == 7.0), (TypeError, lambda p, x: x != "7"),
    (TypeError, lambda p, x: 7.5 > x), (TypeError, lambda p, x: x == fractions.Fraction(7)),
    (TypeError, lambda p, x: x + 0.5), (TypeError, lambda p, x: 0.5 * x),
    (TypeError, lambda p, x: x / 2), (TypeError, lambda p, x: 2 ** x),
    (TypeError, lambda p, x: round(x)), (TypeError, lambda p, x: x + u16(x)),
    (TypeError, lambda p, x: x < i8(x)), (TypeError, lambda p, x: sum([x > 1, x > 2])),
    (TypeError, lambda p, x: x + (x > 1)), (TypeError, lambda p, x: (x > 1) == 1),
    (TypeError, lambda p, x: p.check(x)), (TypeError, lambda p, x: p.check(~True)),
    (TypeError, lambda p, x: p.check((x > 1, "message"))), (TypeError, lambda p, x: p.assume(None)),
    (TypeError, lambda p, x: p.symbol("y", int)), (TypeError, lambda p, x: symexe.Int(1)),
    (TypeError, lambda p, x: p.symbol(b"y", u8)), (ValueError, lambda p, x: p.symbol("\0", u8)),
    (TypeError, lambda p, x: symexe.select(x > 1, 1, 0)), (TypeError, lambda p, x: u8(1.0)),
    (TypeError, lambda p, x: p.alloc("a", 4).store(7)), (TypeError, lambda p, x: p.concretize(7)),
    (TypeError, lambda p, x: p.alloc("a", 4)[0:2]), (TypeError, lambda p, x: p.alloc("a", 4) == 0),
    (ValueError, lambda p, x: p.alloc("a", 4).load(u16, "network")),
    (TypeError, lambda p, x: p.call(len, returns=None)),
    (AttributeError, lambda p, x: x.bit_length()),
    (Error, lambda p, x: p.symbol("", u8)), (Error, lambda p, x: p.choose("c", []))])
def test_a_misuse_comes_out_even_if_it_is_caught(kind, mistake):
    def body(path):
        x = path.symbol("x", u8)
        try:
            mistake(path, x)
        except Exception:
            return

    raised_by(body, kind)


def test_an_ordinary_exception_may_be_caught():
    def body(path):
        try:
            "abc"[path.symbol("x", u8) & 3]
        except IndexError:
            pass

    assert symexe.explore(body).paths == 4


def swallowing(action):
    def body(path):
        x = path.symbol("x", u8)
        for step in action, lambda path, x: path.check(x != x, "after the end"):
            try:
                step(path, x)
            except:  # noqa: E722
                pass
    return body


def test_a_body_cannot_go_on_after_its_path_ends():
    report = symexe.explore(swallowing(lambda path, x: path.assume(False)))
    assert (report.verdict, report.paths, report.faults) == ("unknown", 0, ())
    assert "why" in symexe.explore(swallowing(lambda path, x: path.give_up("why"))).reason
    assert only_fault(swallowing(lambda path, x: x // 0)).kind == "division-by-zero"


def test_the_end_of_a_path_runs_finally_and_passes_except_exception():
    events = []

    def body(path):
        try:
            path.assume(False)
        except Exception:
            events.append("except")
        finally:
            events.append("finally")
        events.append("after")

    assert not symexe.explore(body) and events == ["finally"]


def test_the_end_of_one_path_does_not_end_another():
    kept = []

    def body(path):
        if path.symbol("first", Bool):
            try:
                path.assume(False)
            except BaseException as end:
                kept.append(end)
        raise kept[0]

    raised_by(body, Error, "ended one path")


def generator(path):
    yield path.check(False)


async def coroutine(path):
    path.check(False)


async def asynchronous_generator(path):
    yield path.check(False)


@pytest.mark.parametrize("body", [
    generator, coroutine, asynchronous_generator, functools.partial(generator), lambda path: False,
    lambda path: path.symbol("x", u8) > 5, lambda: None, None])
def test_a_body_must_run_and_return_nothing(body):
    raised_by(body, TypeError)


@pytest.mark.parametrize("use", [
    lambda old, new: old + 1, lambda old, new: new + old, lambda old, new: bool(old),
    lambda old, new: u16(old), lambda old, new: str(old), lambda old, new: new.rotate_left(old),
    lambda old, new: symexe.select(new > 1, old, old), lambda old, new: abs(old)])
def test_a_value_serves_one_call_of_one_body(use):
    kept = []

    def body(path):
        kept.append(path.symbol("x", u8))
        if len(kept) == 1:
            bool(kept[0])
            return
        try:
            use(kept[0], kept[-1])
        except Error:
            pass

    raised_by(body, Error, "only in the call")  # from the earlier path
    raised_by(body, Error, "only in the call")  # from a context that is gone


def test_nothing_symbolic_works_outside_a_body():
    kept = []
    symexe.explore(lambda path: kept.extend([path, path.alloc("block", 1)]))
    for use in lambda: kept[0].check(True), lambda: kept[1][0], lambda: kept[1].size, lambda: u8(1):
        with pytest.raises(Error):
            use()


def test_runs_nest_but_share_no_values():
    def body(path):
        x = path.symbol("x", u8)
        assert symexe.explore(lambda inner: inner.check(inner.symbol("y", u8) >= 0))
        path.check(x != 3)

    def sharing(path):
        x = path.symbol("x", u8)
        with pytest.raises(Error):
            symexe.explore(lambda inner: inner.check(x != 3))

    assert only_fault(body).input == {"x": 3}
    raised_by(sharing, Error, "only in the call")
    context = symexe.Context()
    with pytest.raises(Error, match="in a run"):
        context.explore(lambda path: context.explore(body))


@pytest.mark.parametrize("use", [lambda path, x: path.check(False), lambda path, x: str(x)])
def test_another_thread_cannot_use_the_path(use):
    def body(path):
        def check():
            with pytest.raises(Error):
                use(path, x)

        x = path.symbol("x", u8)
        thread = threading.Thread(target=check)
        thread.start()
        thread.join()

    raised_by(body, Error, "in its thread")


@pytest.mark.parametrize("later", [lambda x: None, lambda x: bool(x > 6)])
def test_a_body_that_is_not_deterministic_is_an_error(later):
    calls = itertools.count()

    def body(path):
        x = path.symbol("x", u8)
        later(x) if next(calls) else bool(x > 5)

    assert raised_by(body, Error, "not deterministic").code == "state"


@pytest.mark.parametrize("call", ["explore(print)", "replace(symexe.Function('f', 1), print)"])
def test_python_without_asserts_proves_nothing(call):
    result = python("-O", "-c", f"import symexe; symexe.Context().{call}")
    assert "symexe.Error: python -O removes assert statements" in result.stdout


@pytest.mark.filterwarnings("error")  # which is all that cffi gives for a hook that fails
def test_the_recursion_limit_is_no_proof():
    def at_depth(depth):
        return at_depth(depth - 1) if depth else context.explore(lambda path: path.check(False))

    context, outcomes = symexe.Context(), set()
    room = sys.getrecursionlimit() - len(traceback.extract_stack())
    for depth in range(room - 120, room):
        try:
            outcomes.add(at_depth(depth).verdict)
        except RecursionError:
            outcomes.add("too deep")
    assert outcomes == {"refuted", "too deep"}
    raised_by(lambda path: at_depth(room), RecursionError)


def test_only_a_proof_is_true():
    def pinned(path):
        assert isinstance(path.concretize(path.symbol("x", i8)), int)

    for body, verdict in [(lambda path: None, "proved"), (pinned, "unknown"),
                          (lambda path: path.check(False), "refuted")]:
        report = symexe.explore(body)
        assert report.verdict == verdict
        assert bool(report) == bool(report.verdict) == (verdict == "proved")


def test_an_undecided_question_is_no_answer():
    class Asking:
        def __init__(self, path):
            self.symbol, self.possible = path.symbol, path.possible

        def check(self, condition):
            assert not self.possible(~condition)

    report = symexe.explore(lambda path: invert_a_hash(Asking(path)), solver_timeout=0.05)
    assert report.verdict == "unknown" and "could not tell" in " ".join(report.gaps)
