"""Integers of fixed width. An operator gives Python's result, wrapped to the type."""
import numbers
import operator
from typing import Any, ClassVar, Self, final

from ._library import CData, lib
from ._run import Visit, current_visit, misuse
from ._values import Bool, Real, Value, constant_of
from ._wide import Arithmetic

__tracebackhide__ = True


def plain_int(value: Any, least: int, most: int, role: str) -> int:
    """A Python integer in a range. A symbolic one forks for each of its values."""
    if not hasattr(type(value), "__index__"):
        raise misuse(TypeError(f"expected an integer for {role}, not {type(value).__name__}"))
    number = operator.index(value)
    if not least <= number <= most:
        shown = number if number.bit_length() <= 128 else f"a number of {number.bit_length()} bits"
        raise misuse(OverflowError(f"{shown} does not fit {role}, which takes {least} to {most}"))
    return number


def _has_own_operators(other: object) -> bool:
    """Whether it gets its turn, as a pointer does in `n + p` and a list in `n * [0]`."""
    return not isinstance(other, (int, Int, Real, Bool, numbers.Number))


class Int(Value):
    """The base of `u8` to `i512`. Calling one of those makes a constant, or casts as C does."""

    __slots__ = ()
    bits: ClassVar[int]
    signed: ClassVar[bool]
    min: ClassVar[int]
    max: ClassVar[int]
    _code: ClassVar[int]  # the library's, which has none above 64 bits

    def __init_subclass__(cls) -> None:
        if cls.__module__ != __name__:
            raise TypeError("the integer types cannot be extended")
        cls.bits, cls.signed = int(cls.__name__[1:]), cls.__name__[0] == "i"
        cls.min = -(1 << cls.bits - 1) if cls.signed else 0
        cls.max = cls.min + (1 << cls.bits) - 1
        cls._code = getattr(lib, f"SX_{cls.__name__.upper()}") if cls.bits <= 64 else lib.SX_VOID

    def __init__(self, value: "Int | Real | Bool | int") -> None:
        visit = current_visit()
        integer_type(type(self))
        if isinstance(value, Int) and max(self.bits, value.bits) > 64:
            handle = Arithmetic(visit, value.bits, value.signed).cast(
                value._use(), Arithmetic(visit, self.bits, self.signed))
        elif isinstance(value, (Int, Real)):
            handle = visit.call(lib.sx_cast, value._use(), value._code, word_type(type(self))._code)
        elif isinstance(value, Bool):
            handle = visit.build(lib.sx_zext, value._use(), self.bits)
        else:
            handle = self._operand(visit, value)
        self._bind(visit, handle)

    @classmethod
    def _operand(cls, visit: Visit, value: object, as_mask: bool = False) -> CData:
        """A value of just this type, or a number that fits it. A mask such as ~15 fits too."""
        if type(value) is cls:
            return value._use()
        if isinstance(value, Value):
            raise misuse(TypeError(f"expected {cls.__name__}, not {type(value).__name__}; "
                                   f"nothing is converted unasked, so cast as in u32(x)"))
        least = -(1 << cls.bits) if as_mask and not cls.signed else cls.min
        return visit.constant(cls.bits, plain_int(value, least, cls.max, cls.__name__))

    @classmethod
    def _from_bits(cls, bits: int) -> int:
        return bits - (1 << cls.bits) if bits > cls.max else bits

    def _resized(self, bits: int) -> CData:
        function = lib.sx_trunc if bits < self.bits else lib.sx_sext if self.signed else lib.sx_zext
        return self._visit.build(function, self._handle, bits)

    def _describe(self) -> str:
        known = constant_of(self._handle)
        return super()._describe() if known is None else str(self._from_bits(known))

    def _plain(self) -> int:
        return self._settled_by(lib.sx_enumerate)

    def _words(self) -> list[CData]:
        """Pieces of at most 64 bits, the lowest first."""
        if self.bits <= 64:
            return [self._use()]
        return [self._visit.build(lib.sx_extract, self._handle, low, 64)
                for low in range(0, self.bits, 64)]

    def _settled_by(self, function: CData) -> int:
        return self._from_bits(sum(int(self._visit.call(function, word)) << 64 * index
                                   for index, word in enumerate(self._words())))

    def _like(self, handle: CData) -> Self:
        return self._wrap(self._visit, handle)

    def _compute(self, a: CData, op: int, b: CData) -> CData:
        if self.bits > 64:
            return Arithmetic(self._visit, self.bits, self.signed).compute(a, op, b)
        return self._visit.call(lib.sx_compute, self._code, a, op, b)

    def _arithmetic(self, op: int, other: object, reflected: bool = False) -> Self:
        if _has_own_operators(other):
            return NotImplemented
        a, b = self._use(), self._operand(self._visit, other)
        return self._like(self._compute(b, op, a) if reflected else self._compute(a, op, b))

    def _floored(self, op: int, other: object, reflected: bool = False) -> Self:
        if not self.signed or _has_own_operators(other):
            return self._arithmetic(op, other, reflected)
        visit, build = self._visit, self._visit.build
        a, b = self._use(), self._operand(visit, other)
        if reflected:
            a, b = b, a
        zero, one, minus_one = (visit.constant(self.bits, number) for number in (0, 1, -1))
        if op == lib.SX_REM:  # the minimum % -1 is 0, though its quotient does not fit
            b = build(lib.sx_ite, build(lib.sx_eq, b, minus_one), one, b)
        truncated = self._compute(a, op, b)
        rest = build(lib.sx_srem, a, b)
        rounded_up = build(lib.sx_and, build(lib.sx_ne, rest, zero),
                           build(lib.sx_slt, build(lib.sx_xor, rest, b), zero))
        correction = build(lib.sx_ite, rounded_up, b if op == lib.SX_REM else minus_one, zero)
        return self._like(build(lib.sx_add, truncated, correction))

    def _bitwise(self, function: CData, other: object) -> Self:
        if _has_own_operators(other):
            return NotImplemented
        a, b = self._use(), self._operand(self._visit, other, as_mask=True)
        return self._like(self._visit.build(function, a, b))

    def _shift(self, op: int, count: object) -> Self:
        if _has_own_operators(count):
            return NotImplemented
        a = self._use()
        b = count._use() if isinstance(count, Int) else u64._operand(self._visit, count)
        return self._like(self._compute(a, op, b))

    def _rotate(self, function: CData, count: object) -> Self:
        a = self._use()
        word = count._resized(64) if isinstance(count, Int) else word_of(self._visit, count)
        fitted = self._visit.build(lib.sx_zext if self.bits > 64 else lib.sx_trunc, word, self.bits)
        return self._like(self._visit.build(function, a, fitted))

    def _compare(self, if_unsigned: CData, if_signed: CData, other: object) -> Bool:
        a, b = self._use(), self._operand(self._visit, other)
        function = if_signed if self.signed else if_unsigned
        return Bool._wrap(self._visit, self._visit.build(function, a, b))

    def __add__(self, other: Self | int) -> Self:
        return self._arithmetic(lib.SX_ADD, other)

    def __radd__(self, other: int) -> Self:
        return self._arithmetic(lib.SX_ADD, other, reflected=True)

    def __sub__(self, other: Self | int) -> Self:
        return self._arithmetic(lib.SX_SUB, other)

    def __rsub__(self, other: int) -> Self:
        return self._arithmetic(lib.SX_SUB, other, reflected=True)

    def __mul__(self, other: Self | int) -> Self:
        return self._arithmetic(lib.SX_MUL, other)

    def __rmul__(self, other: int) -> Self:
        return self._arithmetic(lib.SX_MUL, other, reflected=True)

    def __floordiv__(self, other: Self | int) -> Self:
        return self._floored(lib.SX_DIV, other)

    def __rfloordiv__(self, other: int) -> Self:
        return self._floored(lib.SX_DIV, other, reflected=True)

    def __mod__(self, other: Self | int) -> Self:
        return self._floored(lib.SX_REM, other)

    def __rmod__(self, other: int) -> Self:
        return self._floored(lib.SX_REM, other, reflected=True)

    def __divmod__(self, other: Self | int) -> tuple[Self, Self]:
        return self // other, self % other

    def __rdivmod__(self, other: int) -> tuple[Self, Self]:
        return other // self, other % self

    def __and__(self, other: Self | int) -> Self:
        return self._bitwise(lib.sx_and, other)

    def __or__(self, other: Self | int) -> Self:
        return self._bitwise(lib.sx_or, other)

    def __xor__(self, other: Self | int) -> Self:
        return self._bitwise(lib.sx_xor, other)

    __rand__, __ror__, __rxor__ = __and__, __or__, __xor__

    def __lshift__(self, count: "Int | int") -> Self:
        return self._shift(lib.SX_SHL, count)

    def __rlshift__(self, other: int) -> Self:
        return self._like(self._operand(self._visit, other)) << self

    def __rshift__(self, count: "Int | int") -> Self:
        return self._shift(lib.SX_SHR, count)

    def __rrshift__(self, other: int) -> Self:
        return self._like(self._operand(self._visit, other)) >> self

    def __neg__(self) -> Self:
        return 0 - self

    def __pos__(self) -> Self:
        return self

    def __invert__(self) -> Self:
        return self._like(self._visit.build(lib.sx_not, self._handle))

    def __abs__(self) -> Self:
        build, zero, negative = self._visit.build, self._operand(self._visit, 0), (self < 0)._handle
        return self._like(self._compute(build(lib.sx_ite, negative, zero, self._handle), lib.SX_SUB,
                                        build(lib.sx_ite, negative, self._handle, zero)))

    def __lt__(self, other: Self | int) -> Bool:
        return self._compare(lib.sx_ult, lib.sx_slt, other)

    def __le__(self, other: Self | int) -> Bool:
        return self._compare(lib.sx_ule, lib.sx_sle, other)

    def __gt__(self, other: Self | int) -> Bool:
        return self._compare(lib.sx_ugt, lib.sx_sgt, other)

    def __ge__(self, other: Self | int) -> Bool:
        return self._compare(lib.sx_uge, lib.sx_sge, other)

    def __eq__(self, other: object) -> Bool:  # type: ignore[override]
        return Bool(False) if other is None else self._compare(lib.sx_eq, lib.sx_eq, other)

    def __ne__(self, other: object) -> Bool:  # type: ignore[override]
        return ~(self == other)

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __index__(self) -> int:
        return self._plain()

    def __hash__(self) -> int:
        return hash(self._plain())

    def c_div(self, other: Self | int) -> Self:
        """C's `/`, which rounds towards zero."""
        return self._like(self._compute(self._use(), lib.SX_DIV, self._operand(self._visit, other)))

    def c_rem(self, other: Self | int) -> Self:
        """C's `%`, which has the sign of the dividend."""
        return self._like(self._compute(self._use(), lib.SX_REM, self._operand(self._visit, other)))

    def rotate_left(self, count: "Int | int") -> Self:
        """The count is taken modulo the width."""
        return self._rotate(lib.sx_rotl, count)

    def rotate_right(self, count: "Int | int") -> Self:
        """The count is taken modulo the width."""
        return self._rotate(lib.sx_rotr, count)

    def byteswap(self) -> Self:
        """The same bytes in the opposite order."""
        return self._like(self._visit.build(lib.sx_bswap, self._handle))


