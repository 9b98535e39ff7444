"""Proves a C encoder against a decoder in Python, for all 2^32 numbers. Run it with pytest."""
import pathlib
import subprocess

import pytest

import symexe
from symexe import Library, Path, Pointer, i32, u32, u64


@pytest.fixture(scope="module")
def varint(tmp_path_factory: pytest.TempPathFactory) -> Library:
    source, built = pathlib.Path(__file__).with_name("varint.c"), tmp_path_factory.mktemp("varint")
    subprocess.run(["cc", "-shared", "-fPIC", "-g", source, "-o", built / "varint.so"], check=True)
    return Library(built / "varint.so")


def decode(data: Pointer) -> u32:
    number, index = u32(0), 0
    while True:
        number |= u32(data[index] & 0x7f) << 7 * index
        if data[index] < 0x80:
            return number
        index += 1


@symexe.prove
def test_round_trip(path: Path, number: u32, varint: Library) -> None:
    buffer = path.alloc("buffer", 5)
    size = path.call(varint["varint_encode"], number, buffer, returns=u64)
    assert decode(buffer.narrow(size)) == number


@symexe.prove(max_time="1m")
def test_small_numbers_get_small_codes(path: Path, number: i32, varint: Library) -> None:
    path.assume((-64 <= number) & (number < 64))
    assert path.call(varint["zigzag"], number, returns=u32) < 128


def test_the_shifts_do_what_the_cases_do(varint: Library) -> None:
    report = symexe.equivalent("u32(i32)", varint["zigzag"], varint["zigzag_by_cases"])
    assert report, str(report)


def test_the_sign_comes_back(varint: Library) -> None:
    report = symexe.inverse("u32(i32)", varint["zigzag"], varint["unzigzag"])
    assert report, str(report)
