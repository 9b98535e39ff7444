"""Reads the manual's pages: their fenced blocks, the comments that direct them, and their prose."""
import re
from dataclasses import dataclass, field

FENCE = re.compile(r"( *)(`{3,})(\S*)")
DIRECTIVE = re.compile(r" *<!-- ([a-z ]+): (.+) -->")
OF_A_BLOCK = {"file", "in", "status", "not run"}
STANDALONE = {"run", "needs"}


class PageError(Exception):
    """A page is wrong."""


@dataclass
class Step:
    """A fenced block, whose kind is its language, or a standalone directive."""
    line: int
    kind: str
    text: str
    marks: dict = field(default_factory=dict)


def steps(text):
    found, marks = [], {}
    lines = enumerate(text.splitlines(), 1)
    for number, line in lines:
        if directive := DIRECTIVE.fullmatch(line):
            name, value = directive.groups()
            if name in STANDALONE:
                found.append(Step(number, name, value))
            elif name in OF_A_BLOCK:
                marks[name] = value
            else:
                raise PageError(f"line {number}: there is no directive {name!r}")
        elif fence := FENCE.match(line.replace("~~~", "```")):
            indent, ticks, language = fence.groups()
            found.append(Step(number, language, block(lines, indent, ticks, number), marks))
            marks = {}
        elif marks and line.strip():
            raise PageError(f"line {number}: no block follows the directive above")
    return found


def block(lines, indent, ticks, start):
    text = ""
    for _, line in lines:
        if line.strip() == ticks:
            return text
        text += line.removeprefix(indent) + "\n"
    raise PageError(f"line {start}: the block is not closed by {ticks}")


def prose(text):
    """The page without its blocks and comments."""
    return re.sub(r"^ *(`{3,}).*?^ *\1$|<!--.*?-->", "", text, flags=re.DOTALL | re.MULTILINE)


def anchors(text):
    """The names that GitHub gives the headings."""
    found = set()
    for heading in re.findall(r"^#+ (.*)", prose(text), re.MULTILINE):
        name = base = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        repeats = 0
        while name in found:
            repeats += 1
            name = f"{base}-{repeats}"
        found.add(name)
    return found


def links(text):
    return re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose(text)))
