"""What the tests of coverage and of the page share. The arguments are symexe and subject.c."""
import json
import os
import pathlib
import shutil
import subprocess
import sys
import tempfile
import unittest

SYMEXE = os.path.abspath(sys.argv.pop(1))
SUBJECT = pathlib.Path(sys.argv.pop(1)).resolve()


def line_of(words):
    lines = SUBJECT.read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if words in line)


class CommandTest(unittest.TestCase):
    def setUp(self):
        self.folder = pathlib.Path(tempfile.mkdtemp()).resolve()
        self.addCleanup(shutil.rmtree, self.folder)
        self.out = self.folder / "out"
        shutil.copy(SUBJECT, self.folder)

    def call(self, *arguments, status=0):
        done = subprocess.run(arguments, cwd=self.folder, text=True, capture_output=True,
                              check=False, errors="replace")
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def compile(self, *flags, compiler="gcc", source="subject.c"):
        self.call(compiler, "-shared", "-fPIC", "-fno-stack-protector", *flags, source,
                  "-o", "subject.so")

    def explore(self, entry, *flags, status=0, coverage="on"):
        self.printed = self.call(SYMEXE, "run", "./subject.so", "--entry", entry, "--size", "3",
                                 "--out", "out", "--coverage", coverage, *flags,
                                 status=status).stdout
        return json.loads((self.out / "report.json").read_text())
