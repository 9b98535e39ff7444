"""The names that programs and scripts rely on, and that no symbol table shows."""
import ast
import re
import subprocess


def output_of(*command):
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return done.stdout + done.stderr


def of_headers(headers):
    """A macro that ends in an underscore is private, and those of the version may change."""
    macros = [match for header in headers for match in re.findall(
        r"^#define ((?:SX|sx|klee)_\w*[^_\W])\b(\(.*?\)| \d+$)?", header.read_text(), re.MULTILINE)]
    return {f"header {header.name}" for header in headers} | {
        f"macro {name}" + ("" if name.startswith("SX_VERSION") else
                           f"/{rest.count(',') + 1}" if rest.startswith("(") else rest)
        for name, rest in macros}


def of_command(command):
    """What its help offers and its parser also knows. The options are listed apart."""
    usage = output_of(command, "--help").partition("\nOptions")[0]
    verbs = {verb for verb in re.findall(r"^(?:Usage:)? +symexe (\w+)", usage, re.MULTILINE)
             if "unknown command" not in output_of(command, verb)}
    flags = {flag for flag in re.findall(r"--[a-z][a-z-]*", usage)
             if not re.search("^symexe: .*(unknown|no such)", output_of(command, "run", flag))
             or flag == "--version" and output_of(command, flag).startswith("symexe ")}
    return {f"command {verb}" for verb in verbs} | {f"flag {flag}" for flag in flags}


def of_build(options_file):
    return {f"build-option {name}"
            for name in re.findall(r"^option\('(\w+)'", options_file.read_text(), re.MULTILINE)}


def python_members(statements, owner):
    for statement in statements:
        defined = getattr(statement, "targets", [getattr(statement, "target", statement)])[0]
        name = getattr(defined, "name", getattr(defined, "id", "_"))
        if name == "__init__":
            yield from (f"{owner[:-1]}({keyword.arg})" for keyword in statement.args.kwonlyargs)
        if name.startswith("_"):
            continue
        yield f"{owner}{name}"
        if isinstance(statement, ast.ClassDef):
            yield from python_members(statement.body, f"{owner}{name}.")
        elif isinstance(statement, ast.FunctionDef):
            yield from (f"{owner}{name}({parameter.arg})"
                        for parameter in statement.args.args + statement.args.kwonlyargs
                        if parameter.arg not in ("self", "cls"))


def of_python(package):
    """What is in __all__, with its members and their parameters. Reading it needs no cffi."""
    statements = [statement for module in package.glob("*.py")
                  for statement in ast.parse(module.read_text()).body]
    listed = re.search(r"__all__ = (\[.*?\])", (package / "__init__.py").read_text(), re.DOTALL)
    public = set(ast.literal_eval(listed[1]))
    return {f"python {name}" for name in [*public, *python_members(statements, "")]
            if re.match(r"\w+", name)[0] in public}


def save(names, file):
    file.write_text("".join(f"{name}\n" for name in sorted(names)))


def breaks(baseline_file, names):
    return [f"{name} is gone" for name in baseline_file.read_text().splitlines()
            if name not in names]
