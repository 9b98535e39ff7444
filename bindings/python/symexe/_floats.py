"""Floats of 32 and 64 bits. An operator gives IEEE 754's result, rounded to the nearest."""
import math
import numbers
import struct
from typing import ClassVar, Self, final

from ._integers import Int, plain_int, u32, u64, word_type
from ._library import CData, lib
from ._run import Visit, current_visit, misuse
from ._values import Bool, Real, Value, constant_of

__tracebackhide__ = True


class Float(Real):
    """The base of `f32` and `f64`. Calling one of those makes a constant, or casts as C does."""

    __slots__ = ()
    _word: ClassVar[type[Int]]

    def __init_subclass__(cls) -> None:
        if cls.__module__ != __name__:
            raise TypeError("the float types cannot be extended")
        cls.bits = int(cls.__name__[1:])
        cls._code, cls._word = (lib.SX_F32, u32) if cls.bits == 32 else (lib.SX_F64, u64)

    def __init__(self, value: "Float | Int | float") -> None:
        visit = current_visit()
        if type(self) is Float:
            raise misuse(TypeError("expected symexe.f32 or symexe.f64, not Float"))
        if isinstance(value, (Float, Int)):
            code = value._code if isinstance(value, Float) else word_type(type(value))._code
            self._bind(visit, visit.call(lib.sx_cast, value._use(), code, self._code))
        else:
            self._bind(visit, self._operand(visit, value))

    @classmethod
    def _operand(cls, visit: Visit, value: object) -> CData:
        """A value of just this type, or a plain number, which is rounded to it."""
        if type(value) is cls:
            return value._use()
        if isinstance(value, Value) or not isinstance(value, numbers.Real):
            raise misuse(TypeError(f"expected {cls.__name__}, not {type(value).__name__}; "
                                   f"nothing is converted unasked, so cast as in f64(x)"))
        if isinstance(value, int):
            size = visit.constant(64, plain_int(abs(value), 0, u64.max, "an integer operand"))
            exact = visit.build(lib.sx_ffrom_unsigned, size, cls.bits, lib.SX_TO_NEAREST)
            return visit.build(lib.sx_fneg, exact) if value < 0 else exact
        double = visit.build(lib.sx_const_f64, visit.run.cx, float(value))
        if cls.bits == 64:
            return double
        return visit.build(lib.sx_fconvert, double, cls.bits, lib.SX_TO_NEAREST)

    @classmethod
    def _from_bits(cls, bits: int) -> float:
        number: float
        number, = struct.unpack("<f" if cls.bits == 32 else "<d",
                                bits.to_bytes(cls.bits // 8, "little"))
        return number

    def _describe(self) -> str:
        known = constant_of(self._handle)
        return super()._describe() if known is None else repr(self._from_bits(known))

    def _plain(self) -> float:
        return self._from_bits(int(self.to_bits()))

    def _like(self, handle: CData) -> Self:
        return self._wrap(self._visit, handle)

    def _apply(self, function: CData, *others: object, rounding: int | None = None) -> CData:
        operands = [self._use(), *(self._operand(self._visit, other) for other in others)]
        return self._visit.build(function, *operands, *([] if rounding is None else [rounding]))

    def _rounded(self, function: CData, *others: object) -> Self:
        return self._like(self._apply(function, *others, rounding=lib.SX_TO_NEAREST))

    def _compare(self, function: CData, other: object) -> Bool:
        return Bool._wrap(self._visit, self._apply(function, other))

    def _promoted(self, other: object) -> Self:
        return self._like(self._operand(self._visit, other))

    def __add__(self, other: Self | float) -> Self:
        return self._rounded(lib.sx_fadd, other)

    def __radd__(self, other: float) -> Self:
        return self._promoted(other) + self

    def __sub__(self, other: Self | float) -> Self:
        return self._rounded(lib.sx_fsub, other)

    def __rsub__(self, other: float) -> Self:
        return self._promoted(other) - self

    def __mul__(self, other: Self | float) -> Self:
        return self._rounded(lib.sx_fmul, other)

    def __rmul__(self, other: float) -> Self:
        return self._promoted(other) * self

    def __truediv__(self, other: Self | float) -> Self:
        return self._rounded(lib.sx_fdiv, other)

    def __rtruediv__(self, other: float) -> Self:
        return self._promoted(other) / self

    def __neg__(self) -> Self:
        return self._like(self._apply(lib.sx_fneg))

    def __pos__(self) -> Self:
        return self

    def __abs__(self) -> Self:
        return self._like(self._apply(lib.sx_fabs))

    def __lt__(self, other: Self | float) -> Bool:
        return self._compare(lib.sx_flt, other)

    def __le__(self, other: Self | float) -> Bool:
        return self._compare(lib.sx_fle, other)

    def __gt__(self, other: Self | float) -> Bool:
        return self._compare(lib.sx_fgt, other)

    def __ge__(self, other: Self | float) -> Bool:
        return self._compare(lib.sx_fge, other)

    def __eq__(self, other: object) -> Bool:  # type: ignore[override]
        return Bool(False) if other is None else self._compare(lib.sx_feq, other)

    def __ne__(self, other: object) -> Bool:  # type: ignore[override]
        return ~(self == other)

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __float__(self) -> float:
        return self._plain()

    def __hash__(self) -> int:
        return hash(self._plain())

    def sqrt(self) -> Self:
        """A NaN for a negative number."""
        return self._rounded(lib.sx_fsqrt)

    def fma(self, factor: Self | float, addend: Self | float) -> Self:
        """`self * factor + addend`, rounded once."""
        return self._rounded(lib.sx_fma, factor, addend)

    def fmod(self, divisor: Self | float) -> Self:
        """As C's, which has the sign of the dividend."""
        return self._like(self._apply(lib.sx_fmod, divisor))

    def floor(self) -> Self:
        """This and the next three give a whole number of the same type."""
        return self._like(self._apply(lib.sx_fround, rounding=lib.SX_DOWNWARD))

    def ceil(self) -> Self:
        """Rounds upward."""
        return self._like(self._apply(lib.sx_fround, rounding=lib.SX_UPWARD))

    def trunc(self) -> Self:
        """Rounds towards zero."""
        return self._like(self._apply(lib.sx_fround, rounding=lib.SX_TOWARD_ZERO))

    def rint(self) -> Self:
        """Rounds to the nearest, with ties to even as in Python's `round`."""
        return self._rounded(lib.sx_fround)

    def is_nan(self) -> Bool:
        """Whether it is not a number."""
        return self != self

    def is_finite(self) -> Bool:
        """Whether it is neither infinite nor a NaN."""
        return abs(self) < math.inf

    def within_ulps(self, other: Self | float, ulps: int) -> Bool:
        """Whether both are NaNs, or are at most so many floats apart. The zeros count as one."""
        a, b = self._use(), self._operand(self._visit, other)
        steps = plain_int(ulps, 0, u64.max, "a distance in ULPs")
        return Bool._wrap(self._visit, self._visit.build(lib.sx_fwithin, a, b, steps))

    def to_bits(self) -> Int:
        """The same bits as a `u32` or a `u64`."""
        return self._word._wrap(self._visit, self._use())

    @classmethod
    def from_bits(cls, bits: Int | int) -> Self:
        """The float with the bits of a `u32` or a `u64`."""
        visit = current_visit()
        return cls._wrap(visit, cls._word._operand(visit, bits))


@final
class f32(Float):
    __slots__ = ()


@final
class f64(Float):
    __slots__ = ()
