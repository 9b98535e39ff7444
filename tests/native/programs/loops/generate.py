"""Writes one C file of seeded random loops, each over a few bytes of a small alphabet."""

import random

# The letters, the sizes that the plain search can afford, and how any byte becomes a symbol.
ALPHABETS = [
    ("ab", [7, 8], "{c} == 'b'"),
    ("ba", [6, 8], "{c} & 1"),
    ("abc", [4, 5], "{c} == 'a' ? 0 : {c} == 'b' ? 1 : 2"),
    (" 0a", [4, 5], "{c} < '0' ? 0 : {c} <= '9' ? 1 : 2"),
    ("dabc", [4], "{c} & 3"),
]
TYPES = ["uint8_t", "uint16_t", "unsigned", "unsigned", "size_t"]

# {v} and {w} are variables, {e} is an expression, {k} a small number and {n} the size of `cells`.
SCALAR_FORMS = [
    "{v}++;", "{v} += {k};", "if ({v} < {k}) {v}++;", "if ({v} > 0) {v}--;", "{v}--;",
    "{v} = {v} >= {k} ? 0 : {v} + 1;", "{v} = !{v};", "{v} = 0;", "{v} = {e};", "{v} += symbol;",
    "{v} = ({v} + 1) % ({k} + 1);", "{v} = ({v} << 1 | (symbol & 1)) & 15;", "{v} ^= {k};",
    "if ({v} < {w}) {v}++;", "{{ unsigned was = {v}; {v} = {w}; {w} = was; }}",
    "if ({w} > {v}) {v} = {w};",
]
MEMORY_FORMS = [
    "cells[{v} % {n}] = {e};", "{v} = cells[({e}) % {n}];", "cells[at % {n}]++;",
    "cells[symbol] += {k};", "if (cursor < cells + {n}) *cursor++ = {e};",
    "if (cursor > cells) {v} = *--cursor;", "cursor = cells;",
    "memset(cells, {k}, {v} % {n});", "memmove(cells + 1, cells, {n} - 1);",
    "chosen = chosen == &left ? &right : &left;", "*chosen += {k};", "*chosen = {e};",
    "errno = {k};",
]
HEAP_FORMS = [
    "top = push(top, {e});", "if (top) {v} = top->value, top = pop(top);",
    "if (top) top->value += {k};", "{{ node *one = push(NULL, {e}); {v} = one->value; pop(one); }}",
    "kept = realloc(kept, 8 * {k});", "*kept += {k};",
]
JUMP_FORMS = ["continue;", "break;", "at++;", "at += symbol;", "goto done;"]


