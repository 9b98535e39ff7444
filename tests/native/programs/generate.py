"""Writes one C file of seeded random programs, each a function of 16 bits."""

import random

from expressions import BITS, TYPES, Array, Scope

MOST_PATHS = 100
TEXT_BYTES = 12

# {t} and {a} are elements of the target and of a source, {x} a scalar and {T} the target's type.
LANE_FORMS = [
    "{t} += (uint64_t){a}", "{t} ^= {a} >> 3", "{t} = (uint64_t){a} * {x}", "{t} = {a} & {x}",
    "{t} = (uint64_t){a} - {t}", "{t} = ({T}){a} > {t}",
    "{t} = ((uint8_t){t} + (uint8_t){a} + 1) / 2",
    "{t} = ({T}){a} / 7", "{t} = (uint32_t){a} << 2 | i", "{t} = -(({T}){a} == ({T}){x})",
    "{t} = (int16_t){a} * (int16_t){t} >> 16", "{x} += (uint64_t){a}", "{x} ^= {a}",
    "{x} += (uint64_t)abs((uint8_t){a} - (uint8_t){t})",
    "{x} += (uint64_t)((int16_t){a} * (int16_t){t})",
]

# {i} and {j} are offsets within the first half of `text`, and {n} is a length up to that half.
TEXT_FORMS = [
    "{x} = strlen(text + {i})", "{x} = strnlen(text, {n})", "{x} = SIGN(strcmp(text + {i}, {s}))",
    "{x} = SIGN(strncmp(text, text + {i}, {n}))", "{x} = SIGN(memcmp(text + {i}, text + {j}, {n}))",
    "{x} = memcmp(text, {s}, 2) == 0", "{x} = offset_in(text, strchr(text, (char){e}))",
    "{x} = offset_in(text, strrchr(text + {i}, 'a'))", "{x} = strspn(text + {i}, {s})",
    "{x} = offset_in(text, memchr(text + {i}, (uint8_t){e}, {n}))", "{x} = strcspn(text, {s})",
    "{x} = offset_in(text, strstr(text, {s}))", "strcpy(text + {i}, {s})",
    "strncpy(text + {i}, {s}, {n})", "text[{i}] = 0, strcat(text, {s})",
    "memmove(text + {i}, text + {j}, {n})", "text[{i}] = 'a' + ({e} & 3)", "text[{i}] = {e}",
]


