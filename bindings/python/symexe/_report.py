"""What a run found, copied out of the library so that it outlives the run."""
import enum
from collections.abc import Mapping
from dataclasses import dataclass, field

from ._input import Input, copy_input
from ._library import CData, formatted, from_c, lib, optional_from_c


class Verdict(enum.StrEnum):
    """Only PROVED is true, so that `assert report.verdict` cannot pass by mistake."""

    UNKNOWN = "unknown"
    PROVED = "proved"
    REFUTED = "refuted"

    def __bool__(self) -> bool:
        return self is Verdict.PROVED


@dataclass(frozen=True, kw_only=True)
class Frame:
    """A place in the code under test. What is not known is None or 0."""

    function: str | None
    file: str | None
    line: int
    module: str | None
    address: int


@dataclass(frozen=True, kw_only=True)
class Fault:
    """A way to break the code under test, with an input that does it."""

    kind: str
    message: str
    function: str | None
    file: str | None
    line: int
    input: Input
    confirmed: bool
    input_file: str | None
    frames: tuple[Frame, ...]
    note: str | None


@dataclass(frozen=True, kw_only=True)
class Fork:
    """A branch that can go both ways. `input` takes the false side, which waits for its turn."""

    condition: str
    file: str
    line: int
    input: Input


@dataclass(frozen=True, kw_only=True, repr=False)
class Report:
    """The result of a run. It is true only if proved, and `str()` gives it for people to read."""

    verdict: Verdict
    complete: bool
    reason: str | None
    paths: int
    faults: tuple[Fault, ...]
    gaps: tuple[str, ...]
    assumptions: tuple[str, ...]
    warnings: tuple[str, ...]
    statistics: Mapping[str, float]
    _text: str = field(compare=False)

    def __bool__(self) -> bool:
        return bool(self.verdict)

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"<Report {self._text.splitlines()[0]}>"


def _copy_frame(frame: CData) -> Frame:
    return Frame(function=optional_from_c(frame.function), file=optional_from_c(frame.file),
                 line=frame.line, module=optional_from_c(frame.module), address=frame.address)


def copy_fault(fault: CData) -> Fault:
    return Fault(kind=from_c(fault.kind), message=from_c(fault.message),
                 function=optional_from_c(fault.function), file=optional_from_c(fault.file),
                 line=fault.line, input=copy_input(fault.input), confirmed=fault.confirmed,
                 input_file=optional_from_c(fault.input_file),
                 frames=tuple(_copy_frame(fault.frames[i]) for i in range(fault.frame_count)),
                 note=optional_from_c(fault.note))


def _copy_texts(texts: CData, count: int) -> tuple[str, ...]:
    return tuple(from_c(texts[i]) for i in range(count))


def copy_report(report: CData) -> Report:
    statistics = (report.statistics[i] for i in range(report.statistic_count))
    return Report(verdict=Verdict(from_c(lib.sx_verdict_name(report.verdict))),
                  complete=report.complete, reason=optional_from_c(report.reason),
                  paths=report.paths,
                  faults=tuple(copy_fault(report.faults[i]) for i in range(report.fault_count)),
                  gaps=_copy_texts(report.gaps, report.gap_count),
                  assumptions=_copy_texts(report.assumptions, report.assumption_count),
                  warnings=_copy_texts(report.warnings, report.warning_count),
                  statistics={from_c(figure.name): figure.value for figure in statistics},
                  _text=formatted(lib.sx_report_format, report).rstrip("\n"))
