"""Manual driving, against the same programs as bodies."""
import pytest

import symexe
from symexe import Error, u8


def step(x, count):
    return x * 3 + count


def as_a_body(path):
    x = path.symbol("x", u8)
    for count in range(4):
        if x & 16 != 0:
            x = step(x, count)
    path.check(x != 77, "unlucky")


def by_hand(**settings):
    with symexe.drive(**settings) as driver:
        with driver.new_path() as first:
            first.state = first.symbol("x", u8), 0
            first.schedule()
        for path in driver:
            with path:
                x, count = path.state
                if count == 4:
                    path.check(x != 77, "unlucky")
                    path.finish()
                    continue
                for side, after in zip(path.fork(x & 16 != 0), (step(x, count), x)):
                    if side:
                        side.state = after, count + 1
                        side.schedule()
    return driver.report


@pytest.mark.parametrize("search", ["dfs", "bfs"])
def test_it_finds_what_a_body_does(search):
    inputs = []
    report, expected = by_hand(search=search, on_input=inputs.append), symexe.explore(as_a_body)
    assert (report.verdict, report.paths, report.complete) == ("refuted", expected.paths, True)
    assert len(inputs) == report.paths and report.faults[0].file == __file__
    assert symexe.replay(as_a_body, report.faults[0].input).verdict == "refuted"


def test_a_limit_ends_the_loop():
    assert "max-paths" in by_hand(max_paths=1).gaps[0]


@pytest.mark.parametrize("ending, verdict", [("finish", "proved"), ("drop", "unknown"),
                                             ("schedule", "unknown")])
def test_only_finished_paths_prove(ending, verdict):
    with symexe.drive() as driver:
        with driver.new_path() as path:
            _, other = path.fork(path.symbol("x", u8) > 9)
            assert path.fork(False) == (None, path) and u8(3) == 3 and int(u8(3)) == 3
        path.finish()
        getattr(other, ending)()
    assert driver.report.verdict == verdict


def test_a_path_that_dies_leaves_its_block():
    with symexe.drive() as driver:
        with driver.new_path():
            u8(1) // u8(0)
            pytest.fail("the path went on")
    assert driver.report.complete and driver.report.faults[0].kind == "division-by-zero"


def test_a_path_follows_a_seed():
    flips = []
    with symexe.drive(on_input=flips.append) as driver, driver.new_path() as path:
        x = path.symbol("x", u8)
        path.follow(b"\x05")
        assert x < 9
        path.finish()
    assert flips[0]["x"] >= 9


def test_an_exception_has_its_input_and_rules_out_a_proof():
    with symexe.drive() as driver:
        with pytest.raises(KeyError) as caught, driver.new_path() as path:
            path.assume(path.symbol("x", u8) == 7)
            raise KeyError
        path.finish()
    assert symexe.breaking_input(caught.value)["x"] == 7 and driver.report.verdict == "unknown"


@pytest.mark.parametrize("mistake, complaint", [
    (lambda path, other, x: bool(x > 1), "fork"),
    (lambda path, other, x: other.assume(True), "not the one"),
    (lambda path, other, x: other.__enter__(), "inside another"),
    (lambda path, other, x: (path.finish(), x + 1), "until that path has ended"),
    (lambda path, other, x: (other.drop(), other.drop()), "has ended"),
])
def test_a_mistake_ends_the_run_even_if_it_is_caught(mistake, complaint):
    context = symexe.Context()
    with pytest.raises(Error, match=complaint), context.drive() as driver:
        with driver.new_path() as path, pytest.raises(Error):
            mistake(path, driver.new_path(), path.symbol("x", u8))
    pytest.raises(Error, getattr, driver, "report")
    assert context.explore(lambda path: None)
