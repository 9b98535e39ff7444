"""Symbolic execution with libsymexe: an input that breaks the code, or a proof that none does.

    def body(path):
        x = path.symbol("x", symexe.u32)
        if x > 5:
            path.check(x * 3 != 1)

    print(symexe.explore(body))

The names below are the whole API. The modules that define them are private.
"""
from ._compiled import Function, Library, has_native_engine
from ._context import Context, drive, equivalent, explore, flip, inverse, merge_shards, replay
from ._driver import DrivenPath, Driver
from ._errors import Error
from ._floats import Float, f32, f64
from ._input import Input, breaking_input
from ._integers import Int, i8, i16, i32, i64, i128, i256, i512, u8, u16, u32, u64, u128, u256, u512
from ._library import library_version
from ._path import Path
from ._pointer import Pointer
from ._report import Fault, Fork, Frame, Report, Verdict
from ._select import select
from ._testing import prove
from ._values import Bool

__all__ = [
    "Bool", "Context", "DrivenPath", "Driver", "Error", "Fault", "Float", "Fork", "Frame",
    "Function", "Input", "Int", "Library", "Path", "Pointer", "Report", "Verdict", "breaking_input",
    "drive", "equivalent", "explore", "f32", "f64", "flip", "has_native_engine", "i8", "i16", "i32",
    "i64", "i128", "i256", "i512", "inverse", "library_version", "merge_shards", "prove", "replay",
    "select", "u8", "u16", "u32", "u64", "u128", "u256", "u512",
]
