"""Records a build as the baseline of its release. It refuses to record a break."""
import sys
from pathlib import Path

import binary_interface
import names
from product import LIBRARIES, SHARED_LIBRARIES, baseline_of, current_names, names_of, releases

build = Path(sys.argv[1])
this_release = sys.argv[2].rpartition(".")[0]
now = current_names(build)
built = {name: (build / LIBRARIES[name].place, LIBRARIES[name].headers)
         for name in SHARED_LIBRARIES}

problems = []
for release in releases():
    problems += names.breaks(names_of(release), now)
    for name, library in built.items():
        problems += binary_interface.breaks(baseline_of(release, name), *library)
if problems:
    sys.exit("\n".join([*problems, "These need a new major version: see docs/stability.md."]))

names_of(this_release).parent.mkdir(parents=True, exist_ok=True)
names.save(now, names_of(this_release))
for name, library in built.items():
    binary_interface.save(binary_interface.describe(*library), baseline_of(this_release, name))
