"""What a body is given: the inputs, objects, checks and calls of one execution."""
from collections.abc import Sequence
from typing import Any, NoReturn, TypeVar, overload

from ._compiled import Function, entry_of
from ._floats import Float, f32, f64
from ._integers import Int, integer_type, plain_int, size_of, u8, u32
from ._library import ffi, lib
from ._pointer import MOST_SIZE, Pointer
from ._registers import Argument, from_register, to_register, type_code
from ._run import PathEnded, Visit, checked_text, misuse
from ._values import Bool, condition_of

__tracebackhide__ = True

T = TypeVar("T")
Symbol = TypeVar("Symbol", bound=Int | Float | Bool)
Result = TypeVar("Result", bound=Int | Bool | Pointer)


class Path:
    """One execution. When no input can take it further, the method at hand leaves the body by an
    exception that is not an `Exception`.
    """

    __slots__ = ("_visit",)

    def __init__(self, visit: Visit) -> None:
        """Only the package makes paths."""
        self._visit = visit

    def __repr__(self) -> str:
        return "<symexe.Path>"

    def symbol(self, name: str, type: type[Symbol]) -> Symbol:
        """A new input that may hold any value of an integer or a float type, or of `Bool`."""
        kind: Any = type
        if kind is Bool:
            byte = self.symbol(name, u8)
            self.assume(byte <= 1)
            made: Any = byte != 0
        elif kind is f32 or kind is f64:
            made = kind._wrap(self._visit,
                              self._visit.call(lib.sx_symbol, checked_text(name), kind._code))
        elif integer_type(kind).bits > 64:
            made = self.symbolic_bytes(name, kind.bits // 8).load(kind)
        else:
            visit, code = self._visit, integer_type(kind)._code
            made = kind._wrap(visit, visit.call(lib.sx_symbol, checked_text(name), code))
        symbol: Symbol = made
        return symbol

    def choose(self, name: str, choices: Sequence[T]) -> T:
        """Returns each of the choices, on a path of its own. The input is its index."""
        count = plain_int(len(choices), 0, u32.max, "the number of choices")
        return choices[int(self._visit.call(lib.sx_choose, checked_text(name), count))]

    def symbolic_bytes(self, name: str, size: int, most: int | None = None) -> Pointer:
        """An object whose bytes are a new input. With `most`, so is its size, from `size` up."""
        sizes = (plain_int(each, 0, MOST_SIZE, "a size")
                 for each in (size, size if most is None else most))
        visit = self._visit
        return Pointer._wrap(visit, visit.call(lib.sx_symbolic_buffer, checked_text(name), *sizes))

    def alloc(self, name: str, size: Int | int, *, zeroed: bool = True) -> Pointer:
        """An object of any size. Unless `zeroed`, an unwritten byte may hold anything."""
        visit, function = self._visit, lib.sx_alloc if zeroed else lib.sx_alloc_uninitialized
        return Pointer._wrap(visit, visit.call(function, checked_text(name), size_of(visit, size)))

    def alloc_copy(self, name: str, data: bytes | bytearray | memoryview) -> Pointer:
        """An object that starts as a copy of `data`. No terminator is added."""
        visit, contents = self._visit, bytes(memoryview(data))
        return Pointer._wrap(
            visit, visit.call(lib.sx_alloc_copy, checked_text(name), contents, len(contents)))

    def assume(self, condition: Bool | bool) -> None:
        """Leaves out the inputs that make the condition false."""
        self._visit.call(lib.sx_assume, condition_of(self._visit, condition))

    def check(self, condition: Bool | bool, message: str = "", *, kind: str = "assertion") -> None:
        """Records a fault if any input makes the condition false, and goes on with the others."""
        self._visit.call(lib.sx_check, condition_of(self._visit, condition), checked_text(kind),
                         checked_text(message))

    def give_up(self, reason: str) -> NoReturn:
        """Ends the path as unexplored, which rules out a proof. Returning would not."""
        self._visit.call(lib.sx_give_up, checked_text(reason))
        raise PathEnded

    def possible(self, condition: Bool | bool) -> bool:
        """Whether some input of this path makes the condition true. It neither forks nor
        constrains. If the solver cannot tell, the path is given up.
        """
        answer = self._visit.call(lib.sx_query, condition_of(self._visit, condition))
        if answer == lib.SX_UNDECIDED:
            self.give_up("the solver could not tell whether a condition is possible")
        return bool(answer == lib.SX_POSSIBLE)

    def concretize(self, value: Int) -> int:
        """Pins the value to one number, which rules out a proof if others were feasible."""
        integer_type(type(value))
        self._visit.require_current()
        return value._settled_by(lib.sx_concretize)

    @overload
    def call(self, function: Function, *arguments: Argument, returns: type[Result]) -> Result: ...

    @overload
    def call(self, function: Function, *arguments: Argument, returns: None) -> None: ...

    def call(self, function: Function, *arguments: Argument, returns: Any) -> Any:
        """Runs compiled code on this path, forking where it branches.

        Each integer is extended to 64 bits by its own sign. `returns` is None for `void`.
        """
        visit = self._visit
        try:
            entry = entry_of(function)
        except TypeError as error:
            raise misuse(error)
        registers = ffi.new("sx_value[]", [to_register(visit, each) for each in arguments])
        result = visit.call(lib.sx_call, type_code(returns), entry, registers, len(arguments))
        return from_register(visit, returns, result)
