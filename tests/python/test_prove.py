"""The decorator, within this run of pytest and from outside another."""
import re
import shlex
from pathlib import Path

import pytest
from support import SOURCE, needs_engine, python

import symexe
from symexe import Bool, i8, u8

SAMPLE = """
from __future__ import annotations
import pytest
from symexe import prove, i16, u8

@prove
def test_true(x: u8):
    assert x & 1 <= 1

@pytest.mark.parametrize("bad", [-300, 7])
@prove
def test_assert(x: i16, bad, tmp_path: NotImported):
    assert x != bad

@prove
def test_check(path, x: u8):
    path.check(x != 9, "nine")
    path.check(x != 8, "eight")

@prove(max_paths=2)
def test_unknown(x: u8):
    int(x)

@prove
async def test_async(x: u8):
    pass

@prove
def test_result(x: u8):
    return x > 3

@prove
def test_skip(x: u8):
    pytest.skip()
"""


@symexe.prove
def test_parameters_are_inputs_or_fixtures(x: i8, tmp_path, here: symexe.Path, *, flag: Bool):
    assert (type(x), type(flag), type(here)) == (i8, Bool, symexe.Path) and tmp_path.is_dir()


class TestMethod:
    @pytest.mark.parametrize("step", [1, 2])
    @symexe.prove(search="bfs")
    def test_gets_itself(self, path, step, x: u8):
        path.check(x + step != x)
        assert isinstance(self, TestMethod)


def run_pytest(*arguments, **variables):
    return python("-m", "pytest", "-p", "no:cacheprovider", "--tb=short", "-rA", *arguments,
                  **variables).stdout


def test_a_pass_shows_its_assumptions():
    Path("test_sample.py").write_text("from symexe import *\n"
                                      "@prove(check_division_by_zero='off')\n"
                                      "def test_divides(x: u8):\n"
                                      "    assert u8(9) // x <= 9\n")
    output = run_pytest("-W", "error")
    assert "1 passed" in output
    assert "proved, assuming: inputs that cause division-by-zero are left out" in output


def test_failures_explain_themselves_and_replay():
    Path("test_sample.py").write_text(SAMPLE)
    output = run_pytest()
    assert "6 failed, 1 passed, 1 skipped" in output
    for text in ["assert <i16 -300> != -300", "breaking input: x = -300", "assertion: nine",
                 "test_sample.py:17", "max-paths", "cannot be async", "must return None"]:
        assert text in output
    assert "symexe/_" not in output.partition(" test_check ")[0]
    assert "During handling" not in output
    commands = sorted({line for line in re.findall(r"SYMEXE_REPLAY=.*", output)
                       if "test_assert" in line or "test_check" in line})
    assert len(commands) == 4
    setting, _, node = shlex.split(next(line for line in commands if "[7]" in line))
    assert node == "test_sample.py::test_assert[7]"
    output = run_pytest(SYMEXE_REPLAY=setting.partition("=")[2])
    assert "1 failed, 7 skipped" in output and "assert <i16 7> != 7" in output


def test_a_replay_passes_once_the_fault_is_mended(monkeypatch):
    @symexe.prove(out="out")
    def sample(path, x: u8):
        path.check(x != bad[0])

    bad = [9]
    with pytest.raises(AssertionError, match="x = 9") as caught:
        sample()
    setting = shlex.split(str(caught.value).splitlines()[-1])[0].partition("=")[2]
    assert re.search(r"/out/sample-\w+/faults/0001.ktest$", setting)
    monkeypatch.setenv("SYMEXE_REPLAY", setting)
    with pytest.raises(AssertionError, match="x = 9"):
        sample()
    bad[0] = 8
    sample()


def test_the_environment_overrides_a_tests_options(monkeypatch):
    @symexe.prove(max_paths=1)
    def sample(x: u8):
        bool(x)

    with pytest.raises(AssertionError, match="max-paths"):
        sample()
    monkeypatch.setenv("SYMEXE_OPTIONS", "max-paths=2000")
    sample()


def test_a_failure_is_shown_even_if_it_cannot_be_saved():
    @symexe.prove
    def sample(x: u8):
        assert x != 3

    Path("symexe-failures").write_text("in the way")
    with pytest.raises(AssertionError) as caught:
        sample()
    assert caught.value.__notes__[0] == "breaking input: x = 3"
    assert "Could not save" in caught.value.__notes__[1]


def test_the_example_of_a_model():
    result = python(SOURCE / "examples/python/packet.py")
    assert result.returncode == 0, result.stdout
    assert re.search(r"refuted.*out-of-bounds-read.*proved", result.stdout, re.DOTALL)


@needs_engine
def test_the_example_of_tests():
    assert "4 passed" in run_pytest(SOURCE / "examples/python/test_varint.py")
