"""Random C expressions over all integer types, none of which has undefined behaviour."""

import random
from dataclasses import dataclass, field

BITS = {f"{sign}int{bits}_t": bits for bits in (8, 16, 32, 64) for sign in ("", "u")}
TYPES = list(BITS)
COMPARISONS = ["<", "<=", ">", ">=", "==", "!="]

# {a} and {b} are operands; {T} is any type, {U} and {S} a wide unsigned type and its signed twin,
# {top} their highest bit, {k} a small number from 2, {n} a shift count and {cmp} a comparison.
STRAIGHT_FORMS = """
    (U){a} + (U){b}; (U){a} - (U){b}; (U){a} * (U){b}; (U){a} * {k}; -(U){a}; ~{a}; !{a}
    {a} & {b}; {a} | {b}; {a} ^ {b}; {a} & ~{b}; ({T}){a}; ({T}){a} {cmp} ({T}){b}; {a} {cmp} {b}
    (int16_t){a} * (int8_t){b}; (int16_t){a} - (uint8_t){b}; (int64_t)(int32_t){a} * (int32_t){b}
    (U){a} << ({b} & {top}); (U){a} >> ({b} & {top}); (S){a} >> ({b} & {top})
    (U){a} << {n}; ({T}){a} >> {n}; rotate32({a}, {b}); rotate64({a}, {b}); rotate32({a}, {n})
    ({T}){a} / {k}; ({T}){a} % {k}; (S){a} / -{k}; (U){a} / ((U){b} | 1); (U){a} % ((U){b} | 4)
    (S){a} / (-2 - (int)({b} & 63)); (S){a} % (1 + (uint8_t){b}); (uint8_t){a} / (uint8_t)({b} | 1)
    (uint64_t)((unsigned __int128)(uint64_t){a} * (uint64_t){b} >> 64)
    (int64_t)(((__int128)(int64_t){a} * (int64_t){b} - {k}) >> (40 + {n}))
    __builtin_popcount({a}); __builtin_parityll({a}); __builtin_clz({a} | 1)
    __builtin_ctzll({a} | 1ull << 40); __builtin_bswap16({a}); __builtin_bswap32({a})
    __builtin_bswap64({a}); abs((int16_t){a}); ((U){a} >> ({b} & {top})) & 1
    (U){a} ^ (U)1 << ({b} & {top}); (U){a} & ((U)1 << ({b} & {top})) - 1
"""
BRANCHING_FORMS = """
    {a} {cmp} {b} ? {a} : {b}; {a} & 1 ? {b} : {k}; {a} && {b}; {a} {cmp} {k} || {b} & 2
    __builtin_add_overflow(({T}){a}, ({T}){b}, &({T}){{0}}); __builtin_ffs({a})
    __builtin_mul_overflow((S){a}, (S){b}, &(S){{0}})
    __builtin_sub_overflow((U){a}, (U){b}, &(U){{0}})
"""


def split_forms(text):
    text = text.replace("(U)", "({U})").replace("(S)", "({S})")
    return [form.strip() for line in text.strip().splitlines() for form in line.split(";")]


@dataclass
class Array:
    name: str
    type: str
    count: int
    writable: bool = True
    member: str = ""  # what follows the index, in an array of structures


@dataclass
class Scope:
    """What expressions may name, and how many more paths they may make."""

    random: random.Random
    paths: float
    variables: list = field(default_factory=list)
    constants: list = field(default_factory=list)
    arrays: list = field(default_factory=list)
    repeats: int = 1  # how often the code that is being written runs

    def afford(self, ways):
        """Takes a choice among `ways` out of the budget, if it fits."""
        fits = ways**self.repeats <= self.paths
        if fits:
            self.paths /= ways**self.repeats
        return fits

    def literal(self):
        bits = self.random.choice([3, 7, 8, 15, 16, 31, 32, 63, 64])
        number = self.random.choice([self.random.getrandbits(bits), 2**bits - 1, 2 ** (bits - 1)])
        return f"(({self.random.choice(TYPES)}){number:#x}ull)"

    def below(self, count):
        """An expression from 0 to count - 1."""
        x = self.expression(1)
        if count & (count - 1) == 0:
            return f"({x} & {count - 1})"
        if self.random.random() < 0.3:
            return f"((uint8_t){x} * {count} >> 8)"
        return f"(({self.random.choice(TYPES[1::2])}){x} % {count})"

    def element(self, array):
        fixed = self.random.random() < 0.3
        index = self.random.randrange(array.count) if fixed else self.below(array.count)
        return f"{array.name}[{index}]{array.member}"

    def condition(self):
        kind = self.random.choice(TYPES)
        return self.random.choice([
            f"({kind}){self.expression(1)} {self.random.choice(COMPARISONS)} "
            f"({kind}){self.expression(1)}",
            f"(uint8_t){self.expression(1)} < {self.random.randrange(1, 256)}",
            f"{self.expression(1)} & {1 << self.random.randrange(8)}",
        ])

    def expression(self, depth=2):
        pick, roll = self.random.choice, self.random.random()
        if depth == 0 or roll < 0.15:
            return pick(self.variables + self.constants)
        if roll < 0.27 and self.arrays:
            return self.element(pick(self.arrays))
        branches = roll > 0.9 and self.afford(2)
        form = pick(split_forms(BRANCHING_FORMS if branches else STRAIGHT_FORMS))
        bits = pick([32, 64])
        second = self.literal() if self.random.random() < 0.25 else self.expression(depth - 1)
        text = form.format(a=self.expression(depth - 1), b=second, T=pick(TYPES),
                           U=f"uint{bits}_t", S=f"int{bits}_t", top=bits - 1,
                           k=pick([2, 3, 5, 7, 8, 9, 10, 24, 100, 641]),
                           n=self.random.randrange(1, 24), cmp=pick(COMPARISONS))
        return f"({text})"