@final
class u8(Int):
    __slots__ = ()


@final
class i8(Int):
    __slots__ = ()


@final
class u16(Int):
    __slots__ = ()


@final
class i16(Int):
    __slots__ = ()


@final
class u32(Int):
    __slots__ = ()


@final
class i32(Int):
    __slots__ = ()


@final
class u64(Int):
    __slots__ = ()


@final
class i64(Int):
    __slots__ = ()


@final
class u128(Int):
    __slots__ = ()


@final
class i128(Int):
    __slots__ = ()


@final
class u256(Int):
    __slots__ = ()


@final
class i256(Int):
    __slots__ = ()


@final
class u512(Int):
    __slots__ = ()


@final
class i512(Int):
    __slots__ = ()


def integer_type(kind: object) -> type[Int]:
    if not (isinstance(kind, type) and issubclass(kind, Int)) or kind is Int:
        raise misuse(TypeError(f"expected a type such as symexe.u32, not {kind!r}"))
    return kind


def word_type(kind: object) -> type[Int]:
    """For what must fit a register: an argument, a result, a size or a distance."""
    integer = integer_type(kind)
    if integer.bits > 64:
        raise misuse(TypeError(f"{integer.__name__} is too wide here; cast it, as in u64(x)"))
    return integer


def word_of(visit: Visit, value: object) -> CData:
    """Any integer as 64 bits, extended by its own sign."""
    if isinstance(value, Int):
        word_type(type(value))
        return value._resized(64)
    if isinstance(value, Bool):
        return visit.build(lib.sx_zext, value._use(), 64)
    return visit.constant(64, plain_int(value, i64.min, u64.max, "64 bits"))


def size_of(visit: Visit, value: object) -> CData:
    """A negative symbolic size is a huge one, as in C."""
    if isinstance(value, Int):
        return word_of(visit, value)
    return visit.constant(64, plain_int(value, 0, u64.max, "a size"))
