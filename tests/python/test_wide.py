"""Integers of more than 64 bits, against Python's own."""
import operator
import random

import pytest
from support import only_fault, raised_by

import symexe
from symexe import i8, i128, i256, i512, u8, u64, u128, u256, u512

WIDE = [u128, i128, u256, i256, u512, i512]
OPERATORS = [operator.add, operator.sub, operator.mul, operator.floordiv, operator.mod,
             operator.xor, operator.lshift, operator.rshift]


def samples(kind, chance):
    root = 1 << kind.bits // 2
    return [kind.min, kind.max, 0, 1, root, root - 1, chance.randint(kind.min, kind.max),
            *([-1, -root] if kind.signed else [])]


def wrapped(kind, number):
    return (number - kind.min) % (1 << kind.bits) + kind.min


@pytest.mark.parametrize("kind", WIDE)
@pytest.mark.parametrize("function", OPERATORS)
def test_operators_give_pythons_result_or_a_fault(kind, function):
    chance = random.Random(kind.bits)
    shifts = function in (operator.lshift, operator.rshift)
    pairs = [(a, b) for a in samples(kind, chance)
             for b in ([0, 1, 65, kind.bits - 1, kind.bits] if shifts else samples(kind, chance))]
    finished = set()

    def body(path):
        a, b = path.choose("pair", pairs)
        assert int(function(kind(a), b)) == function(a, b)
        finished.add((a, b))

    def fits(a, b):
        is_defined = b < kind.bits if shifts else b or function not in OPERATORS[3:5]
        return is_defined and kind.min <= function(a, b) <= kind.max

    symexe.explore(body, check_unsigned_wrap=True, max_faults="unlimited")
    assert finished == {pair for pair in pairs if fits(*pair)}


@pytest.mark.parametrize("kind", WIDE)
def test_casts_rotations_and_memory(kind):
    def body(path):
        number = path.choose("number", samples(kind, random.Random(1)))
        x, bits = kind(number), number % (1 << kind.bits)
        for goal in i8, u64, u128, i256, u512:
            assert int(goal(x)) == wrapped(goal, number)
        assert int(x.rotate_left(70)) == wrapped(kind, bits << 70 | bits >> kind.bits - 70)
        place = path.alloc("place", kind.bits // 8)
        place.store(x, "big")
        assert int(place[0]) == bits >> kind.bits - 8
        assert place.load(kind, "big") == x and place.load(kind) == x.byteswap()

    assert symexe.explore(body)


def test_a_wide_input_is_found_and_replayed():
    def body(path):
        path.check(path.symbol("x", u256) + 5 != 1 << 200)

    found = only_fault(body).input
    assert int.from_bytes(found["x"], "little") == (1 << 200) - 5
    assert symexe.replay(body, found).verdict == "refuted"


def test_the_options_for_checks_apply():
    def divide(path):
        u128(7) // u128(path.symbol("n", u8))

    def narrow(path):
        u64(u128(path.symbol("n", u64)) + 1)

    assert only_fault(divide).message == "u128 division by zero"
    assert "division-by-zero" in symexe.explore(divide, check_division_by_zero=False).assumptions[0]
    assert symexe.explore(narrow).paths == 1
    assert symexe.explore(narrow, check_lossy_cast="fork").paths == 2
    assert only_fault(narrow, check_lossy_cast=True).input["n"] == u64.max
    assert only_fault(lambda path: u128(i8(-1)) and None, check_sign_change=True)


def test_no_wide_value_is_cut_short_unasked():
    raised_by(lambda path: path.alloc("block", u128(1)), TypeError, "too wide")
    raised_by(lambda path: path.alloc("block", 1) + u128(1), TypeError, "too wide")
    assert only_fault(lambda path: path.alloc("block", 15).load(u128)).kind == "out-of-bounds-read"