class Program:
    def __init__(self, seed):
        self.name = f"program{seed}"
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.scope = Scope(self.random, MOST_PATHS, constants=["input"])
        self.outside = []  # the definitions that come before the function
        self.blocks = []
        self.scalars = []
        self.names = 0
        self.kinds = [self.assignment, self.store, self.choice, self.fixed_loop, self.open_loop,
                      self.switch, self.lanes, self.bulk, self.text, self.call, self.indirect_call,
                      self.pointer, self.walk, self.record_copy]
        self.risk = self.pick([0, 0, 0.1, 0.25])

    def fresh(self, stem):
        self.names += 1
        return f"{stem}{self.names}"

    def global_name(self, stem):
        return f"{self.name}_{self.fresh(stem)}"

    def literals(self, count):
        return ", ".join(self.scope.literal() for _ in range(count))

    def plain_array(self, writable=False):
        return self.pick([a for a in self.scope.arrays if not a.member and a.writable >= writable])

    def declare_scalar(self):
        name, kind = self.fresh("v"), self.pick(TYPES)
        start = self.pick(["input", "input >> 8", "input & 255", "input * 40503u", "(int16_t)input",
                           "input * 0x9e3779b97f4a7c15u"])
        self.scope.variables.append(name)
        self.scalars.append(name)
        return f"{kind} {name} = {start};"

    def declare_array(self, place):
        kind, count = self.pick(TYPES), self.pick([2, 3, 4, 5, 8, 11, 16, 19, 32])
        name = self.global_name(place) if place in ("table", "global") else self.fresh(place)
        self.scope.arrays.append(Array(name, kind, count, place != "table"))
        fill = (f"for (int i = 0; i < {count}; i++) "
                f"{name}[i] = (uint64_t){self.scope.literal()} * i + {self.pick(['1', 'input'])};")
        if place == "table":
            self.outside.append(f"static const {kind} {name}[] = {{{self.literals(count)}}};")
            return ""
        if place == "global":
            self.outside.append(f"{self.pick(['static ', ''])}{kind} {name}[{count}];")
            return fill
        if place == "heap":
            self.blocks.append(self.scope.arrays[-1])
            return f"{kind} *{name} = ALLOCATE({count} * sizeof({kind})); {fill}"
        return self.pick([f"{kind} {name}[{count}]; {fill}",
                          f"{kind} {name}[{count}] = {{{self.literals(count // 2)}}};"])

    def declare_records(self):
        members = [f"{self.pick(TYPES)} m{i};" for i in range(2)]
        members += [f"{self.pick(['signed', 'unsigned'])} m{i} : {self.random.randrange(1, 20)};"
                    for i in range(2, 5)]
        self.random.shuffle(members)
        packing = self.pick(["", "", "__attribute__((packed))"])
        self.outside.append(f"struct {packing} {self.name} {{ {' '.join(members)} }};")
        self.scope.variables += [f"record.m{i}" for i in self.random.sample(range(5), 2)]
        self.scope.arrays += [Array("records", "", 3, member=f".m{i}")
                              for i in self.random.sample(range(5), 2)]
        return f"struct {self.name} record = {{{self.literals(5)}}}, records[3] = {{record}};"

    def declare_union(self):
        kind = self.pick(TYPES[:6])
        self.scope.variables.append("both.whole")
        self.scope.arrays.append(Array("both.parts", kind, 64 // BITS[kind]))
        return f"union {{ uint64_t whole; {kind} parts[{64 // BITS[kind]}]; }} both = {{input}};"

    def define_function(self):
        name = self.global_name("function")
        inner = Scope(self.random, 1, variables=["a", "b"])
        self.outside.append(f"{self.pick(['static', 'OUT_OF_LINE'])} uint32_t {name}"
                            f"(int16_t a, uint64_t b) {{ return {inner.expression()}; }}")
        return name

    def target(self):
        return self.pick(self.scope.variables)

    def assignment(self):
        return f"{self.target()} {self.pick(['=', '^=', '+= (uint64_t)'])} " \
            f"{self.scope.expression()};"

    def store(self):
        array = self.pick([a for a in self.scope.arrays if a.writable])
        return f"{self.scope.element(array)} {self.pick(['=', '^='])} {self.scope.expression()};"

    def choice(self):
        return self.scope.afford(2) and (f"if ({self.scope.condition()}) "
                                         f"{{\n{self.statements(2)}\n}}"
                                         f" else {{\n{self.statements(1)}\n}}")

    def loop(self, most, limit):
        counter = self.fresh("i")
        self.scope.repeats *= most
        self.scope.constants.append(counter)
        body = self.statements(2)
        self.scope.constants.pop()
        self.scope.repeats //= most
        return (f"for ({self.pick(TYPES)} {counter} = 0, end = {limit}; {counter} < end; "
                f"{counter}++) {{\n{body}\n}}")

    def fixed_loop(self):
        count = self.random.randrange(2, 5)
        return self.scope.repeats == 1 and self.loop(count, count)

    def open_loop(self):
        return (self.scope.repeats == 1 and self.scope.afford(4)
                and self.loop(3, self.scope.below(4)))

    def switch(self):
        if not self.scope.afford(7):
            return None
        first = self.pick([0, 0, 3, 250])
        cases = [f"case {first + i}: {self.assignment()} {self.pick(['break;', 'break;', ''])}"
                 for i in self.random.sample(range(8), 6)]
        return "\n".join([f"switch ({self.scope.below(9)} + {first}) {{", *cases,
                          f"default: {self.store()} }}"])

    def lanes(self):
        target, source = self.plain_array(True), self.plain_array()
        count = min(target.count, source.count)
        index = self.pick(["i", "i", f"{source.count - 1} - i"])
        step = self.pick(LANE_FORMS).format(t=f"{target.name}[i]", a=f"{source.name}[{index}]",
                                            x=self.pick(self.scalars), T=target.type)
        return f"for (int i = 0; i < {count}; i++) {step};"

    def bulk(self):
        # The compiler may copy inline, with a branch on the size.
        if not self.scope.afford(2):
            return None
        target, source = self.plain_array(True), self.plain_array()
        half = min(a.count * BITS[a.type] // 8 for a in (target, source)) // 2
        to, origin = (f"(char *){a.name} + {self.scope.below(half + 1)}" for a in (target, source))
        size = self.pick([half, self.scope.below(min(half, 12) + 1)])
        if self.random.random() < 0.3:
            return f"memset({to}, {self.scope.expression(1)}, {size});"
        return f"{'memmove' if target is source else 'memcpy'}({to}, {origin}, {size});"

    def text(self):
        half = TEXT_BYTES // 2
        return self.scope.afford(2) and self.pick(TEXT_FORMS).format(
            x=self.target(), i=self.scope.below(half), j=self.scope.below(half),
            n=self.scope.below(half + 1), e=self.scope.expression(1),
            s=self.pick(['"ab"', '"ca"', '"abca"', '"b"'])) + ";"

    def arguments(self):
        return f"({self.scope.expression(1)}, {self.scope.expression(1)})"

    def call(self):
        return f"{self.target()} ^= {self.define_function()}{self.arguments()};"

    def indirect_call(self):
        if not self.scope.afford(3):
            return None
        functions = ", ".join(self.define_function() for _ in range(3))
        return (f"{{ {self.pick(['static ', ''])}uint32_t (*const choices[])(int16_t, uint64_t) = "
                f"{{{functions}}}; {self.target()} ^= "
                f"choices[{self.scope.below(3)}]{self.arguments()}; }}")

    def pointer(self):
        """A pointer to either of two arrays, by a condition or from a table."""
        if not self.scope.afford(2):
            return None
        arrays = [self.plain_array(True), self.plain_array(True)]
        first, second = (f"(uint8_t *){a.name}" for a in arrays)
        size = min(a.count * BITS[a.type] // 8 for a in arrays)
        chosen = self.pick([f"{self.scope.condition()} ? {first} : {second}",
                            f"(uint8_t *[]){{{first}, {second}}}[{self.scope.below(2)}]"])
        return (f"{{ uint8_t *p = {chosen}; p[{self.scope.below(size)}] ^= "
                f"{self.scope.expression(1)}; {self.target()} ^= p[{self.scope.below(size)}]; }}")

    def walk(self):
        """Another function goes through an array, from either end or counting from one."""
        array, name = self.plain_array(), self.global_name("walk")
        loop = self.pick(["while (p < end) sum = mix(sum, *p++);",
                          "while (end > p) sum = mix(sum, *--end);",
                          "for (long i = 1; i <= end - p; i++) sum += (uint32_t)p[i - 1];"])
        self.outside.append(f"{self.pick(['static', 'OUT_OF_LINE'])} uint32_t {name}("
                            f"const {array.type} *p, const {array.type} *end) "
                            f"{{ uint32_t sum = 0; {loop} return sum; }}")
        start = self.scope.below(3) if self.scope.afford(3) else 0
        return f"{self.target()} ^= {name}({array.name} + {start}, {array.name} + {array.count});"

    def record_copy(self):
        element = f"records[{self.scope.below(3)}]"
        return self.pick([f"record = {element};", f"{element} = record;"])

    def hazard(self):
        """A statement that faults for some inputs, or that only looks as if it could."""
        block, x = self.pick(self.blocks), self.scope.expression()
        kind, rare = self.pick(TYPES), self.random.randrange(256)
        index = self.pick([self.scope.below(block.count + self.pick([0, 1, 1])),
                           f"(int){self.scope.below(block.count)} - ((uint8_t){x} == {rare})"])
        access = f"{block.name}, {block.count}, index"
        return self.pick([
            f"RISK_ABORT(({self.pick(TYPES[:4])}){x} == {rare});",
            f"{{ {kind} divisor = (uint64_t){x} - {rare}; "
            f"RISK_DIVISION(({kind})input, {self.pick('/%')}, divisor); }}",
            f"{{ long index = {index}; {self.target()} ^= RISK_READ({access}); }}",
            f"{{ long index = {index}; RISK_WRITE({access}, input); }}",
        ])

    def statements(self, count):
        written = []
        while len(written) < count:
            kind = self.hazard if self.random.random() < self.risk else self.pick(self.kinds)
            statement = kind()
            if statement:
                written.append(statement)
        return "\n".join(written)

    def source(self):
        lines = [self.declare_scalar() for _ in range(4)]
        places = ["heap", "stack"] + self.random.sample(["heap", "stack", "global", "table"], 2)
        lines += [self.declare_array(place) for place in places]
        lines += [self.declare_records(), self.declare_union(),
                  f'char text[{TEXT_BYTES}] = "abcabbca"; text[2] = input >> 5 & 0x63;',
                  self.statements(self.random.randrange(4, 10)), "uint32_t digest = 0;"]
        lines += [f"digest = mix(digest, {name});" for name in self.scope.variables]
        lines += [f"digest = mix(digest, {self.scope.element(array)});"
                  for array in self.scope.arrays + [Array("text", "char", TEXT_BYTES)]]
        lines += [f"RELEASE({block.name});" for block in self.blocks]
        return "\n".join([*self.outside, f"static uint32_t {self.name}(uint16_t input)", "{",
                          *lines, "return digest;", "}", ""])


def write_programs(seeds, output):
    programs = [Program(seed) for seed in seeds]
    listing = "".join(f"{{{seed}, {p.name}}},\n" for seed, p in zip(seeds, programs))
    output.write_text("\n".join(['#include "prelude.h"', *(p.source() for p in programs),
                                 f"const program programs[] = {{\n{listing}{{0, NULL}}}};\n"]))
