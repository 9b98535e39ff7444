"""Floats, against Python's own."""
import itertools
import math
import operator
import struct

import pytest
from support import only_fault, raised_by

import symexe
from symexe import f32, f64, i32, u8, u32

SAMPLES = [0.0, -0.0, 0.1, -2.5, 3.0, 1e-310, 1e300, math.inf, math.nan]


def same(found, expected):
    return repr(float(found)) == repr(float(expected))


def prove(body):
    report = symexe.explore(body)
    assert report.verdict == "proved", report


@pytest.mark.parametrize("function", [operator.add, operator.sub, operator.mul, operator.truediv,
                                      operator.lt, operator.le, operator.gt, operator.ge,
                                      operator.eq, operator.ne])
def test_operators_give_pythons_result(function):
    def body(path):
        for a, b in itertools.product(SAMPLES, SAMPLES):
            if b != 0 or function is not operator.truediv:
                assert same(function(f64(a), b), function(a, b))
                assert same(function(a, f64(b)), function(a, b))

    prove(body)


def test_methods_give_the_math_modules_result():
    def body(path):
        for x in [0.1, -2.5, 3.5, 1e300]:
            number = f64(x)
            assert number.floor() == float(math.floor(x)) and number.ceil() == float(math.ceil(x))
            assert number.trunc() == float(math.trunc(x)) and number.rint() == float(round(x))
            assert same(abs(-number).sqrt(), math.sqrt(abs(x))) and same(+number, x)
            assert same(number.fmod(0.3), math.fmod(x, 0.3)) and same(number.fma(2, -1), 2 * x - 1)
            assert number.within_ulps(math.nextafter(x, 0), 1) and number.is_finite()
            assert not number.within_ulps(math.nextafter(x, 0), 0) and number
        assert (f64(0) / 0).is_nan() and f64(1) / 0 == math.inf
        assert f32(0.1).to_bits() == struct.unpack("<I", struct.pack("<f", 0.1))[0]
        assert f"{f32.from_bits(0x3fc00000):.2f}" == "1.50" and i32(f64(-2.9)) == -2

    prove(body)


def test_an_input_is_a_float():
    def body(path):
        x = path.symbol("x", f32)
        path.assume((x > 0) & (x <= 2 ** 24))
        path.check(x + 1 != x)

    assert only_fault(body).input["x"] == 2.0 ** 24


def test_a_cast_that_does_not_fit_is_a_fault():
    def body(path):
        u8(path.symbol("x", f64))

    assert only_fault(body).kind == "signed-overflow"


@symexe.prove
def test_a_clamped_float_survives_memory(path, x: f32, n: u8):
    clamped = symexe.select(x > 1, 1, symexe.select(x >= 0, x, 0))
    cell = path.alloc("cell", 4)
    cell.store(clamped * f32(n), "big")
    assert u32(cell.load(f32, "big")) <= 255


@pytest.mark.parametrize("body", [lambda path: f32(1) + f64(1), lambda path: f32(1) * u8(1),
                                  lambda path: u8(1) + f32(1), lambda path: f64("1"),
                                  lambda path: symexe.Float(1), lambda path: f32(1) // 2])
def test_nothing_is_converted_unasked(body):
    raised_by(body, TypeError)
