"""Checks that the manual's links lead somewhere, and that no page is an orphan. Speaks TAP."""
import re
import sys
from pathlib import Path

from markdown import anchors, links, prose
from tap import report

SOURCE = Path(__file__).resolve().parents[2]
README = SOURCE / "README.md"
PAGES = sorted(SOURCE.glob("docs/*.md"))
FOLDERS = ("bindings", "docs", "examples", "include", "src", "tests")


def leads_somewhere(folder, link, page=None):
    name, _, anchor = link.partition("#")
    target = folder / name if name else page
    return target.exists() and (not anchor or anchor in anchors(target.read_text()))


def broken_links():
    return [f"{page.name}: {link}" for page in [README, *PAGES] for link in links(page.read_text())
            if "://" not in link and not leads_somewhere(page.parent, link, page)]


def missing_files():
    pattern = rf"`((?:{'|'.join(FOLDERS)})/[\w./-]*)`"
    return [f"{page.name}: {name}" for page in [README, *PAGES]
            for name in re.findall(pattern, prose(page.read_text()))
            if not (SOURCE / name).exists()]


def broken_mentions_in_code():
    files = [file for folder in ("bindings", "examples", "include", "src")
             for file in (SOURCE / folder).rglob("*")
             if file.suffix in (".c", ".cpp", ".h", ".hpp", ".py")]
    return [f"{file}: {link}" for file in files
            for link in re.findall(r"docs/[\w-]+\.md(?:#[\w-]+)?", file.read_text())
            if not leads_somewhere(SOURCE, link)]


def orphans():
    listed = {link.partition("#")[0] for link in links(README.read_text())}
    return [page.name for page in PAGES if f"docs/{page.name}" not in listed]


CHECKS = {"every link leads somewhere": broken_links,
          "every file that a page names exists": missing_files,
          "every page that the code names exists": broken_mentions_in_code,
          "the README lists every page": orphans}

if __name__ == "__main__":
    sys.exit(report({title: check() for title, check in CHECKS.items()}))
