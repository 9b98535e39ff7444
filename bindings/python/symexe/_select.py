"""A choice between two values that does not fork."""
from typing import TypeVar, overload

from ._floats import Float
from ._integers import Int
from ._library import lib
from ._pointer import Pointer, pointer_of
from ._run import current_visit, misuse
from ._values import Bool, Value, condition_of

__tracebackhide__ = True

Number = TypeVar("Number", bound=Int)
Real = TypeVar("Real", bound=Float)


@overload
def select(condition: Bool | bool, then: Number, otherwise: Number | int) -> Number: ...


@overload
def select(condition: Bool | bool, then: int, otherwise: Number) -> Number: ...


@overload
def select(condition: Bool | bool, then: Real, otherwise: Real | float) -> Real: ...


@overload
def select(condition: Bool | bool, then: float, otherwise: Real) -> Real: ...


@overload
def select(condition: Bool | bool, then: Bool | bool, otherwise: Bool | bool) -> Bool: ...


@overload
def select(condition: Bool | bool, then: Pointer | None, otherwise: Pointer | None) -> Pointer: ...


def select(condition: Bool | bool, then: object, otherwise: object) -> Value:
    """`then if condition else otherwise`, as one value on one path."""
    visit, sides = current_visit(), (then, otherwise)
    test = condition_of(visit, condition)
    for side in sides:
        if isinstance(side, (Int, Float)):
            operands = (side._operand(visit, each) for each in sides)
            return side._like(visit.build(lib.sx_ite, test, *operands))
    if any(side is None or isinstance(side, Pointer) for side in sides):
        return Pointer._wrap(visit, visit.build(lib.sx_ptr_ite, test, *map(pointer_of, sides)))
    if any(isinstance(side, Bool | bool) for side in sides):
        operands = (condition_of(visit, side) for side in sides)
        return Bool._wrap(visit, visit.build(lib.sx_ite, test, *operands))
    raise misuse(TypeError("select() needs a side with a type, as in select(c, u8(1), 0)"))
