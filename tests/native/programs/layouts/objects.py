"""The objects of a random program: where they live, and how its code names their parts."""

import random

from shapes import (COUNTS, SCALARS, Array, Place, Struct, declaration, descend, holds, initializer,
                    is_array, is_row, is_scalar)

INPUT_COUNT = 32  # as in program.h
MOST_PATHS = 12


class Objects:
    def __init__(self, seed):
        self.name = f"program{seed}"
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.outside = []  # the definitions that come before the function
        self.places = []  # those in scope
        self.releases = []
        self.structs = []
        self.names = 0
        self.paths = MOST_PATHS
        self.repeats = 1  # how often the code that is being written runs
        # Arrays of one type meet in more statements.
        self.scalars = [self.pick(SCALARS) for _ in range(2)]

    def fresh(self, stem):
        self.names += 1
        return f"{stem}{self.names}"

    def global_name(self, stem):
        return f"{self.name}_{self.fresh(stem)}"

    def chance(self, share):
        return self.random.random() < share

    def afford(self, ways):
        """Takes a choice among `ways` out of the budget of paths, if it fits."""
        fits = ways**self.repeats <= self.paths
        if fits:
            self.paths /= ways**self.repeats
        return fits

    def number(self):
        return str(self.random.randrange(1, 200))

    def input(self):
        return self.random.randrange(1, INPUT_COUNT)

    def varying(self):
        return self.pick(["input", "input", "(input >> 1)", "(input * 7 + 3)", "(input ^ 90)"])

    def value(self):
        return self.pick([self.number(), self.varying()])

    def condition(self):
        return self.pick([f"input & {1 << self.random.randrange(5)}", f"input < {self.input()}",
                          f"{self.varying()} % 3 == 1"])

    def below(self, count):
        """A number under `count`: a constant, one that the compiler cannot see, or the input's."""
        fixed = self.pick([0, count - 1, self.random.randrange(count)])
        return self.pick([str(fixed), f"HIDE({fixed})", f"{self.varying()} % {count}",
                          f"(int)({self.varying()} % {count})"])

    def index(self, array):
        if array.length and self.chance(0.5):
            return f"{array.length} - 1"
        return self.below(array.count)

    def part(self, place, wanted):
        return descend(place, wanted, self.random, self.index)

    def find(self, wanted, writable=False, among=None):
        """A part of some object in scope, or None."""
        places = [place for place in (self.places if among is None else among)
                  if holds(place.shape, wanted) and place.writable >= writable]
        # The newest are the likeliest, since they are about to go out of scope.
        return self.part(self.pick(places + places[-2:]), wanted) if places else None

    def row_shape(self):
        return Array(self.pick(self.scalars), self.pick(COUNTS))

    def struct_shape(self):
        if self.structs and self.chance(0.6):
            return self.pick(self.structs)
        shapes = [Array(self.pick(self.scalars), self.pick(COUNTS[:8]))]
        shapes += [self.pick([self.pick(SCALARS), self.pick(SCALARS), *self.structs[:1],
                              Array(self.pick(SCALARS), self.pick(COUNTS[:5]))])
                   for _ in range(self.random.randrange(3))]
        self.random.shuffle(shapes)
        made = Struct(self.global_name("type"), {f"m{i}": s for i, s in enumerate(shapes)})
        members = " ".join(declaration(shape, name) + ";" for name, shape in made.members.items())
        self.outside.append(f"typedef struct {{ {members} }} {made.name};")
        self.structs.append(made)
        return made

    def shape(self):
        few = self.random.randrange(2, 5)
        return self.pick([self.row_shape, self.row_shape, self.row_shape, self.struct_shape,
                          lambda: Array(Array(self.pick(self.scalars), self.pick(COUNTS[:8])), few),
                          lambda: Array(self.struct_shape(), few)])()

    def fill(self, place, size):
        if is_row(place.shape) and self.chance(0.6):
            return (f"for (unsigned i = 0; i < {place.shape.size()}; i++) "
                    f"{place.text}[i] = i + {self.value()};")
        address = place.text if is_array(place.shape) else "&" + place.text
        return f"memset({address}, {self.value()}, {size});"

    def local(self):
        place = Place(self.fresh("local"), self.shape())
        start = (f" = {initializer(place.shape, self.value)};" if self.chance(0.5)
                 else f"; {self.fill(place, 'sizeof ' + place.text)}")
        return place, declaration(place.shape, place.text) + start

    def variable_global(self):
        place = Place(self.global_name("global"), self.shape(), fenced=False)
        self.outside.append(f"{self.pick(['static ', 'static ', ''])}"
                            f"{declaration(place.shape, place.text)};")
        return place, self.fill(place, "sizeof " + place.text)

    def table(self):
        place = Place(self.global_name("table"), self.shape(), writable=False, fenced=False)
        self.outside.append(f"static const {declaration(place.shape, place.text)} = "
                            f"{initializer(place.shape, self.number)};")
        return place, ""

    def pointed_to(self, stem, shape, source):
        place = Place(self.fresh(stem), shape, decayed=True)
        return place, f"{declaration(shape.element, f'(*{place.text})')} = {source};"

    def allocated(self, stem, allocator):
        shape = self.shape()
        shape = shape if is_array(shape) else Array(shape, 1)
        size = f"sizeof({declaration(shape, '')})"
        place, text = self.pointed_to(stem, shape, f"{allocator}({size})")
        return place, f"{text} {self.fill(place, size)}"

    def heap_block(self):
        place, text = self.allocated("heap", "malloc")
        self.releases.append(f"free({place.text});")
        return place, text

    def stack_block(self):
        return self.allocated("block", "__builtin_alloca")

    def variable_length_array(self):
        length, least = self.fresh("length"), self.pick(COUNTS)
        more = f"{self.varying()} % 2" if self.chance(0.5) and self.afford(2) else "HIDE(1)"
        kind = self.pick([*self.scalars, *self.scalars, self.row_shape(), *self.structs[:1]])
        place = Place(self.fresh("vla"), Array(kind, least if is_scalar(kind) else 2, length))
        return place, (f"unsigned {length} = {place.shape.count} + {more}; "
                       f"{declaration(place.shape, place.text)}; "
                       f"{self.fill(place, 'sizeof ' + place.text)}")

    def literal_of(self, shape):
        return f"({declaration(shape, '')}){initializer(shape, self.value)}"

    def compound_literal(self):
        shape = self.pick([self.row_shape(), self.row_shape(), Array(self.struct_shape(), 2)])
        return self.pointed_to("literal", shape, self.literal_of(shape))

    def word(self, length):
        return '"' + "".join(self.pick("abcdefgh") for _ in range(length)) + '"'

    def string_literal(self):
        count = self.pick(COUNTS)
        place = Place(self.fresh("string"), Array("uint8_t", count), False, True, False, True)
        return place, f"const uint8_t *{place.text} = (const uint8_t *){self.word(count - 1)};"

    def declare(self):
        place, text = self.pick([self.local] * 7 + [self.variable_global] * 2 + [
            self.table, self.heap_block, self.stack_block, self.variable_length_array,
            self.compound_literal, self.compound_literal, self.string_literal])()
        self.places.append(place)
        return text + (f" KEEP(&{place.text}{'[0]' * place.decayed});" if self.chance(0.3) else "")
