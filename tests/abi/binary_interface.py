"""A shared library's symbols and their types, as libabigail describes and compares them."""
import re
import subprocess
import tempfile
import xml.etree.ElementTree as ET
from pathlib import Path

# A host only reads these through pointers, or says in their first field how large its own are.
GROWING_STRUCTS = {"sx_report", "sx_fault", "sx_frame", "sx_statistic", "sx_option_info",
                   "sx_callbacks", "sx_test", "sx_comparison"}


def make_opaque(struct):
    kept = {key: struct.get(key) for key in ("name", "is-struct", "id") if key in struct.attrib}
    struct.clear()
    struct.attrib.update({**kept, "is-declaration-only": "yes"})


def reachable(declarations, types):
    found, waiting = {}, list(declarations)
    while waiting:
        for part in waiting.pop().iter():
            for key in (part.get("type-id"), part.get("naming-typedef-id")):
                if key in types and key not in found:
                    found[key] = types[key]
                    waiting.append(types[key])
    return [found[key] for key in sorted(found)]


def describe(library, headers):
    """What hosts can see of it, with no path and no trace of which file defines what.

    abidw's own --drop-private-types keeps some private structs, so they are dropped here.
    """
    corpus = ET.fromstring(subprocess.run(
        ["abidw", "--exported-interfaces-only", "--drop-undefined-syms", "--no-corpus-path",
         "--no-elf-needed", "--no-show-locs", "--no-parameter-names", "--type-id-style", "hash",
         library],
        check=True, stdout=subprocess.PIPE).stdout)
    for imports in corpus.findall("*"):  # newer libabigail lists them, whatever it is told
        if imports.tag.startswith("undefined-elf-"):
            corpus.remove(imports)
    for item in corpus.iter():  # it would trust these hashes over the types, which are edited here
        item.attrib.pop("hash", None)
    definitions = re.findall(r"\} (\w+);|(?:struct|union) (\w+) \{",
                             "".join(header.read_text() for header in headers))
    public = {typedef or tag for typedef, tag in definitions}
    declarations, types = {}, {}
    for unit in corpus.findall("abi-instr"):
        corpus.remove(unit)
        for item in unit:
            if item.tag in ("class-decl", "union-decl") and item.get("name") not in public:
                make_opaque(item)
            if "elf-symbol-id" in item.attrib:
                declarations[item.get("name")] = item
            elif "id" in item.attrib and (len(item) or item.get("id") not in types):
                types[item.get("id")] = item
    unit = ET.SubElement(corpus, "abi-instr", {"address-size": "64", "language": "LANG_C11"})
    unit.extend(reachable(declarations.values(), types))
    unit.extend(declarations[name] for name in sorted(declarations))
    ET.indent(corpus, space=" ")
    return corpus


def save(corpus, file):
    # libabigail tells the format by the first bytes, and reads only UTF-8.
    file.write_text(ET.tostring(corpus, encoding="unicode") + "\n")


def cut_additions(corpus, baseline):
    """A suppression rule would also hide every change below the struct that grew."""
    known = {item.get("name") for item in baseline.iter("enumerator")}
    for enum in corpus.iter("enum-decl"):
        enum[:] = [item for item in enum if item.tag != "enumerator" or item.get("name") in known]
    for old in baseline.iter("class-decl"):
        if old.get("name") in GROWING_STRUCTS and len(old):
            for new in corpus.iterfind(f".//class-decl[@name='{old.get('name')}']"):
                if len(new) > len(old):
                    del new[len(old):]
                    new.set("size-in-bits", old.get("size-in-bits"))


def source_names(corpus):
    """A new name for these leaves binaries working, so abidiff allows it; sources break."""
    names = {f"{item.get('name')} = {item.get('value')}" for item in corpus.iter("enumerator")}
    names |= {item.get("name") for item in corpus.iter("typedef-decl")
              if item.get("name").startswith("sx_")}
    return names | {f"{struct.get('name')}.{field.get('name')}"
                    for struct in corpus.iter("class-decl") for field in struct.iter("var-decl")}


def breaks(baseline_file, library, headers):
    """What a host that was written or built for the baseline would miss."""
    baseline, corpus = ET.parse(baseline_file).getroot(), describe(library, headers)
    described = {item.get("name") for item in corpus.iterfind(".//*[@elf-symbol-id]")}
    problems = [f"{symbol.get('name')} has no debug information, so its type cannot be compared"
                for symbol in corpus.iter("elf-symbol") if symbol.get("name") not in described]
    problems += [f"{name} is gone"
                 for name in sorted(source_names(baseline) - source_names(corpus))]
    cut_additions(corpus, baseline)
    with tempfile.TemporaryDirectory() as scratch:
        save(corpus, Path(scratch, "now.abi"))
        # What it calls harmless, such as a lost const, breaks sources.
        done = subprocess.run(["abidiff", "--no-default-suppression", "--no-added-syms",
                               "--harmless", baseline_file, Path(scratch, "now.abi")],
                              capture_output=True, text=True, check=False)
    return problems + ([done.stdout + done.stderr] if done.returncode else [])
