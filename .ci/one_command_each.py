"""Copies a build's compile_commands.json to a folder, with only the first command for each file.

clang-tidy checks a file once for each command, and many programs share the tests' helpers.
"""
import json
import sys
from pathlib import Path

original, copy = (Path(folder, "compile_commands.json") for folder in sys.argv[1:])
commands = {entry["file"]: entry for entry in reversed(json.loads(original.read_text()))}
copy.write_text(json.dumps(list(commands.values())))
