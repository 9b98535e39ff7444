"""Makes a build look installed, by links, so that a page's commands work as they are written."""
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

FEATURES = {"native", "cadical", "lmdb", "redis"}


def succeeds(*command, environment=None):
    return subprocess.run(command, env=environment, capture_output=True).returncode == 0


def python_for_snippets():
    """The first on PATH may be a private one, which lacks the system's packages."""
    candidates = [name for name in (sys.executable, "/usr/bin/python3") if shutil.which(name)]
    return next((name for modules in ("cffi, pytest", "cffi") for name in candidates
                 if succeeds(name, "-c", f"import {modules}")), candidates[0])


def link_files(build, root):
    """Returns where each installed file now is."""
    plan = json.loads((build / "meson-info/intro-installed.json").read_text())
    places = {origin: Path(f"{root}{place}") for origin, place in plan.items()}
    built = {Path(origin).name: Path(origin).parent for origin in plan if os.path.isabs(origin)}
    for origin, place in places.items():
        place.parent.mkdir(parents=True, exist_ok=True)
        if place.suffix == ".pc":
            text = Path(origin).read_text()
            place.write_text(re.sub(r"^(\w+)=/", rf"\1={root}/", text, flags=re.MULTILINE))
        elif os.path.isdir(origin):
            shutil.copytree(origin, place, dirs_exist_ok=True)
        elif os.path.isabs(origin):
            place.symlink_to(origin)
        else:  # a library's shorter name
            place.symlink_to(next(name for name in built if name.startswith(origin + ".")))
    return list(places.values())


class Installation:
    def __init__(self, source, build, root, features):
        self.features = features
        files = link_files(build, root)
        programs = root / "programs"
        programs.mkdir()
        python = programs / "python3"
        python.write_text(f'#!/bin/sh\nexec "{python_for_snippets()}" "$@"\n')
        python.chmod(0o755)

        self.environment = {name: value for name, value in os.environ.items()
                            if not name.startswith(("SYMEXE_", "CMOCKA_", "MESON_"))}
        for name in "ASAN_OPTIONS", "MSAN_OPTIONS":  # newer Meson sets these, and a reader does not
            self.environment.pop(name, None)
        self.environment.update(SOURCE=str(source), BUILD=str(build), PYTHONDONTWRITEBYTECODE="1",
                                PYTHONPATH=str(source / "bindings/python"))
        for variable, name in [("PATH", "symexe"), ("PKG_CONFIG_PATH", "symexe.pc"),
                               ("LD_LIBRARY_PATH", "libsymexe.so")]:
            for file in files:
                if file.name == name and file.is_file():
                    self.prepend(variable, file.parent)
        self.prepend("PATH", programs)
        self.environment["PATH"] += f"{os.pathsep}/usr/sbin"  # for mke2fs

    def prepend(self, variable, folder):
        folders = filter(None, [str(folder), self.environment.get(variable)])
        self.environment[variable] = os.pathsep.join(folders)

    def has(self, need):
        """A feature of the build, a program, a pkg-config package, a Python module or "avx2"."""
        if need == "avx2":
            return need in Path("/proc/cpuinfo").read_text().split()
        if need in FEATURES:
            return need in self.features
        return (shutil.which(need, path=self.environment["PATH"]) is not None
                or succeeds("pkg-config", need, environment=self.environment)
                or succeeds("python3", "-c", f"import {need}", environment=self.environment))
