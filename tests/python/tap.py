"""Runs this folder's tests, or those named, with TAP on standard output and the rest on error."""
import os
import sys

import pytest


class Tap:
    def __init__(self, stream):
        self.stream = stream
        self.count = 0

    def pytest_runtest_logreport(self, report):
        if report.when == "call" or not report.passed:
            self.count += 1
            result = "not ok" if report.failed else "ok"
            name = report.nodeid.rpartition("/")[2].replace("#", "")
            skip = f" # SKIP {report.longrepr[2]}" if report.skipped else ""
            print(f"{result} {self.count} {name}{skip}", file=self.stream, flush=True)


tap = Tap(os.fdopen(os.dup(1), "w"))
os.dup2(2, 1)
os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
chosen = sys.argv[1:] or [os.path.dirname(__file__)]
status = pytest.main(["-q", "-p", "no:cacheprovider", *chosen], plugins=[tap])
print(f"1..{tap.count}", file=tap.stream, flush=True)
sys.exit(status)
