"""Prints how many test cases passed and failed in a testlog.json of Meson's.

Meson counts programs; one that speaks TAP holds many cases. Skipped cases count as neither.
"""
import json
import re
import sys

passed = failed = 0
with open(sys.argv[1], encoding="utf-8") as log:
    for program in map(json.loads, log):
        cases = re.findall(r"^(ok|not ok) \d+(?!\d|.*# SKIP)", program["stdout"], re.MULTILINE)
        if program["result"] == "OK":
            passed += cases.count("ok") or 1
        elif program["result"] != "SKIP":
            passed += cases.count("ok")
            failed += cases.count("not ok") or 1
print(passed, failed)
