"""The names that programs and scripts rely on, and that no symbol table shows."""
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


def save(names, file):
    file.write_text("".join(f"{name}\n" for name in sorted(names)))


def breaks(baseline_file, names):
    return [f"{name} is gone" for name in baseline_file.read_text().splitlines()
            if name not in names]
