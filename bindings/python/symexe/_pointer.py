"""Pointers that know their bounds, and the memory behind them."""
from typing import Any, Literal, TypeAlias, TypeVar, final, overload

from ._floats import Float, f32, f64
from ._integers import Int, i64, integer_type, plain_int, size_of, u8, u64, word_of
from ._library import CData, ffi, formatted, lib
from ._run import checked_text, current_visit, misuse
from ._values import Bool, Value

__tracebackhide__ = True

ByteOrder: TypeAlias = Literal["little", "big"]
Stored = TypeVar("Stored", bound="Int | Float | Pointer")

MOST_SIZE = (1 << 8 * ffi.sizeof("size_t")) - 1


@final
class Pointer(Value):
    """A place within an object. It moves by bytes and may wander; only an access is checked.

    None stands for the null pointer wherever a pointer is an argument.
    """

    __slots__ = ()
    __iter__ = None  # else Python would iterate by index, with no end

    def __init__(self, address: Int | int) -> None:
        """Gets the bounds of the object at or near that address, if there is one."""
        visit = current_visit()
        self._bind(visit, visit.call(lib.sx_ptr_from_int, word_of(visit, address)))

    def _describe(self) -> str:
        return f"at offset {formatted(lib.sx_expr_format, self._handle.offset)}"

    def _plain(self) -> int:
        return self.address._plain()

    def _word(self, expr: CData) -> u64:
        """Gives a width to the literal that the library uses for the null pointer."""
        return u64._wrap(self._visit,
                         self._visit.build(lib.sx_add, self._visit.constant(64, 0), expr))

    def _places_of_words(self, bits: int, byteorder: str) -> list[CData]:
        """A wide integer is accessed 64 bits at a time. The lowest word comes first."""
        places = [self._handle, *((self + offset)._handle for offset in range(8, bits // 8, 8))]
        return places[::-1] if byteorder == "big" else places

    def _relate(self, function: CData, other: object, swapped: bool = False) -> CData:
        a, b = self._use(), pointer_of(other)
        return self._visit.call(function, *((b, a) if swapped else (a, b)))

    @property
    def address(self) -> u64:
        """It depends only on the order in which objects were made."""
        return u64._wrap(self._visit, self._visit.call(lib.sx_ptr_to_int, self._handle))

    @property
    def offset(self) -> u64:
        """The distance from the start of the bounds."""
        return self._word(self._handle.offset)

    @property
    def size(self) -> u64:
        """The size of the bounds, wherever in them this points."""
        return self._word(self._visit.build(lib.sx_bounds_size, self._handle.bounds))

    def in_bounds(self, size: Int | int) -> Bool:
        """Whether that many bytes can be read here. It records no fault."""
        visit = self._visit
        return Bool._wrap(visit, visit.call(lib.sx_in_bounds, self._handle, size_of(visit, size)))

    def narrow(self, size: Int | int) -> "Pointer":
        """The same place, confined to the next `size` bytes."""
        visit = self._visit
        return self._wrap(visit, visit.call(lib.sx_ptr_narrow, self._handle, size_of(visit, size)))

    def load(self, type: type[Stored], byteorder: ByteOrder = "little") -> Stored:
        """Reads a number type or a `Pointer`, at any alignment."""
        kind: Any = type
        if kind is f32 or kind is f64:
            number: Stored = kind.from_bits(self.load(kind._word, byteorder))
            return number
        code = _layout(kind, byteorder)
        if kind is Pointer:
            handle = self._visit.call(lib.sx_load_ptr, self._handle)
        else:
            handle, *higher = (self._visit.call(lib.sx_load, place, code)
                               for place in self._places_of_words(kind.bits, byteorder))
            for word in higher:
                handle = self._visit.build(lib.sx_concat, word, handle)
        loaded: Stored = kind._wrap(self._visit, handle)
        return loaded

    def store(self, value: "Int | Float | Pointer | None",
              byteorder: ByteOrder = "little") -> None:
        """Writes as many bytes as the value's type has, so a number needs one: `u16(7)`."""
        if isinstance(value, Float):
            value = value.to_bits()
        if isinstance(value, Int):
            code = _layout(type(value), byteorder)
            for place, word in zip(self._places_of_words(value.bits, byteorder), value._words()):
                self._visit.call(lib.sx_store, place, code, word)
        elif value is None or isinstance(value, Pointer):
            _layout(Pointer, byteorder)
            self._visit.call(lib.sx_store_ptr, self._handle, pointer_of(value))
        else:
            raise misuse(TypeError(f"a value to store needs a type, as in u32(7); "
                                   f"this is {type(value).__name__}"))

    def copy_from(self, source: "Pointer", size: Int | int) -> None:
        """As memmove(). Stored pointers keep their bounds."""
        self._visit.call(lib.sx_copy, self._handle, pointer_of(source), size_of(self._visit, size))

    def fill(self, byte: u8 | int, size: Int | int) -> None:
        """As memset()."""
        visit = self._visit
        visit.call(lib.sx_fill, self._handle, u8._operand(visit, byte), size_of(visit, size))

    def make_symbolic(self, name: str, size: int) -> None:
        """Overwrites `size` bytes with a new input."""
        self._visit.call(lib.sx_make_symbolic, checked_text(name), self._handle,
                         plain_int(size, 0, MOST_SIZE, "a size"))

    def make_read_only(self) -> None:
        """From now on, a write to any part of the object is a fault."""
        self._visit.call(lib.sx_make_read_only, self._handle)

    def free(self) -> None:
        """Ends the object's life. Anything but its start, or the null pointer, is a fault."""
        self._visit.call(lib.sx_free, self._handle)

    def __getitem__(self, index: Int | int) -> u8:
        """The byte at that distance, which may be negative as in C."""
        return (self + index).load(u8)

    def __setitem__(self, index: Int | int, byte: u8 | int) -> None:
        self._visit.call(lib.sx_store, (self + index)._handle, lib.SX_U8,
                         u8._operand(self._visit, byte))

    def __add__(self, distance: Int | int) -> "Pointer":
        visit = self._visit
        return self._wrap(visit, visit.build(lib.sx_ptr_add, self._use(), word_of(visit, distance)))

    __radd__ = __add__

    @overload
    def __sub__(self, other: "Pointer") -> i64: ...

    @overload
    def __sub__(self, other: Int | int) -> "Pointer": ...

    def __sub__(self, other: "Pointer | Int | int") -> "i64 | Pointer":
        visit = self._visit
        if isinstance(other, Pointer):
            return i64._wrap(visit, self._relate(lib.sx_ptr_diff, other))
        return self + u64._wrap(visit, visit.build(lib.sx_neg, word_of(visit, other)))

    def __lt__(self, other: "Pointer") -> Bool:
        return Bool._wrap(self._visit, self._relate(lib.sx_ptr_lt, other))

    def __le__(self, other: "Pointer") -> Bool:
        return Bool._wrap(self._visit, self._relate(lib.sx_ptr_le, other))

    def __gt__(self, other: "Pointer") -> Bool:
        return Bool._wrap(self._visit, self._relate(lib.sx_ptr_lt, other, swapped=True))

    def __ge__(self, other: "Pointer") -> Bool:
        return Bool._wrap(self._visit, self._relate(lib.sx_ptr_le, other, swapped=True))

    def __eq__(self, other: object) -> Bool:  # type: ignore[override]
        return Bool._wrap(self._visit, self._relate(lib.sx_ptr_eq, other))

    def __ne__(self, other: object) -> Bool:  # type: ignore[override]
        return ~(self == other)

    def __bool__(self) -> bool:
        return bool(self.__ne__(None))

    def __hash__(self) -> int:
        return hash(self._plain())


def pointer_of(value: object) -> CData:
    if value is None:
        return ffi.new("sx_ptr *")[0]
    if not isinstance(value, Pointer):
        raise misuse(TypeError(f"expected a Pointer or None, not {type(value).__name__}"))
    return value._use()


def _layout(kind: object, byteorder: str) -> int:
    if byteorder not in (("little",) if kind is Pointer else ("little", "big")):
        raise misuse(ValueError(f"the byte order cannot be {byteorder!r}: it is 'little' or, "
                                f"for an integer, 'big'"))
    if kind is Pointer:
        return int(lib.SX_PTR)
    integer = integer_type(kind)
    if integer.bits > 64:
        integer = u64
    if byteorder == "little" or integer.bits == 8:
        return integer._code
    return int(getattr(lib, f"SX_{integer.__name__.upper()}_BE"))
