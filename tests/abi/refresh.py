"""Adds what is new in a build to the stored baseline. It refuses to record a break."""
import sys
from pathlib import Path

import binary_interface
import names
from product import LIBRARIES, NAMES_BASELINE, SHARED_LIBRARIES, baseline_of, current_names

build = Path(sys.argv[1])
now = current_names(build)
built = {baseline_of(name): (build / LIBRARIES[name].place, LIBRARIES[name].headers)
         for name in SHARED_LIBRARIES}

problems = names.breaks(NAMES_BASELINE, now) if NAMES_BASELINE.exists() else []
for file, library in built.items():
    problems += binary_interface.breaks(file, *library) if file.exists() else []
if problems:
    sys.exit("\n".join([*problems, "These need a new major version: see docs/stability.md."]))

names.save(now, NAMES_BASELINE)
for file, library in built.items():
    binary_interface.save(binary_interface.describe(*library), file)
