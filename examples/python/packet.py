"""Finds the packet that makes a parser read past its end, and proves the mended parser safe.

Run it as `python3 packet.py`.
"""
import functools
import sys

import symexe
from symexe import Path, Pointer, u16, u64

HEADER_SIZE = 2  # an option's kind and the length of its value
PORT_OPTION = 7


def find_port(packet: Pointer, trusts_length: bool) -> u16:
    at = u64(0)
    while at + HEADER_SIZE <= packet.size:
        kind, length = packet[at], u64(packet[at + 1])
        at += HEADER_SIZE
        if not trusts_length and length > packet.size - at:
            break
        if kind == PORT_OPTION and length == 2:
            return (packet + at).load(u16, "big")
        at += length
    return u16(0)


def any_packet(path: Path, trusts_length: bool) -> None:
    find_port(path.symbolic_bytes("packet", 0, 8), trusts_length)


def main() -> int:
    careless = symexe.explore(functools.partial(any_packet, trusts_length=True))
    print(careless, end="\n\n")
    careful = symexe.explore(functools.partial(any_packet, trusts_length=False))
    print(careful)
    return 0 if careless.faults and careful else 1


if __name__ == "__main__":
    sys.exit(main())