class Program:
    def __init__(self, seed):
        self.name = f"program{seed}"
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.letters, sizes, self.classifier = self.pick(ALPHABETS)
        self.size = self.pick(sizes)
        self.cell_count = self.pick([4, 6, 20, 40])
        self.outside = []  # the definitions that come before the function
        self.home = self.pick(["", "", "own.", "shared.", "held->"])
        self.members = [f"v{i}" for i in range(self.random.randint(2, 4))]
        self.variables = [self.home + name for name in self.members]
        self.kinds = [self.scalar] * 4 + [self.choice] * 3 + [self.machine]
        self.kinds += self.random.sample([self.memory, self.memory, self.heap, self.call,
                                          self.inner_loop, self.jump, self.switch], 3)
        self.observed = list(self.variables)
        if self.memory in self.kinds:
            self.observed += ["cursor - cells", "cells[1]", "left", "*chosen", "errno"]
        if self.heap in self.kinds:
            self.observed += ["top ? top->value : 0", "*kept"]
        self.risks = ["MAY_ABORT({});", "MAY_READ({}, readable);", "MAY_WRITE({}, writable);",
                      "MAY_TRAP({});", "MAY_DIVIDE({});", "MAY_FREE({}, owner);"]
        self.random.shuffle(self.risks)
        del self.risks[self.pick([1, 1, 2, 3]):]

    def define(self, template):
        name = f"{self.name}_{len(self.outside)}"
        self.outside.append(template.replace("NAME", name))
        return name

    def small(self):
        return self.random.randint(1, 5)

    def symbol_at(self, position):
        return "(" + self.classifier.format(c=f"data[{position}]") + ")"

    def any_symbol(self):
        return self.random.randrange(len(self.letters))

    def expression(self):
        v, w = self.pick(self.variables), self.pick(self.variables)
        return self.pick([v, f"{v} + {self.small()}", "symbol", "at", f"{v} + {w}",
                          str(self.small())])

    def condition(self):
        v, w = self.random.sample(self.variables, 2)
        return self.pick([
            f"symbol == {self.any_symbol()}", f"symbol != {self.any_symbol()}",
            f"symbol == {self.any_symbol()} && at == {self.random.randrange(2, self.size)}",
            f"at + 1 < size && {self.symbol_at('at + 1')} == {self.any_symbol()}",
            f"at - 1 < size && {self.symbol_at('at - 1')} == symbol",
            f"{self.symbol_at(0)} == symbol",
            f"{v} == {self.small()}", f"{v} < {self.small()}", f"{v} > {w}", f"{v} & 1"])

    def filled(self, forms):
        v, w = self.random.sample(self.variables, 2)
        return self.pick(forms).format(v=v, w=w, e=self.expression(), k=self.small(),
                                       n=self.cell_count)

    def scalar(self, depth):
        return self.filled(SCALAR_FORMS)

    def memory(self, depth):
        return self.filled(MEMORY_FORMS)

    def heap(self, depth):
        return self.filled(HEAP_FORMS)

    def jump(self, depth):
        return f"if ({self.condition()}) {self.pick(JUMP_FORMS)}"

    def choice(self, depth):
        otherwise = f" else {self.block(depth + 1)}" if self.random.random() < 0.4 else ""
        return f"if ({self.condition()}) {self.block(depth + 1)}{otherwise}"

    def switch(self, depth):
        cases = " ".join(f"case {i}: {self.block(depth + 1)} break;" for i in range(3))
        return f"switch ({self.pick(self.variables + ['symbol'])}) {{ {cases} }}"

    def machine(self, depth):
        count, v = self.pick([2, 4, 4, 8]), self.pick(self.variables)
        rows = ", ".join("{%s}" % ", ".join(str(self.random.randrange(count)) for _ in self.letters)
                         for _ in range(count))
        table = self.define(f"static const uint8_t NAME[][{len(self.letters)}] = {{{rows}}};")
        return f"{v} = {table}[{v} % {count}][symbol];"

    def function(self):
        body = self.pick([
            "return x < {k} ? x + symbol : 0;", "return symbol ? x : {k};",
            "while (symbol--) sink = x++; return x;",
            "for (unsigned i = 0; i < x % 4; i++) sink = i; return x + 1;",
            "return x % 4 ? HIDE(NAME(x - 1, symbol)) + 1 : symbol;"]).format(k=self.small())
        return self.define(f"OUT_OF_LINE unsigned NAME(unsigned x, unsigned symbol) {{ {body} }}")

    def call(self, depth):
        v, callee = self.pick(self.variables), self.function()
        if self.random.random() < 0.4:
            callee = f"HIDE({self.condition()} ? &{callee} : &{self.function()})"
        return f"{v} = {callee}({v}, symbol);"

    def inner_loop(self, depth):
        bound = self.pick(["symbol", "symbol + 1", f"{self.pick(self.variables)} % 3", "at % 4"])
        counter = f"i{depth}"
        return (f"for (unsigned {counter} = 0; {counter} < {bound}; {counter}++) "
                + self.block(depth + 1))

    def risk(self):
        a, b = self.pick(self.observed), self.pick(self.variables)
        return self.risks.pop().format(self.pick([a, a, a, f"({a}) + {b}"]))

    def block(self, depth):
        kinds = self.kinds if depth < 2 else [
            kind for kind in self.kinds if kind not in (self.choice, self.switch, self.inner_loop)]
        count = self.random.randint(2, 4) if depth == 0 else self.pick([1, 1, 2])
        statements = [self.pick(kinds)(depth) for _ in range(count)]
        if self.risks and self.random.random() < (0.15 if depth else 0.5):
            statements.insert(self.random.randint(0, count), self.risk())
        return "{ " + "\n".join(statements) + " }"

    def loop(self):
        # The volatile stores keep a branch on the input, without which no loop is cut.
        body = (f"unsigned symbol = {self.symbol_at('at')};\n"
                f"if (symbol == {self.any_symbol()}) sink = 1;\n{self.block(0)}")
        rounds = self.pick([self.size + 3, 20, 45])
        return self.pick([
            f"for (size_t at = 0; at < size; at++) {{ {body} }}",
            f"for (size_t at = 0; at < size; at++) {{ {body} }}",
            f"for (size_t rest = size; rest > 0;) {{ size_t at = --rest; {body} }}",
            "for (const uint8_t *p = data; p != data + size; p++) "
            f"{{ size_t at = p - data; {body} }}",
            "for (int pass = 0; pass < 2; pass++) "
            f"for (size_t at = 0; at < size; at++) {{ {body} }}",
            f"for (unsigned round = 0; round < {rounds}; round++) "
            f"{{ size_t at = round % {self.size}; {body} }}"])

    def declarations(self):
        members = " ".join(f"{self.pick(TYPES)} {name};" for name in self.members)
        members += f" uint8_t array[{self.cell_count}];"
        storage = {"": members, "own.": f"struct {{ {members} }} own;",
                   "shared.": f"static struct {{ {members} }} shared;",
                   "held->": f"struct {{ {members} }} *held = HIDE(malloc(128));"}
        starts = " ".join(f"{v} = {self.pick([0, 0, 0, 1, 3, 253])};" for v in self.variables)
        return (f"{storage[self.home]} {starts}\n"
                f"uint8_t *cells = memset({self.home}array, 0, {self.cell_count});\n"
                "uint8_t *cursor = cells;\n"
                "unsigned left = 0, right = 0, *chosen = &left, *kept = calloc(1, 8);\n"
                "volatile uint8_t *readable = BLOCK_FOR(RISK_READ);\n"
                "volatile uint8_t *writable = BLOCK_FOR(RISK_WRITE);\n"
                "volatile uint8_t *victim = BLOCK_FOR(RISK_FREE), *volatile owner = victim;\n"
                "node *top = NULL;\nerrno = 0;")

    def text(self):
        start = self.declarations()
        loops = "\n".join(self.loop() for _ in range(self.pick([1, 1, 1, 2])))
        last_risks = " ".join(self.risk() for _ in list(self.risks))
        blocks = ["kept", "readable", "writable", "owner"] + ["held"] * (self.home == "held->")
        return "\n".join([
            *self.outside, f"static int {self.name}(const uint8_t *data, size_t size) {{", start,
            loops, f"done: {last_risks}", "sink = *victim;", "while (top) top = pop(top);",
            *(f"free((void *){block});" for block in blocks), "return 0; }"])


def write_programs(seeds, path):
    programs = [Program(seed) for seed in seeds]
    rows = "".join(f'{{{seed}, {p.size}, "{p.letters}", {p.name}}},\n'
                   for seed, p in zip(seeds, programs))
    path.write_text("\n\n".join(['#include "prelude.h"', *(p.text() for p in programs),
                                 f"const program programs[] = {{\n{rows}{{0}}}};\n"]))
