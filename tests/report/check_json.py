"""Reads the JSON report with Python's strict parser, whatever bytes its strings hold."""
import codecs
import json
import random
import subprocess
import sys

codecs.register_error("each-byte", lambda error: ("\ufffd", error.start + 1))


def expected_report(text):
    place = {"function": text, "file": text, "line": 9}
    nowhere = {"function": None, "file": None, "line": 0, "module": None, "address": "0x0"}
    inputs = [
        {"name": text, "type": "u64", "value": str(2**64 - 1), "size": 8, "bytes": "ff" * 8},
        {"name": "small", "type": "i16be", "value": "-2", "size": 2, "bytes": "fffe"},
        {"name": "", "type": "bytes", "size": 2, "bytes": "009a"},
    ]
    fault = {"kind": text, **place, "message": text, "input": text, "confirmed": True, "note": text,
             "stack": [{**place, "module": text, "address": "0x" + "f" * 16}, nowhere],
             "inputs": inputs}
    return {"generator": "symexe", "format": 1, "verdict": "refuted", "complete": False,
            "reason": text, "paths": 1, "faults": [fault], "gaps": [text], "assumptions": [],
            "warnings": [], "bottlenecks": [],
            "statistics": {"forks": 123456789012, "seconds": 0.25, "tiny": -1.5e-9, "ratio": None},
            "coverage": None}


generator = random.Random(1)
samples = [b"", bytes(range(1, 256)), "\"\\%s caf\u00e9 \U0001f600 \u2028".encode(),
           b"\xed\xa0\x80 \xc0\xaf \xf4\x90\x80\x80 \xe2\x82"]
samples += [bytes(generator.choices(range(0x70, 0x100), k=1000)) for _ in range(5)]
for sample in samples:
    output = subprocess.run([sys.argv[1], sample], stdout=subprocess.PIPE, check=True).stdout
    if json.loads(output.decode("utf-8")) != expected_report(sample.decode("utf-8", "each-byte")):
        sys.exit(f"wrong report for {sample!r}:\n{output!r}")
