"""The names that libraries export, against those that their headers declare and document."""
import re
import subprocess

FUNCTION = r"\b((?:sx|klee)_\w+)\s*\("


def exported(library):
    """The global symbols, without the names of symbol versions."""
    scope = "--extern-only" if library.suffix == ".a" else "--dynamic"
    listing = subprocess.run(["nm", "--defined-only", scope, library], check=True,
                             stdout=subprocess.PIPE, text=True).stdout
    rows = [line.split() for line in listing.splitlines()]
    return {row[2].split("@")[0] for row in rows if len(row) == 3 and row[1] != "A"}


def documentation(headers):
    """For each declared function, whether a comment stands above it in its paragraph."""
    documented = {}
    for header in headers:
        text = re.sub(r"/\*.*?\*/", "@", header.read_text(), flags=re.DOTALL)
        text = re.sub(r'^(#(.*\\\n)*.*|extern "C" \{)$', "", text, flags=re.MULTILINE)
        bodies = 1
        while bodies:
            text, bodies = re.subn(r"\{[^{}]*\}", ";", text)
        for paragraph in text.split("\n\n"):
            has_comment = False
            for statement in paragraph.split(";"):
                has_comment |= bool(re.search(r"^@", statement, flags=re.MULTILINE))
                if re.search(r"\b(typedef|static)\b", statement):
                    has_comment = False
                else:
                    documented.update(dict.fromkeys(re.findall(FUNCTION, statement), has_comment))
    return documented


def undocumented(headers):
    return [f"{name} has no comment" for name, has_comment in documentation(headers).items()
            if not has_comment]


def missing(library, headers):
    return [f"{name} is declared, but not exported"
            for name in sorted(documentation(headers).keys() - exported(library))]


def leaked(library, headers, also_allowed=""):
    """`also_allowed` is a pattern for the names that no header of ours declares."""
    return [f"{name} is exported, but in no header"
            for name in sorted(exported(library) - documentation(headers).keys())
            if not re.fullmatch(also_allowed, name)]
