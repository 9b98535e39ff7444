"""Arguments and results on their way to and from compiled code."""
from typing import Any, TypeAlias

from ._compiled import Function
from ._integers import Int, word_of, word_type
from ._library import CData, ffi, lib
from ._pointer import Pointer, pointer_of
from ._run import Visit
from ._values import Bool

__tracebackhide__ = True

Argument: TypeAlias = Int | Bool | Pointer | Function | int | None
RegisterType: TypeAlias = type[Int] | type[Bool] | type[Pointer]


def type_code(kind: object) -> int:
    if kind is None:
        return int(lib.SX_VOID)
    if kind is Pointer:
        return int(lib.SX_PTR)
    return int(lib.SX_U8) if kind is Bool else word_type(kind)._code


def to_register(visit: Visit, argument: object) -> CData:
    register = ffi.new("sx_value *")
    if argument is None or isinstance(argument, Pointer):
        register.pointer = pointer_of(argument)
    else:
        register.value = word_of(visit,
                                 argument.address if isinstance(argument, Function) else argument)
    return register[0]


def from_register(visit: Visit, kind: RegisterType | None, register: CData) -> Any:
    """The handles are copied, since cffi does not keep a structure alive for its members."""
    if kind is None:
        return None
    if kind is Pointer:
        return Pointer._wrap(visit, ffi.new("sx_ptr *", register.pointer)[0])
    if kind is Bool:
        return Bool._wrap(visit, visit.build(lib.sx_ne, register.value, visit.constant(8, 0)))
    return kind._wrap(visit, ffi.new("sx_expr *", register.value)[0])
