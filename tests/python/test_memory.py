"""Pointers and objects, against a bytearray and against each kind of fault."""
import random

import pytest
from support import TYPES, only_fault

import symexe
from symexe import Pointer, i8, select, u8, u16, u32


@pytest.mark.parametrize("seed", range(4))
def test_memory_behaves_as_a_bytearray(seed):
    def body(path):
        dice = random.Random(seed)
        model = bytearray(dice.randbytes(32))
        block = path.alloc_copy("block", model)
        for _ in range(150):
            kind, order = dice.choice(TYPES), dice.choice(["little", "big"])
            size, at, other = kind.bits // 8, dice.randrange(24), dice.randrange(24)
            number = dice.randint(kind.min, kind.max)
            match dice.randrange(4):
                case 0:
                    (block + at).store(kind(number), order)
                    model[at:at + size] = number.to_bytes(size, order, signed=kind.signed)
                case 1:
                    (u8(at) + block).copy_from(block + 31 - i8(31 - other), size)
                    model[at:at + size] = model[other:other + size]
                case 2:
                    (block + 30 + i8(at - 30)).fill(number % 256, u16(size))
                    model[at:at + size] = [number % 256] * size
                case 3:
                    (block + 32)[at - 32] = model[at] = number % 256
            loaded = (block + other).load(kind, order)
            assert type(loaded) is kind
            assert loaded == int.from_bytes(model[other:other + size], order, signed=kind.signed)
        assert bytes(block[i] for i in range(32)) == model

    assert symexe.explore(body)


def test_a_symbolic_index_does_not_fork():
    table = random.Random(1).sample(range(256), 256)

    def body(path):
        path.check(path.alloc_copy("table", bytes(table))[path.symbol("i", u8)] != 99)

    report = symexe.explore(body)
    assert report.paths == 1 and report.faults[0].input == {"i": table.index(99)}


def test_pointers_compare_and_keep_their_bounds():
    def body(path):
        a, b, slot = path.alloc("a", 4), path.alloc("b", 9), path.alloc("slot", 8)
        assert not slot.load(Pointer) and a and a != b and Pointer(0) == None  # noqa: E711
        first = path.symbol("first", symexe.Bool)
        slot.store(select(first, a, b + 1))
        p = slot.load(Pointer)
        path.check(p.size == select(first, symexe.u64(4), 9))
        path.check(p.in_bounds(8) == ~first)
        assert (a + 3).offset == 3 and a - (a + 3) == -3 and Pointer(b.address + 2) == b + 2
        assert a < a + 1 and a <= a and a + 1 > a and a >= a and not a > a
        assert len({a, a + 0, b}) == 2 and b.narrow(2).size == 2
        slot.store(None)
        null = select(first, None, slot.load(Pointer))
        assert null.size == null.offset == null.address == 0
        with pytest.raises(TypeError):
            list(a)

    report = symexe.explore(body)
    assert report and report.paths == 1


def test_bytes_are_inputs():
    def body(path):
        key, text = path.symbolic_bytes("key", 2), path.symbolic_bytes("text", 1, 3)
        block = path.alloc("block", 4)
        (block + 2).make_symbolic("tail", 2)
        path.assume(text.size == 2)
        path.check((key.load(u16, "big") != 0x4142) | (text.load(u16) != 0x4443)
                   | (block.load(u32, "big") != 0x4546))

    input = only_fault(body).input
    assert list(input.items()) == [("key", b"AB"), ("text", b"CD"), ("tail", b"EF")]
    assert bytes(input).endswith(b"CDEF")


@pytest.mark.parametrize("kind, misstep", [
    ("out-of-bounds-read", lambda path, p: p[path.symbol("i", u8) % 5]),
    ("out-of-bounds-read", lambda path, p: p[-1]),
    ("out-of-bounds-write", lambda path, p: p.narrow(1).store(u16(0))),
    ("out-of-bounds-write", lambda path, p: p.fill(0, i8(-1))),
    ("null-dereference", lambda path, p: Pointer(0)[0]),
    ("invalid-pointer", lambda path, p: p < path.alloc("other", 1)),
    ("read-only-write", lambda path, p: (p.make_read_only(), p.store(u8(0)))),
    ("use-after-free", lambda path, p: (p.free(), p[0])),
    ("double-free", lambda path, p: (p.free(), p.free())),
    ("invalid-free", lambda path, p: (p + 1).free()),
    ("uninitialized", lambda path, p: path.check(path.alloc("raw", 1, zeroed=False)[0] == 0))])
def test_a_fault_has_its_kind_and_line(kind, misstep):
    def body(path):
        misstep(path, path.alloc("block", 4))

    fault = only_fault(body)
    assert (fault.kind, fault.file, fault.line) == (kind, __file__, misstep.__code__.co_firstlineno)


def test_a_leak_is_a_fault_on_request():
    def body(path):
        path.alloc("block", 4)

    assert symexe.explore(body) and only_fault(body, check_leak=True).kind == "leak"
