"""Gives snippets.py small pages, to see that it passes the right ones and fails the wrong ones."""
import subprocess
import sys
import tempfile
from pathlib import Path

from tap import report

SNIPPETS = Path(__file__).with_name("snippets.py")
WRONG = {
    "an unmarked block": "```\nanything\n```",
    "a block that is not closed": "```sh\ntrue",
    "a misspelt directive": "<!-- not ran: why -->\n```sh\ntrue\n```",
    "a program that fails": "```python\nraise SystemExit(1)\n```",
    "an early command that fails": "```sh\nfalse\ntrue\n```",
    "a success where a failure is expected": "<!-- status: 1 -->\n```sh\ntrue\n```",
    "output with a line too many": "```console\n$ seq 3\n1\n2\n```",
    "text that was not printed": "```sh\nseq 3\n```\n```text\n1\n3\n```",
    "a file that nothing uses": "<!-- file: a.c -->\n```c\nint a;\n```",
    "broken JSON": "```json\n{,}\n```",
}
RIGHT = """
<!-- run: mkdir inner && cd inner && export LAST=4 -->
```console
$ basename "$PWD"; seq $LAST
in...r
...
4
```
<!-- needs: no_such_thing -->
```sh
false
```
"""


def problems(text, should_pass):
    with tempfile.NamedTemporaryFile("w", suffix=".md") as page:
        print(text, file=page, flush=True)
        done = subprocess.run([sys.executable, SNIPPETS, page.name, *sys.argv[1:]],
                              capture_output=True, text=True)
    as_expected = done.returncode == 0 if should_pass else "not ok" in done.stdout
    return [] if as_expected else [done.stdout + done.stderr]


if __name__ == "__main__":
    results = {f"{title} is refused": problems(text, False) for title, text in WRONG.items()}
    sys.exit(report({**results, "a right page passes": problems(RIGHT, True)}))
