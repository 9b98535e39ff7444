"""Operators against Python's own integers and against C on the processor."""
import copy
import ctypes
import operator
import random

import pytest
from support import FIXTURES, TYPES, build_library, only_fault

import symexe
from symexe import Bool, i8, i32, select, u8, u16, u32

each_type = pytest.mark.parametrize("kind", TYPES, ids=lambda kind: kind.__name__)

ARITHMETIC = [operator.add, operator.sub, operator.mul, operator.floordiv, operator.mod,
              operator.and_, operator.or_, operator.xor]
COMPARISONS = [operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne]
SHIFTS = [operator.lshift, operator.rshift]


def wrapped(kind, number):
    return (number - kind.min) % (1 << kind.bits) + kind.min


def pairs(kind, count):
    dice = random.Random(kind.__name__)
    edges = {wrapped(kind, n) for n in (kind.min, kind.max, -7, -1, 0, 1, 2)}
    drawn = [wrapped(kind, dice.getrandbits(kind.bits) >> dice.randrange(kind.bits))
             * dice.choice([1, -1] if kind.signed else [1]) for _ in range(2 * count)]
    drawn = [wrapped(kind, number) for number in drawn]
    return [(a, b) for a in sorted(edges) for b in sorted(edges)] + list(zip(drawn, drawn[count:]))


