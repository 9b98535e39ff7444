"""A search of a Python body is split, merged and resumed, and a shard knows its own body."""
import functools
from pathlib import Path

import pytest
from support import build_library, needs_engine, python, raised_by

import symexe
from symexe import Error, u8

SCRIPT = """import sys, symexe
NAMES = {"a", "b", "c"}
class Machine:
    def run(self, path):
        path.check(int(path.symbol("x", symexe.u8) % 16) != LIMIT + len(NAMES))
LIMIT = {limit}
print(symexe.explore(Machine().run, **eval(sys.argv[1])))"""


def count_up_to(limit):
    def body(path):
        path.check(int(path.symbol("x", u8) % 16) < limit)
    return body


@pytest.mark.parametrize("limit, verdict", [(16, "proved"), (15, "refuted")])
def test_shards_add_up_to_the_whole_search(limit, verdict):
    whole = symexe.explore(count_up_to(limit))
    symexe.explore(count_up_to(limit), split=4, out="split")
    folders = ["split"]
    for shard in Path("split/shards").glob("*.shard"):
        assert not symexe.merge_shards(folders)
        folders.append(shard.stem)
        symexe.explore(count_up_to(limit), shard=shard, out=shard.stem)
    merged = symexe.merge_shards(folders)
    assert len(folders) > 2 and (merged.verdict, merged.paths) == (verdict, whole.paths)


def test_another_process_resumes_only_the_same_code():
    def run(limit, settings, seed):
        Path("search.py").write_text(SCRIPT.replace("{limit}", str(limit)))
        return python("search.py", settings, PYTHONHASHSEED=seed).stdout

    assert "stopped at max-paths" in run(20, "dict(out='first', max_paths=5)", "1")
    assert "another entry, size or label" in run(2, "dict(resume='first')", "1")
    assert "proved: no input causes a fault; 16 paths" in run(20, "dict(resume='first')", "2")


def test_what_a_body_reaches_tells_it_apart():
    def body(table, path):
        path.check(path.choose("x", table["rows"]) < 9)

    def with_rows(*rows):
        return functools.partial(body, {"rows": list(rows)})

    symexe.explore(with_rows(1, 2, 3), out="first", max_paths=1)
    raised_by(with_rows(9, 2, 3), Error, "another entry", resume="first")
    raised_by(with_rows(1, 2, 3), Error, "another entry", resume="first", label="other")
    context = symexe.Context(resume="first")
    assert context.explore(with_rows(1, 2, 3)).paths == 3 and context.option("label") == ""


@needs_engine
def test_compiled_code_is_part_of_a_body():
    def calling(name, source):
        library = symexe.Library(build_library(name, source))
        return lambda path: path.check(
            path.call(library["f"], returns=u8) > path.choose("x", [0, 1]))

    symexe.explore(calling("one.so", "int f() { return 2; }"), out="first", max_paths=1)
    raised_by(calling("two.so", "int f() { return 0; }"), Error, "another entry", resume="first")
