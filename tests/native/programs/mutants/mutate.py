"""Reads the claims, and makes each variant that differs in one constant, comparison or step."""

import re
from dataclasses import dataclass
from pathlib import Path

CLAIM = re.compile(r"^CLAIM\((\w+), (\d+), .*\n(\{\n(?: .*\n)*\})", re.MULTILINE)
TOKEN = re.compile(r"'\\?.'|\w+|<<|>>|&&|\|\||\+\+|--|[-+<>=!]=|\S")
REPLACEMENTS = {
    "<": ["<=", "!="], "<=": ["<"], ">": [">=", "!="], ">=": [">"], "==": ["!=", ">"], "!=": ["=="],
    "&&": ["||"], "||": ["&&"], "++": ["--"], "--": ["++"], "+": ["-"], "-": ["+"], "+=": ["-="],
    "size": ["(size + 1)", "(size - 1)"],
}


@dataclass
class Claim:
    name: str
    size: str
    heading: str
    body: str
    change: str = "none"

    def text(self):
        return self.heading + self.body


def read_claims(path=Path(__file__).with_name("claims.c")):
    return [Claim(found[1], found[2], found[0][:-len(found[3])], found[3])
            for found in CLAIM.finditer(path.read_text())]


def replacements(token):
    if token[0].isdigit():
        return [f"({token} + 1)", f"({token} - 1)"]
    return REPLACEMENTS.get(token, [])


def mutants_of(claim):
    changes = [(token, new) for token in TOKEN.finditer(claim.body)
               for new in replacements(token[0])]
    for number, (token, new) in enumerate(changes):
        name = f"{claim.name}_{number}"
        body = claim.body[:token.start()] + new + claim.body[token.end():]
        line = body.splitlines()[body.count("\n", 0, token.start())]
        yield Claim(name, claim.size, claim.heading.replace(claim.name, name, 1), body,
                    line.strip())


def write_claims(claims, path):
    listed = "".join(f"&{claim.name}_claim, " for claim in claims)
    path.write_text("\n\n".join(['#include "claims.h"', *(claim.text() for claim in claims),
                                 f"const claim *const claims[] = {{{listed}NULL}};\n"]))
