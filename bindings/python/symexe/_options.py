"""The library's options as keyword arguments: `check_leak="fault"` is check.leak=fault."""
import datetime
import functools
import os
from collections.abc import Mapping
from typing import TypeAlias

from ._errors import require_ok
from ._library import CData, from_c, lib, to_c

OptionValue: TypeAlias = str | int | float | datetime.timedelta | os.PathLike[str]


@functools.cache
def _names_by_keyword() -> dict[str, str]:
    names: list[str] = []
    while option := lib.sx_option_at(len(names)):
        names.append(from_c(option.name))
    return {name.replace(".", "_").replace("-", "_"): name for name in names}


def _text_of(keyword: str, value: object) -> str:
    if isinstance(value, datetime.timedelta):
        value = value.total_seconds()
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, float):
        return f"{value:.9f}".rstrip("0").rstrip(".")
    if isinstance(value, int):
        return f"{value:d}"
    if isinstance(value, str | os.PathLike):
        return os.fsdecode(value)
    raise TypeError(f"the option {keyword} cannot be {value!r}")


def set_options(cx: CData, options: Mapping[str, object]) -> None:
    for keyword, value in options.items():
        name = _names_by_keyword().get(keyword, keyword)
        require_ok(cx, lib.sx_set_option(cx, to_c(name), to_c(_text_of(keyword, value))))


def get_option(cx: CData, keyword: str) -> str:
    value = lib.sx_get_option(cx, to_c(_names_by_keyword().get(keyword, keyword)))
    require_ok(cx, lib.SX_OK if value else lib.SX_ERROR_OPTION)
    return from_c(value)
