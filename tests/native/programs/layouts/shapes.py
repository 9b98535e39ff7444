"""Random C types of nested arrays and structures, and the ways into an object of such a type."""

from dataclasses import dataclass

# All are unsigned, so that no arithmetic on them is undefined.
SCALARS = ["uint8_t", "uint8_t", "uint16_t", "uint32_t", "uint32_t", "uint64_t"]
COUNTS = [2, 3, 4, 4, 5, 6, 7, 8, 8, 12, 16, 17]


@dataclass
class Array:
    element: object  # a scalar's name, an Array or a Struct
    count: int
    length: str = ""  # where the input decides it; `count` is then the least

    def size(self):
        return self.length or str(self.count)


@dataclass
class Struct:
    name: str
    members: dict


@dataclass
class Place:
    """An expression that names an object, or a part of one."""

    text: str
    shape: object
    writable: bool = True
    whole: bool = True  # a red zone comes after it
    fenced: bool = True  # and one before it
    decayed: bool = False  # a pointer stands for the array, so its type has no length


def declaration(shape, name):
    if isinstance(shape, Array):
        return declaration(shape.element, f"{name}[{shape.size()}]")
    return f"{shape.name if isinstance(shape, Struct) else shape} {name}"


def initializer(shape, scalar):
    """`scalar` makes each value. Long arrays are left to end in zeros."""
    if isinstance(shape, str):
        return scalar()
    parts = (shape.members.values() if isinstance(shape, Struct)
             else [shape.element] * min(shape.count, 4 if is_row(shape) else 2))
    return "{" + ", ".join(initializer(part, scalar) for part in parts) + "}"


def is_scalar(shape):
    return isinstance(shape, str)


def is_array(shape):
    return isinstance(shape, Array)


def is_row(shape):
    return is_array(shape) and is_scalar(shape.element)


def is_struct(shape):
    return isinstance(shape, Struct)


def holds(shape, wanted):
    """Whether the shape, or any part of it, is a wanted one."""
    if wanted(shape) or is_scalar(shape):
        return wanted(shape)
    parts = shape.members.values() if is_struct(shape) else [shape.element]
    return any(holds(part, wanted) for part in parts)


def element(place, index):
    return Place(f"{place.text}[{index}]", place.shape.element, place.writable, False, False)


def descend(place, wanted, random, index):
    """A part of `place` that is a wanted one. `index` makes an index for an Array."""
    while not wanted(place.shape):
        if is_array(place.shape):
            place = element(place, index(place.shape))
        else:
            name, shape = random.choice([member for member in place.shape.members.items()
                                         if holds(member[1], wanted)])
            place = Place(f"{place.text}.{name}", shape, place.writable, False, False)
    return place
