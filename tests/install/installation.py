"""An installed libsymexe, used as a host's author would use it."""
import os
import shlex
from pathlib import Path
from typing import NamedTuple

from driver import SANITIZE, options, run

CONSUMER = Path(__file__).resolve().with_name("consumer")
STRICT = ["-Wall", "-Wextra", "-Werror", "-pedantic"]
CC, CXX = options.cc.split(), options.cxx.split()
ROOT_FOUND = ["refuted", "x = 54321 (0xd431)"]

# Meson's test runner points this at the build.
os.environ.pop("LD_LIBRARY_PATH", None)


def check_host(program, static=False, **environment):
    needs_shared = "[libsymexe.so.1]" in run("readelf", "--dynamic", program)
    assert needs_shared != static, "the host was linked with the other library"
    return run(program, saying=ROOT_FOUND, **environment)


class Installation(NamedTuple):
    libdir: Path

    def environment(self):
        search = [str(self.libdir / "pkgconfig"), os.environ.get("PKG_CONFIG_PATH", "")]
        return {"PKG_CONFIG_PATH": os.pathsep.join(search)}

    def pkg_config(self, *arguments):
        return shlex.split(run("pkg-config", *arguments, "symexe", **self.environment()))

    def check_linking(self, kind, *arguments):
        static = kind == "static"
        flags = self.pkg_config("--cflags", "--libs", *(["--static"] if static else []))
        flags = ["-l:libsymexe.a" if static and flag == "-lsymexe" else flag for flag in flags]
        run(*CC, *STRICT, *SANITIZE, *arguments, CONSUMER / "host.c", "-o", "host", *flags)
        output = check_host("./host", static, LD_LIBRARY_PATH=str(self.libdir))
        [version] = self.pkg_config("--modversion")
        assert f"version {version}, headers {version} = {version}\n" in output, output
