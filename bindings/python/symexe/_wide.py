"""Integers of more than 64 bits. The library's checked arithmetic stops at 64, so this asks the
same questions of wider values, under the same options.
"""
from collections.abc import Callable
from typing import final

from ._library import CData, lib
from ._options import get_option
from ._run import Visit, checked_text

__tracebackhide__ = True

_NOUNS = {lib.SX_ADD: "addition", lib.SX_SUB: "subtraction", lib.SX_MUL: "multiplication",
          lib.SX_DIV: "division", lib.SX_REM: "remainder", lib.SX_SHL: "left shift",
          lib.SX_SHR: "right shift"}
_UNSIGNED = {lib.SX_ADD: lib.sx_add, lib.SX_SUB: lib.sx_sub, lib.SX_MUL: lib.sx_mul,
             lib.SX_DIV: lib.sx_udiv, lib.SX_REM: lib.sx_urem, lib.SX_SHL: lib.sx_shl,
             lib.SX_SHR: lib.sx_lshr}
_SIGNED = {**_UNSIGNED, lib.SX_DIV: lib.sx_sdiv, lib.SX_REM: lib.sx_srem, lib.SX_SHR: lib.sx_ashr}

MOST_BITS = 512


@final
class Arithmetic:
    """The checked operations of one integer type, on one path."""

    def __init__(self, visit: Visit, bits: int, signed: bool) -> None:
        self.visit, self.build, self.bits, self.signed = visit, visit.build, bits, signed
        self.name = f"{'i' if signed else 'u'}{bits}"

    def compute(self, a: CData, op: int, b: CData) -> CData:
        """As sx_compute()."""
        words = f"{self.name} {_NOUNS[op]}"
        if op in (lib.SX_SHL, lib.SX_SHR):
            b = self._fitted_count(b, words)
        result = self.build((_SIGNED if self.signed else _UNSIGNED)[op], a, b)
        if op in (lib.SX_DIV, lib.SX_REM):
            self._check_division("division-by-zero", self._is(b, 0), f"{words} by zero", 0)
            if self.signed:
                self._check_division("division-overflow", self._is_least_by_minus_one(a, b),
                                     f"{words} of the minimum by -1", -1)
        elif op != lib.SX_SHR:
            self._check("signed-overflow" if self.signed else "unsigned-wrap",
                        lambda: self._overflows(a, op, b, result),
                        f"{words} {'overflows' if self.signed else 'wraps around'}")
        return result

    def cast(self, x: CData, goal: "Arithmetic") -> CData:
        """As sx_cast(), from this type."""
        result = self._resized(x, goal.bits)
        if goal.bits < self.bits:
            self._check("lossy-cast",
                        lambda: self.build(lib.sx_ne, goal._resized(result, self.bits), x),
                        f"{self.name} loses bits as {goal.name}")
        self._check("sign-change",
                    lambda: self.build(lib.sx_xor, self._is_negative(x), goal._is_negative(result)),
                    f"{self.name} changes sign as {goal.name}")
        return result

    def _resized(self, x: CData, bits: int) -> CData:
        shrinks = bits < lib.sx_width(x)
        return self.build(lib.sx_trunc if shrinks else lib.sx_sext if self.signed else lib.sx_zext,
                          x, bits)

    def _is(self, x: CData, number: int) -> CData:
        return self.build(lib.sx_eq, x, self.visit.constant(self.bits, number))

    def _is_negative(self, x: CData) -> CData:
        return (self.build(lib.sx_extract, x, self.bits - 1, 1) if self.signed
                else self.visit.constant(1, 0))

    def _is_least_by_minus_one(self, a: CData, b: CData) -> CData:
        return self.build(lib.sx_and, self._is(a, 1 << self.bits - 1), self._is(b, -1))

    def _fitted_count(self, count: CData, words: str) -> CData:
        width = max(self.bits, lib.sx_width(count))
        count, limit = self.build(lib.sx_zext, count, width), self.visit.constant(width, self.bits)
        oversized = self.build(lib.sx_uge, count, limit)
        self._check("oversized-shift", lambda: oversized, f"{words} by its width or more")
        return self.build(lib.sx_trunc, self.build(lib.sx_ite, oversized, limit, count), self.bits)

    def _overflows(self, a: CData, op: int, b: CData, result: CData) -> CData:
        build, operators = self.build, _SIGNED if self.signed else _UNSIGNED
        if op == lib.SX_SHL:
            return build(lib.sx_ne, build(operators[lib.SX_SHR], result, b), a)
        if op == lib.SX_MUL and 2 * self.bits <= MOST_BITS:
            a, b, result = (self._resized(each, 2 * self.bits) for each in (a, b, result))
            return build(lib.sx_ne, build(lib.sx_mul, a, b), result)
        if op == lib.SX_MUL:
            differs = build(lib.sx_and, build(lib.sx_not, self._is(b, 0)),
                            build(lib.sx_ne, build(operators[lib.SX_DIV], result, b), a))
            return (build(lib.sx_or, differs, self._is_least_by_minus_one(a, b)) if self.signed
                    else differs)
        # The result must lie on the side of `a` that the sign of `b` points to.
        less = lib.sx_slt if self.signed else lib.sx_ult
        falls = build(less, result, a) if op == lib.SX_ADD else build(less, a, result)
        return build(lib.sx_xor, falls, self._is_negative(b))

    def _check(self, kind: str, fails: Callable[[], CData], message: str) -> str:
        mode = get_option(self.visit.run.cx, f"check.{kind}")
        if mode == "fault":
            self.visit.call(lib.sx_check, self.build(lib.sx_not, fails()), checked_text(kind),
                            checked_text(message))
        elif mode == "fork":
            self.visit.call(lib.sx_branch, fails())
        return mode

    def _check_division(self, kind: str, fails: CData, message: str, bad_divisor: int) -> None:
        """Only the library can list the assumption for a check that is off. So it is then given a
        small division that fails for the same inputs.
        """
        if self._check(kind, lambda: fails, message) == "off":
            least, bad, good = (self.visit.constant(8, each) for each in (-128, bad_divisor, 1))
            self.visit.call(lib.sx_compute, lib.SX_I8, least, lib.SX_DIV,
                            self.build(lib.sx_ite, fails, bad, good))
