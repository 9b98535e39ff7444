"""Correct statements over a random program's objects."""

from objects import Objects
from shapes import Array, Place, declaration, element, is_array, is_row, is_scalar, is_struct

# {a} is a row of {n} elements of type {T}, {i} an index into it, and {v} a value.
READING_FORMS = [
    "for (unsigned i = 0; i < {n}; i++) ADD({a}[i]);",
    "for (int i = {n}; i > 0; i--) ADD({a}[i - 1]);",
    "for (size_t i = 10; i < 10 + HIDE({n}); i++) ADD({a}[i - 10]);",
    "for (const {T} *p = {a}, *end = p + {n}; p != end; p++) ADD(*p);",
    "for (const {T} *start = {a}, *p = start + {n}; p > start;) ADD(*--p);",
    "{{ const {T} *end = {a} + {n}; ADD(end[-1 - (long)({i})]); }}",
    "{{ const {T} *end = HIDE({a} + {n}); ADD(end[-1 - (long)({i})]); }}",
    "{{ const {T} *p = {a} + {i}; ADD(*p); }}",
    "{{ size_t letter = 'a' + {i}; ADD({a}[HIDE(letter) - 'a']); }}",
    "ADD(sum_between_{T}({a}, {a} + {n}));",
    "ADD(sum_before_{T}({a} + {n}, {n}));",
    "ADD(element_{T}({a}, {i}));",
    "{{ struct {{ const {T} *at; size_t left; }} rest = {{{a}, {n}}}; KEEP(&rest); "
    "while (rest.left--) ADD(*rest.at++); }}",
]
WRITING_FORMS = [
    "{a}[{i}] = {v};",
    "{a}[{i}] += {v};",
    "for (unsigned i = 1; i < {n}; i++) {a}[i] += {a}[i - 1];",
    "for ({T} *p = {a}, *end = p + {n}; p < end;) *p++ = {v};",
    "for ({T} *p = {a}, *q = p + {n} - 1; p < q; p++, q--) {{ {T} t = *p; *p = *q; *q = t; }}",
    "memset({a}, {v}, ({i} + 1) * sizeof({T}));",
    "memmove({a}, {a} + 1, ({i}) * sizeof({T}));",
    "fill_{T}({a}, {n}, {v});",
]
# {b} is a row of the same type in another object, and both have at least {n} elements.
PAIR_FORMS = [
    "for (unsigned i = 0; i < {n}; i++) {a}[i] += {b}[i];",
    "for (int i = 0, n = HIDE({n}); i < n; i++) {a}[i] ^= {b}[n - 1 - i];",
    "for (size_t i = 0, n = HIDE({n}); i < n; i++) {{ ADD({a}[i]); {a}[i] = {b}[i]; }}",
    "{{ {T} *p = {a}; const {T} *q = {b}; for (int n = HIDE({n}); n--;) *p++ += *q++; }}",
    "{{ size_t i = {i}; {a}[i] = {b}[i] + 1; }}",
    "{{ {T} *p = {a} + {n}; const {T} *q = {b} + {n}; while (q != {b}) *--p ^= *--q; }}",
    "memcpy({a}, {b}, ({i} + 1) * sizeof({T}));",
    "ADD(memcmp({a}, {b}, {n} * sizeof({T})) == 0);",
    "{{ const {T} *rows[] = {{{a}, {b}}}; ADD(rows[input >> 3 & 1][{i}]); }}",
]
CHOICE_FORMS = [
    "{{ const {T} *p = {c} ? {a} : {b}; ADD(p[{i}]); }}",
    "{{ const {T} *end = {a} + {n}; if ({c}) end = {b} + {n}; ADD(sum_before_{T}(end, {n})); }}",
]
# {t} holds {n} characters, and {s} is a literal that fits in it.
TEXT_FORMS = [
    "strcpy({t}, {s}); ADD(strlen({t}));",
    "strcpy({t}, HIDE({s})); ADD(strlen({t} + {i}));",
    "strncpy({t}, {s}, {n}); ADD(strcmp({t}, HIDE({s})) == 0);",
    "*{t} = 0; strcat({t}, HIDE({s})); ADD(strchr({t}, 'c') != NULL);",
    "memcpy({t}, {s}, sizeof {s}); for (const char *p = {t}; *p; p++) ADD(*p);",
    "ADD(snprintf({t}, {n}, \"%s!\", HIDE({s})));",
    "ADD(strnlen(memset({t}, 'x', {n}), {n}));",
    "ADD({s}[{i}]); ADD(strlen({s} + {i}));",
    "{{ char word[] = {s}; word[{i}] = 0; strcpy({t}, word); ADD(*{t}); }}",
]


