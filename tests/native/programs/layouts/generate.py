"""Writes one C file of seeded random programs, each a function of five bits. In those with an odd
seed, one statement is a bad access, of a kind that AddressSanitizer or UBSan can see."""

from shapes import Place, declaration, element, initializer, is_array, is_row, is_scalar
from statements import Statements

# {p} points to all {n} elements of an object, and {i} is at most {n}.
OVERRUN_FORMS = [
    "sink = HIDE({p} + 0)[{i}];",
    "sink = element_{T}({p}, HIDE({i}));",
    "sink = sum_between_{T}({p}, {p} + HIDE({n}) + 1);",
    "for (const volatile {T} *p = {p}, *end = p + HIDE({n}); p <= end; p++) sink = *p;",
    "{{ {T} copy[40]; memcpy(copy, {p}, HIDE({i} + 1) * sizeof({T})); KEEP(copy); }}",
]
OVERWRITE_FORMS = [
    "((volatile {T} *){p})[HIDE({i})] = 1;",
    "fill_{T}({p}, HIDE({i} + 1), 1); KEEP({p});",
    "memset({p}, 1, HIDE({i} + 1) * sizeof({T})); KEEP({p});",
]
UNDERRUN_FORMS = [
    "sink = HIDE({p} + 0)[(long)({n}) - 1 - (long)({i})];",
    "sink = sum_before_{T}({p} + {n}, HIDE({n}) + 1);",
]


class Program(Statements):
    def __init__(self, seed):
        super().__init__(seed)
        self.statements_before_fault = self.random.randrange(3) if seed % 2 else -1

    def up_to(self, array):
        """An index that is one too large, for some inputs or for all."""
        count = array.size()
        return self.pick([f"HIDE({count})", f"{self.varying()} % ({count} + 1)",
                          f"({count} - (input != {self.input()}))"])

    def bad_index(self):
        """Into a member, a row or a whole array, whose type tells its length."""
        array = self.find(self.pick([is_array, is_row]))
        if not array or array.decayed:
            return None
        index = self.pick([self.up_to(array.shape), self.up_to(array.shape), array.shape.size(),
                           f"(int)({self.varying()} % {array.shape.count}) - 1"])
        scalar = self.part(element(array, index), is_scalar).text
        return f"{scalar} = 1;" if array.writable and self.chance(0.5) else f"sink = {scalar};"

    def bad_pointer(self):
        row = self.find(is_row, among=[p for p in self.places if p.whole and is_row(p.shape)])
        if not row:
            return None
        forms = OVERRUN_FORMS + OVERWRITE_FORMS * row.writable + UNDERRUN_FORMS * row.fenced
        return self.pick(forms).format(p=row.text, n=row.shape.size(), T=row.shape.element,
                                       i=self.up_to(row.shape))

    def bad_byte(self):
        """Just past a structure or an array of any depth."""
        places = [place for place in self.places if place.whole and not place.decayed]
        if not places:
            return None
        name = self.pick(places).text
        return (f"sink = ((const volatile uint8_t *)HIDE(&{name}))"
                f"[sizeof {name} - ({self.condition()} ? 1 : 0)];")

    def bad_string(self):
        count = self.random.randrange(2, 18)
        word = self.word(count)
        return self.pick([
            f"{{ char text[{count}]; strcpy(text, HIDE({word})); KEEP(text); }}",
            f"{{ char text[{count}] = \"a\"; strcat(text, HIDE({word}) + 1); KEEP(text); }}",
            f"sink = HIDE({word})[{self.varying()} % {count + 2}];"])

    def escaping(self):
        """Statements that leave `kept` pointing into an object of their own."""
        place = Place(self.fresh("gone"), self.shape())
        row = self.part(place, is_row)
        return row.shape, (f"{declaration(place.shape, place.text)} = "
                           f"{initializer(place.shape, self.value)}; "
                           f"kept = HIDE({row.text} + 0); KEEP(kept);")

    def ended_block(self):
        row, text = self.escaping()
        return (f"{{ {row.element} *kept; {{ {text} }} "
                f"sink = ((volatile {row.element} *)kept)[{self.index(row)}]; }}")

    def dead_frame(self):
        row, text = self.escaping()
        name = self.global_name("function")
        self.outside.append(f"OUT_OF_LINE {row.element} *{name}(uint32_t input) "
                            f"{{ {row.element} *kept; {text} return kept; }}")
        return f"sink = element_{row.element}({name}(input), {self.index(row)});"

    def fault(self):
        text = self.pick([self.bad_index] * 5 + [self.bad_pointer] * 5
                         + [self.bad_byte, self.bad_string, self.ended_block, self.dead_frame])()
        if not text:
            return self.fault()
        return f"if ({self.condition()}) {{ {text} }}" if self.chance(0.4) else text

    def statement(self):
        self.statements_before_fault -= 1
        return self.fault() if self.statements_before_fault == -1 else super().statement()

    def source(self):
        body = self.block(self.random.randrange(2, 5), self.random.randrange(3, 5))
        return "\n".join([*self.outside, f"static uint32_t {self.name}(uint32_t input)", "{",
                          "uint32_t sum = 0;", body, "return sum;", "}", ""])


def write_programs(seeds, output):
    programs = [Program(seed) for seed in seeds]
    listing = "".join(f"{{{seed}, {p.name}}},\n" for seed, p in zip(seeds, programs))
    output.write_text("\n".join(['#include "prelude.h"', *(p.source() for p in programs),
                                 f"const program programs[] = {{\n{listing}{{0, NULL}}}};\n"]))
