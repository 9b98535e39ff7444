"""What several of the tests need."""
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import symexe

SOURCE = Path(__file__).resolve().parents[2]
FIXTURES = SOURCE / "tests/python/fixtures"
TYPES = [symexe.u8, symexe.i8, symexe.u16, symexe.i16, symexe.u32, symexe.i32, symexe.u64,
         symexe.i64]

needs_engine = pytest.mark.skipif(not symexe.has_native_engine(), reason="no native engine")


def compile_c(*arguments):
    subprocess.run([*shlex.split(os.environ.get("CC", "cc")), *map(str, arguments)], check=True)


def build_library(file, source, *flags):
    """`source` is a file, or C itself."""
    file = Path(file).absolute()
    file.parent.mkdir(exist_ok=True)
    if isinstance(source, str):
        file.with_suffix(".c").write_text(source)
        source = file.with_suffix(".c")
    compile_c("-shared", "-fPIC", "-g", "-o", file, source, *flags)
    return file


def python(*arguments, **variables):
    """Runs another interpreter. A variable that is None is unset."""
    environment = {name: value for name, value in {**os.environ, **variables}.items()
                   if value is not None}
    return subprocess.run([sys.executable, *map(str, arguments)], env=environment, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=120)


def only_fault(body, **settings):
    report = symexe.explore(body, **settings)
    assert report.verdict == "refuted" and len(report.faults) == 1, report
    return report.faults[0]


def raised_by(body, kind, match=None, **settings):
    with pytest.raises(kind, match=match) as caught:
        symexe.explore(body, **settings)
    return caught.value


def invert_a_hash(path):
    """One query that no solver answers in minutes."""
    def widened(name):
        half = path.symbol(name, symexe.u64)
        return half ^ half >> 31

    a, b = widened("a"), widened("b")
    for _ in range(8):
        a, b = b, (a * b + 0x9e3779b97f4a7c15).rotate_left(23) ^ a
    path.check((a != 0x1234567890abcdef) | (b != 0x0fedcba987654321))
