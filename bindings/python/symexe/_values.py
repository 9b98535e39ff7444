"""What all symbolic values share, and conditions."""
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn, Self, final

from ._library import CData, ffi, formatted, lib
from ._run import Visit, active, current_visit, misuse

__tracebackhide__ = True


class Value:
    """An immutable handle of the library's, which serves during one visit."""

    __slots__ = ("_visit", "_handle", "_text")
    _visit: Visit
    _handle: CData
    _text: str

    @classmethod
    def _wrap(cls, visit: Visit, handle: CData) -> Self:
        value = object.__new__(cls)
        value._bind(visit, handle)
        return value

    def _bind(self, visit: Visit, handle: CData) -> None:
        self._visit, self._handle = visit, handle
        # A replay's values stay readable after it, for tracebacks and debuggers.
        self._text = self._describe() if visit.run.concrete else "of an ended path"

    def _use(self) -> CData:
        """The handle, as an operand of another value's operation."""
        self._visit.require_current()
        return self._handle

    def _describe(self) -> str:
        return formatted(lib.sx_expr_format, self._handle)

    def _plain(self) -> float:
        """The Python value, with a fork for each that is feasible."""
        raise NotImplementedError

    def __repr__(self) -> str:
        text = self._describe() if active.visit is self._visit else self._text
        return f"<{type(self).__name__} {text}>"

    # Text that merely described the value would let a body steer by it, unseen by the solver.
    def __format__(self, specification: str) -> str:
        run = self._visit.run
        in_another_thread = run.in_host_code and active.run is not run
        if active.visit or in_another_thread:
            return format(self._plain(), specification)
        return repr(self)

    def __str__(self) -> str:
        return format(self)

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    if not TYPE_CHECKING:
        def __getattr__(self, name: str) -> NoReturn:
            error = AttributeError(f"a symbolic {type(self).__name__} has no attribute {name!r}")
            raise misuse(error) if hasattr(int, name) and not name.startswith("_") else error


class Real(Value):
    """What a cast to an integer must know of a float."""

    __slots__ = ()
    bits: ClassVar[int]
    _code: ClassVar[int]


def constant_of(expr: CData) -> int | None:
    words = ffi.new("uint64_t[]", lib.sx_width(expr) // 64 + 1)
    if not lib.sx_as_const_words(expr, words):
        return None
    return sum(int(word) << 64 * index for index, word in enumerate(words))


def mismatch(operation: str, *operands: object) -> TypeError:
    names = " and ".join(type(operand).__name__ for operand in operands)
    return misuse(TypeError(f"{operation} is not defined for {names}"))


def _refusal(name: str) -> Callable[..., NoReturn]:
    def refuse(*operands: object) -> NoReturn:
        raise mismatch(name, *operands)
    return refuse


# Python's own TypeError for a missing operator would not count as a misuse.
for _name in ("add radd sub rsub mul rmul truediv rtruediv floordiv rfloordiv mod rmod divmod "
              "rdivmod pow rpow lshift rlshift rshift rrshift and rand or ror xor rxor neg pos abs "
              "invert lt le gt ge round trunc").split():
    setattr(Value, f"__{_name}__", _refusal(f"__{_name}__"))


@final
class Bool(Value):
    """A condition. Asking for its truth forks the path; `&`, `|`, `^`, `~` and `==` do not."""

    __slots__ = ()

    def __init__(self, value: "Bool | bool") -> None:
        visit = current_visit()
        self._bind(visit, condition_of(visit, value))

    def _describe(self) -> str:
        known = constant_of(self._handle)
        return super()._describe() if known is None else str(bool(known))

    def _plain(self) -> bool:
        return bool(self._visit.call(lib.sx_branch, self._handle))

    def _combine(self, function: CData, other: Any) -> "Bool":
        visit = self._visit
        visit.require_current()
        return Bool._wrap(visit, visit.build(function, self._handle, condition_of(visit, other)))

    def __bool__(self) -> bool:
        return self._plain()

    def __index__(self) -> int:
        return int(self._plain())

    def __hash__(self) -> int:
        return hash(self._plain())

    def __invert__(self) -> "Bool":
        return Bool._wrap(self._visit, self._visit.build(lib.sx_not, self._handle))

    def __and__(self, other: "Bool | bool") -> "Bool":
        return self._combine(lib.sx_and, other)

    def __or__(self, other: "Bool | bool") -> "Bool":
        return self._combine(lib.sx_or, other)

    def __xor__(self, other: "Bool | bool") -> "Bool":
        return self._combine(lib.sx_xor, other)

    __rand__, __ror__, __rxor__ = __and__, __or__, __xor__

    def __eq__(self, other: object) -> "Bool":  # type: ignore[override]
        return Bool(False) if other is None else self._combine(lib.sx_eq, other)

    def __ne__(self, other: object) -> "Bool":  # type: ignore[override]
        return ~(self == other)


def condition_of(visit: Visit, value: object) -> CData:
    """Numbers are refused, since `~True` is -2 and so true as well."""
    if isinstance(value, Bool):
        return value._use()
    if isinstance(value, bool):
        return visit.constant(1, value)
    raise misuse(TypeError(f"a condition must be a Bool or a bool, not {type(value).__name__}"))
