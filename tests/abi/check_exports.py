"""Each library exports what its headers declare and document, and nothing else."""
import os

import exports
from driver import BUILD, Skip, main, test
from product import HEADERS, KLEE_HEADER, LIBRARIES

BUILT = [(name,) for name in os.environ["BUILT_LIBRARIES"].split()]


@test(*BUILT)
def every_declared_function_is_in(name):
    problems = exports.missing(BUILD / LIBRARIES[name].place, LIBRARIES[name].headers)
    assert not problems, problems


@test(*BUILT)
def nothing_leaks_from(name):
    if name == "libsymexe.a" and os.environ["HIDES_STATIC_SYMBOLS"] != "true":
        raise Skip("this toolchain cannot hide an archive's symbols")
    place, headers, also_allowed = LIBRARIES[name]
    problems = exports.leaked(BUILD / place, headers, also_allowed)
    assert not problems, problems


@test()
def every_function_is_documented():
    problems = exports.undocumented([*HEADERS, KLEE_HEADER])
    assert not problems, problems


main()