class Statements(Objects):
    def __init__(self, seed):
        super().__init__(seed)
        self.depth = 0

    def on_row(self, forms, row):
        if not row:
            return None
        return self.pick(forms).format(a=row.text, n=row.shape.size(), T=row.shape.element,
                                       i=self.index(row.shape), v=self.value())

    def read(self):
        return self.on_row(READING_FORMS, self.find(is_row))

    def write(self):
        return self.on_row(WRITING_FORMS, self.find(is_row, writable=True))

    def scalar(self):
        target = self.find(is_scalar, writable=True)
        return target and f"{target.text} ^= {self.find(is_scalar).text};"

    def pair(self):
        owner = self.pick(self.places)
        a = self.find(is_row, True, [owner])
        b = a and self.find(lambda shape: is_row(shape) and shape.element == a.shape.element,
                            among=[place for place in self.places if place is not owner])
        if not b:
            return None
        count = min(a.shape.count, b.shape.count)
        forms = CHOICE_FORMS if self.chance(0.25) and self.afford(2) else PAIR_FORMS
        return self.pick(forms).format(a=a.text, b=b.text, n=count, T=a.shape.element,
                                       i=self.below(count), c=self.condition())

    def text(self):
        row = self.find(lambda shape: is_row(shape) and shape.element == "uint8_t", True)
        if not row:
            return None
        length = self.pick([row.shape.count - 1, self.random.randrange(row.shape.count)])
        return "{ char *text = (char *)%s; %s }" % (row.text, self.pick(TEXT_FORMS).format(
            t="text", n=row.shape.count, s=self.word(length), i=self.below(length + 1)))

    def outer_walk(self):
        outer = self.find(lambda shape: is_array(shape) and not is_row(shape))
        if not outer:
            return None
        inner = self.part(Place("(*p)", outer.shape.element), is_scalar)
        return self.pick([
            f"{{ __auto_type p = {outer.text} + 0; "
            f"for (__auto_type end = p + {outer.shape.size()}; p != end; p++) "
            f"ADD({inner.text}); }}",
            f"for (unsigned i = 0; i < {outer.shape.size()}; i++) "
            f"ADD({self.part(element(outer, 'i'), is_scalar).text});"])

    def bytes_of_struct(self):
        record = self.find(is_struct, writable=True)
        return record and (f"{{ {record.shape.name} *p = &{record.text}; "
                           f"memset(p, {self.value()}, sizeof *p); "
                           f"ADD(((uint8_t *)p)[{self.varying()} % sizeof *p]); }}")

    def literal_argument(self):
        shape = self.row_shape()
        return f"ADD(element_{shape.element}({self.literal_of(shape)}, {self.index(shape)}));"

    def late_start(self):
        """An object that is first written after a literal has ended, so they may share a slot."""
        place = Place(self.fresh("late"), self.row_shape())
        self.places.append(place)
        return (f"{declaration(place.shape, place.text)}; {{ {self.literal_argument()} }} "
                f"{self.fill(place, 'sizeof ' + place.text)}")

    def function(self, result, parameter, place, ending):
        """Defines a function whose statements see only `place` and their own objects."""
        name, around = self.global_name("function"), self.places
        self.places = [place]
        body = self.block(self.random.randrange(2), 2)
        self.places = around
        self.outside.append(f"{self.pick(['static', 'OUT_OF_LINE', 'OUT_OF_LINE'])} {result} "
                            f"{name}({parameter}, uint32_t input)\n"
                            f"{{\nuint32_t sum = 0;\n{body}\n{ending}\n}}")
        return name

    def by_value(self):
        record = self.depth < 3 and self.find(is_struct)
        if not record:
            return None
        kind, own = record.shape.name, Place("given", record.shape)
        argument = self.pick([record.text, record.text, self.literal_of(record.shape)])
        if self.chance(0.4):
            return f"ADD({self.function('uint32_t', kind + ' given', own, 'return sum;')}" \
                f"({argument}, input));"
        ending = f"{self.part(own, is_scalar).text} += sum; return given;"
        call = f"{self.function(kind, kind + ' given', own, ending)}({argument}, input)"
        if record.writable and self.chance(0.5):
            return f"{{ {kind} *p = &{record.text}; *p = {call}; }}"
        return f"ADD({self.part(Place(call, record.shape), is_scalar).text});"

    def by_pointer(self):
        array = self.depth < 3 and self.find(is_array, writable=True)
        if not array:
            return None
        shape = Array(array.shape.element, array.shape.count)
        own = Place("given", shape, True, array.whole and not array.shape.length, array.fenced,
                    True)
        name = self.function("uint32_t", declaration(shape.element, "(*given)"), own, "return sum;")
        return f"ADD({name}({array.text}, input));"

    def inner_block(self):
        return self.depth < 3 and self.block(1, 1) + "\n" + self.block(1, 1)

    def choice(self):
        return self.depth < 3 and self.afford(2) and \
            f"if ({self.condition()}) {self.block(1, 1)} else {self.block(0, 1)}"

    def loop(self):
        if self.depth >= 2:
            return None
        self.repeats *= 2
        body = self.block(1, 1)
        self.repeats //= 2
        return f"for (int round = 0; round < {self.pick(['2', 'HIDE(2)'])}; round++) {body}"

    def statement(self):
        kinds = [self.read, self.read, self.write, self.write, self.scalar, self.pair, self.pair,
                 self.pair, self.text, self.text, self.outer_walk, self.bytes_of_struct,
                 self.literal_argument, self.late_start]
        if self.names < 12:
            kinds += [self.by_value, self.by_value, self.by_pointer, self.inner_block, self.choice,
                      self.loop]
        return self.pick(kinds)() or self.statement()

    def block(self, objects, statements):
        """Ends by reading its objects, so that what it wrote to them matters."""
        known, releases, self.releases = len(self.places), self.releases, []
        self.depth += 1
        lines = [self.declare() for _ in range(objects)]
        lines += [self.statement() for _ in range(statements)]
        lines += [f"ADD({self.part(place, is_scalar).text});" for place in self.places[known:]]
        lines += self.releases
        self.depth -= 1
        self.places, self.releases = self.places[:known], releases
        return "{\n" + "\n".join(filter(None, lines)) + "\n}"
