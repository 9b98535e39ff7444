"""Calls into shared objects, stand-ins for their functions, and equivalence."""
import os
from pathlib import Path

import pytest
from support import FIXTURES, build_library, needs_engine, only_fault, raised_by

import symexe
from symexe import Bool, Error, Library, Pointer, i8, i32, i64, select, u8, u32


@pytest.fixture(scope="module")
def c(tmp_path_factory):
    return Library(build_library(tmp_path_factory.mktemp("c") / "subject.so",
                                 FIXTURES / "subject.c"))


@needs_engine
def test_a_call_forks_where_the_code_branches(c):
    def body(path):
        x = path.symbol("x", i32)
        result = path.call(c["apply"], c["classify"], x, returns=i32)
        assert result == select(x < -100, -1, i32(x > 100))

    report = symexe.explore(body, merge=False)
    assert report and report.paths >= 2


@needs_engine
def test_arguments_and_results_keep_their_values(c):
    def body(path):
        x = path.symbol("x", i8)
        assert path.call(c["widen"], x, returns=i64) == i64(x)
        assert path.call(c["widen"], u8(x), returns=i64) == i64(x) & 255
        assert path.call(c["widen"], x > 0, returns=i64) == i64(x > 0)
        assert path.call(c["widen"], -5, returns=i8) == -5
        assert path.call(c["is_odd"], x, returns=Bool) == (x % 2 == 1)
        assert path.call(c["sum_of_eight"], *range(7), x, returns=i64) == 21 + 2 * i64(x)
        text = path.alloc_copy("text", b"abc")
        found = path.call(c["find"], text, 3, ord("b"), returns=Pointer)
        assert found == text + 1 and found.size == 3
        null = path.call(c["find"], None, 3, 0, returns=Pointer)
        assert not null and null.size == null.offset == 0
        assert path.call(c["widen"], 0, returns=None) is None

    assert symexe.explore(body)


@needs_engine
def test_a_fault_in_compiled_code_has_its_stack(c):
    def body(path):
        data = path.symbolic_bytes("data", 0, 2)
        path.call(c["find"], data, data.size, 7, returns=Pointer)

    fault = only_fault(body)
    assert (fault.kind, fault.function, fault.confirmed) == ("out-of-bounds-read", "find", True)
    assert fault.file.endswith("subject.c") and fault.frames[0].module.endswith("subject.so")
    assert 7 not in fault.input["data"]


@needs_engine
def test_the_c_library_is_found_by_name_and_exit_ends_a_path(c):
    def body(path):
        text = path.symbolic_bytes("text", 3)
        text[2] = 0
        assert path.call(Library("libc.so.6")["strlen"], text, returns=symexe.u64) <= 2
        path.call(c["leave"], returns=None)
        assert False

    assert symexe.explore(body)


@needs_engine
def test_a_call_takes_sixteen_arguments_at_most(c):
    raised_by(lambda path: path.call(c["zero"], *range(17), returns=None), Error, "more than 16")


def sensor(path, channel, status):
    status.store(i32(channel != 0))
    return path.symbol("value", i32)


@needs_engine
def test_a_function_can_be_replaced(c):
    def body(path):
        path.check(path.call(c["reading"], path.symbol("channel", u8), returns=i32) != 77)

    context = symexe.Context()
    context.replace(c["read_sensor"], sensor, [i32, Pointer])
    (fault,) = context.explore(body).faults
    assert fault.input["value"] == 77 and fault.input["channel"] != 0 and fault.confirmed
    context.replace(c["read_sensor"], c["read_stuck_sensor"])
    assert list(context.explore(body).faults[0].input) == ["channel"]
    context.replace(c["read_sensor"], None)
    assert context.explore(body)
    with pytest.raises(TypeError):
        context.replace(c["read_sensor"], sensor, [int])


@needs_engine
@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("in_body", [True, False])
def test_an_exception_in_a_stand_in_comes_out(c, jobs, in_body):
    class Local(Exception):
        pass

    def stand_in(path, channel):
        if channel == 1234:
            raise Local

    def body(path):
        try:
            path.call(c["reading"], path.symbol("channel", i32), returns=i32)
        except:  # noqa: E722
            pass

    context = symexe.Context(jobs=jobs)
    context.replace(c["read_sensor"], stand_in, [i32])
    with pytest.raises(Local) as caught:
        if in_body:
            context.explore(body)
        else:
            context.equivalent("i32(i32 channel)", c["reading"], c["reading"])
    assert symexe.breaking_input(caught.value) == {"channel": 1234}


@needs_engine
def test_equivalence_and_inverses(c):
    assert symexe.equivalent("u32(u32)", c["twice"], c["doubled"])
    pair = "u32(u32 x)", c["twice"], c["nearly_doubled"]
    (fault,) = symexe.equivalent(*pair).faults
    assert (fault.kind, fault.input, fault.confirmed) == ("mismatch", {"x": 0xbeef}, True)
    assert symexe.equivalent(*pair, replay=fault.input).verdict == "refuted"
    assert symexe.equivalent(*pair, replay=bytes(4)).verdict == "unknown"
    assert symexe.equivalent(*pair, precondition=c["is_small"], jobs=2)

    pair = "u32(u32 x)", c["twice"], c["halved"]
    assert symexe.inverse(*pair).faults[0].input["x"] >= 1 << 31
    assert symexe.inverse(*pair, precondition=c["is_small"])
    with pytest.raises(Error, match="column 5 of the signature"):
        symexe.equivalent("u32(u33)", c["twice"], c["doubled"])
    with pytest.raises(TypeError, match="expected a Function"):
        symexe.equivalent("u32(u32)", c["twice"], abs)


@needs_engine
def test_each_object_uses_its_own_functions():
    """The process has a `toascii` of its own, which the loader would prefer for both."""
    source = "int toascii(int x) { return x + %d; } int entry(int x) { return toascii(x); }"
    old, new = (Library(build_library(f"{name}/libsame.so", source % step, "-fno-builtin",
                                      "-Wl,-soname,libsame.so"))
                for name, step in [("old", 1), ("new", 2)])
    assert symexe.equivalent("i32(i32=0..9)", old["entry"], new["entry"]).verdict == "refuted"


def test_a_library_that_would_run_other_code_is_refused():
    for name in "old", "new":
        build_library(f"{name}/libcore.so", "int core(void) { return 1; }")
        build_library(f"{name}/top.so", "int core(void); int top(void) { return core(); }",
                      f"-L{name}", "-lcore", "-Wl,-rpath,$ORIGIN")
    assert Library("old/top.so")["top"] == Library(Path("old/top.so"))["top"]
    with pytest.raises(Error, match="would use .*old/libcore.so and not .*new/libcore.so"):
        Library("new/top.so")
    os.replace("new/top.so", "old/top.so")
    with pytest.raises(Error, match="has changed since"):
        Library("old/top.so")


def test_what_is_missing_is_named(c):
    with pytest.raises(OSError, match="absent.so"):
        Library("./absent.so")
    with pytest.raises(KeyError, match="subject.so exports no 'absent'"):
        c["absent"]


@pytest.mark.skipif(symexe.has_native_engine(), reason="this build has the native engine")
def test_a_build_with_no_engine_says_so(c):
    for attempt in [lambda: symexe.explore(lambda path: path.call(c["zero"], returns=u32)),
                    lambda: symexe.equivalent("u32(u32)", c["twice"], c["doubled"]),
                    lambda: symexe.Context().replace(c["zero"], sensor)]:
        with pytest.raises(Error, match="no native engine") as caught:
            attempt()
        assert caught.value.code == "unsupported"