def encoded(kind, *numbers):
    return b"".join(n.to_bytes(kind.bits // 8, "little", signed=kind.signed) for n in numbers)


def traps(kind, a, b):
    return b == 0 or (kind.signed and (a, b) == (kind.min, -1))


@each_type
def test_operators_give_pythons_result_wrapped(kind):
    def body(path):
        for a, b in pairs(kind, 20):
            x, y, count = kind(a), kind(b), b % kind.bits
            for op in ARITHMETIC:
                if op is operator.floordiv and traps(kind, a, b) or op is operator.mod and not b:
                    continue
                results = op(x, y), op(x, b), op(a, y)
                assert {type(result) for result in results} == {kind}
                assert set(map(int, results)) == {wrapped(kind, op(a, b))}, (op, a, b)
            for op in COMPARISONS:
                assert {bool(op(x, y)), bool(op(x, b)), bool(op(a, y))} == {op(a, b)}, (op, a, b)
            for op in SHIFTS:
                results = op(x, count), op(x, u8(count)), op(a, kind(count))
                assert set(map(int, results)) == {wrapped(kind, op(a, count))}, (op, a, count)
            for op in operator.neg, operator.pos, operator.invert, abs:
                assert int(op(x)) == wrapped(kind, op(a)), (op, a)
            bits = format(a % (1 << kind.bits), f"0{kind.bits}b")
            assert int(x.rotate_left(y)) == wrapped(kind, int(bits[count:] + bits[:count], 2))
            assert int(x.rotate_right(b)) == int(x.rotate_left(-count))
            assert encoded(kind, int(x.byteswap())) == encoded(kind, a)[::-1]

    assert symexe.explore(body, check_signed_overflow=False)


@pytest.fixture(scope="module")
def processor(tmp_path_factory):
    library = ctypes.CDLL(build_library(tmp_path_factory.mktemp("c") / "operators.so",
                                        FIXTURES / "operators.c", "-fwrapv"))

    def c_type(kind):
        return getattr(ctypes, f"c_{'' if kind.signed else 'u'}int{kind.bits}")

    def call(kind, name, *arguments, takes=None):
        function = library[f"{kind.__name__}_{name}"]
        function.restype = c_type(kind)
        function.argtypes = [c_type(takes or kind)] * len(arguments)
        return function(*arguments)
    return call


@each_type
def test_formulas_agree_with_c(kind, processor):
    """The operands are symbols that only the path's constraints fix, so nothing is folded."""
    def body(path):
        a, b = path.choose("pair", pairs(kind, 6)[::2])
        x, y, count = path.symbol("x", kind), path.symbol("y", kind), b % kind.bits
        path.assume((x == a) & (y == b))
        results = {"add": x + y, "sub": x - y, "mul": x * y, "less": kind(x < y)}
        if not traps(kind, a, b):
            results.update(div=x.c_div(y), rem=x.c_rem(y))
            assert tuple(map(int, divmod(x, y))) == divmod(a, b)
        for name, result in results.items():
            assert int(result) == processor(kind, name, a, b), (name, a, b)
        assert int(x << (y & kind.bits - 1)) == processor(kind, "shl", a, count)
        assert int(x >> (y & kind.bits - 1)) == processor(kind, "shr", a, count)
        name, widest = ("from_signed", symexe.i64) if kind.signed else ("from_unsigned", symexe.u64)
        for goal in TYPES:
            assert int(goal(x)) == processor(goal, name, a, takes=widest), (goal, a)

    assert symexe.explore(body, check_signed_overflow=False)


@pytest.mark.parametrize("kind", [u8, i8, symexe.i64], ids=lambda kind: kind.__name__)
def test_with_every_check_on_a_result_is_pythons_or_a_fault(kind):
    context = symexe.Context(check_unsigned_wrap=True)
    for op in ARITHMETIC[:5] + SHIFTS + [lambda a, b: -a, lambda a, b: abs(a)]:
        for a, b in pairs(kind, 5):
            if op in SHIFTS:
                b = min(b, kind.bits)
            try:
                exact = op(a, b)
            except (ZeroDivisionError, ValueError):
                exact = None
            fits = exact is not None and wrapped(kind, exact) == exact
            results = []
            report = context.replay(lambda path: results.append(int(op(kind(a), kind(b)))), b"")
            expected = [exact] if fits and not (op in SHIFTS and b == kind.bits) else []
            assert (results, len(report.faults)) == (expected, 1 - len(expected)), (op, a, b)


def random_program(dice, kind):
    """A function of one number, for symbolic and plain ones alike. `fit` wraps a plain one."""
    def term(depth):
        if not depth:
            return "x"
        op = dice.choice(["+", "-", "*", "//", "%", "&", "|", "^", "<<", ">>"])
        if op in ("<<", ">>"):
            right = dice.randrange(8)
        elif op in ("//", "%"):
            right = dice.choice([n for n in range(kind.min, kind.max, 7) if n not in (0, -1)])
        else:
            right = dice.choice([term(depth - 1), dice.randint(kind.min, kind.max)])
        return f"fit({term(depth - 1)} {op} {right})"

    def test():
        comparison = dice.choice(["<", "<=", ">", ">=", "==", "!="])
        return f"{term(2)} {comparison} {dice.choice([term(1), dice.randint(kind.min, kind.max)])}"

    return eval(f"lambda x, fit: (bool({test()} and not {test()}), bool({test()} or {test()}), "
                f"[0, 1, 2][min(max({term(2)}, 0), 2)])")


@pytest.mark.parametrize("seed", range(24))
def test_an_exploration_agrees_with_brute_force(seed):
    kind = (u8, i8)[seed % 2]
    program = random_program(random.Random(seed), kind)
    expected = {x: program(x, lambda n: wrapped(kind, n)) for x in range(kind.min, kind.max + 1)}
    inputs, seen = [], []

    def body(path):
        x = path.symbol("x", kind)
        outcome = program(x, lambda value: value)
        seen.append(outcome)
        wrong = Bool(False)
        for number in expected:
            if expected[number] != outcome:
                wrong |= x == number
        path.check(~wrong)

    report = symexe.explore(body, check_signed_overflow=False, on_input=inputs.append)
    assert report and report.paths == len(inputs)
    assert [expected[input["x"]] for input in inputs] == seen
    assert set(seen) == set(expected.values())


@pytest.mark.parametrize("kind, options, compute, breaks", [
    ("signed-overflow", {}, lambda x: x + 1, lambda n: n == i32.max),
    ("signed-overflow", {}, abs, lambda n: n == i32.min),
    ("division-by-zero", {}, lambda x: 5 % x, lambda n: n == 0),
    ("division-overflow", {}, lambda x: x // -1, lambda n: n == i32.min),
    ("oversized-shift", {}, lambda x: i32(1) >> x, lambda n: not 0 <= n < 32),
    ("unsigned-wrap", {"check_unsigned_wrap": True}, lambda x: u32(x) - 1, lambda n: n == 0),
    ("lossy-cast", {"check_lossy_cast": "fault"}, i8, lambda n: not -128 <= n < 128),
    ("sign-change", {"check_sign_change": "fault"}, u32, lambda n: n < 0)])
def test_a_hazard_is_a_fault(kind, options, compute, breaks):
    def body(path):
        compute(path.symbol("x", i32))

    fault = only_fault(body, **options)
    assert fault.kind == kind and breaks(fault.input["x"]) and fault.confirmed
    assert fault.file == __file__


def test_conditions_and_choices_do_not_fork():
    def body(path):
        p, q, x = path.symbol("p", Bool), path.symbol("q", Bool), path.symbol("x", u16)
        path.check(~(p & q) == (~p | ~q))
        path.check((p ^ q) == (p != q))
        path.check((True & p) == (False | p))
        path.check(select(p, q, False) == (p & q))
        path.check(select(x > 9, 9, x) <= 9)
        path.check(select(p, u8(1), 0) == u8(p))
        path.check(x & ~15 == x >> 4 << 4)
        path.check(copy.deepcopy([x])[0] == copy.copy(x))
        path.check(x != None)  # noqa: E711

    report = symexe.explore(body)
    assert report and report.paths == 1


def test_repr_describes_and_does_not_fork():
    texts, kept = [], []

    def body(path):
        kept[:] = path.symbol("x", i8), i8(-3), Bool(True), path.alloc("block", 4) + 2
        texts[:] = map(repr, kept)

    assert symexe.explore(body).paths == 1
    assert texts[:3] == ["<i8 byte0>", "<i8 -3>", "<Bool True>"] and "2" in texts[3]
    assert str(kept[0]) == repr(kept[0]) == "<i8 of an ended path>"
    symexe.replay(body, b"\xff")
    assert repr(kept[0]) == "<i8 -1>"
