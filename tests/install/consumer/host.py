"""The search of host.c through the Python package, then a comparison of two compiled functions."""
import sys

import symexe


def has_no_square_root(path):
    x = path.symbol("x", symexe.u32)
    if x < 65536:
        path.check(x * x != 54321 * 54321)


print(symexe.explore(has_no_square_root))
subject = symexe.Library(sys.argv[1])
assert symexe.equivalent("u32(u32)", subject["times_nine"], subject["shift_and_add"])
print(symexe.__file__)
