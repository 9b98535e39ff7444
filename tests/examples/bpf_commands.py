"""Runs bpf-check, whose path is the only argument, as a user would."""
import os
import shutil
import struct
import subprocess
import sys
import tempfile
import unittest

PROGRAM = os.path.abspath(sys.argv.pop(1))


class Commands(unittest.TestCase):
    def setUp(self):
        self.folder = tempfile.mkdtemp()
        self.addCleanup(shutil.rmtree, self.folder)

    def check(self, status, words, *arguments, options=""):
        done = subprocess.run([PROGRAM, *arguments], cwd=self.folder, text=True, check=False,
                              capture_output=True, env={**os.environ, "SYMEXE_OPTIONS": options})
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        self.assertIn(words, done.stderr if status == 3 else done.stdout)
        return done.stdout

    def capture(self):
        with open(os.path.join(self.folder, "out.pcap"), "rb") as file:
            return file.read()

    def packets(self):
        records = self.capture()[24:]
        while records:
            end = 16 + struct.unpack_from("=I", records, 8)[0]
            yield records[16:end]
            records = records[end:]

    def test_paths_writes_each_kind_of_packet(self):
        self.check(0, "5 paths: 1 accept, 4 reject", "paths", "ip[2:2] > 576", "out.pcap")

        def kind(packet):
            if len(packet) < 14:
                return "no type"
            if packet[12:14] != b"\x08\x00":
                return "not IP"
            if len(packet) < 18:
                return "no length"
            return "long" if int.from_bytes(packet[16:18], "big") > 576 else "short"

        self.assertCountEqual(map(kind, self.packets()),
                              ["no type", "not IP", "no length", "long", "short"])

    @unittest.skipUnless(shutil.which("tcpdump"), "needs tcpdump")
    def test_tcpdump_accepts_as_many(self):
        self.check(0, ": 4 accept", "paths", "tcp port 80", "out.pcap")
        done = subprocess.run(["tcpdump", "-nr", "-", "tcp port 80"], input=self.capture(),
                              capture_output=True, check=True)
        self.assertEqual(len(done.stdout.splitlines()), 4)

    def test_equiv(self):
        self.check(0, "of 0 to 1514 bytes", "equiv", "tcp port 80", "port 80 and tcp")
        self.check(1, "even at 1514", "equiv", "tcp port 80", "tcp port 81")
        self.check(1, "the first accepts and the second rejects this packet of 1514 bytes",
                   "equiv", "len > 1513", "len > 1514")

    def test_least_length(self):
        pair = ["ether[99] >= 0", "len >= 0"]
        self.check(1, "all packets of 100 to", "-O", "equiv", *pair)
        self.check(1, "packet of 99 bytes", "-O", "equiv", "--min-length=99", *pair)
        self.check(0, "all packets of 100 to", "-O", "equiv", "--min-length=100", *pair)

    def test_wire_length(self):
        pair = ["ether[99] >= 0", "len >= 100"]
        self.check(0, "equivalent", "--no-optimize", "equiv", *pair)
        self.check(1, "on the wire", "--no-optimize", "--truncated", "equiv", *pair)

    def test_link_type(self):
        pair = ["ip", "link[0] & 0xf0 = 0x40"]
        self.check(0, "equivalent", "--link-type", "raw", "equiv", *pair)
        self.check(1, "different", "equiv", *pair)

    def test_optimizer(self):
        text = self.check(1, "different, but equivalent", "optimizer")
        self.assertGreaterEqual(text.count("  equivalent for all packets of 0 to"), 12)
        self.check(0, "equivalent", "optimizer", "--min-length=100")

    def test_limits_prove_nothing(self):
        self.check(2, "--max-loops", "-l1", "paths", "ip6 protochain 6", "out.pcap")
        self.check(2, "max-paths", "equiv", "tcp", "tcp", options="max-paths=2")

    def test_demo_leaves_nothing(self):
        self.check(0, "pcap_offline_filter agrees", "demo")
        self.assertEqual(os.listdir(self.folder), [])

    def test_mistakes(self):
        self.check(0, "usage:", "--help")
        self.check(3, "usage:")
        self.check(3, "unknown command", "prove")
        self.check(3, "see --help", "--fast", "demo")
        self.check(3, "each in quotes", "equiv", "tcp", "port", "80")
        self.check(3, "syntax error", "equiv", "tcp", "tcp and and")
        self.check(3, "cannot write", "paths", "tcp", "missing/out.pcap")
        self.check(3, "name a file", "paths", "tcp", "-")
        self.check(3, "no link type", "-y", "pigeon", "demo")
        self.check(3, "unknown option", "demo", options="serch=bfs")
        for length in ["-1", "1515", "", "6x"]:
            self.check(3, "from 0 to 1514", "--min-length", length, "demo")


unittest.main()
