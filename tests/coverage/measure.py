"""The option "coverage", against gcov on the corpus of the same run."""
import collections
import json
import shutil
import unittest

from commands import SYMEXE, CommandTest, line_of

DRIVER = """
#include <stdio.h>
int sound(const unsigned char *, size_t);
int main(int count, char **names)
{
    unsigned char data[3];
    for (int i = 1; i < count; i++)
        sound(data, fread(data, 1, sizeof data, fopen(names[i], "rb")));
}
"""

Trace = collections.namedtuple("Trace", "files lines functions branches sums")


def reached(trace):
    return ({line: count > 0 for line, count in trace.lines.items()},
            {name: count > 0 for name, count in trace.functions.items()},
            {line: sorted(bool(way) for way in ways) for line, ways in trace.branches.items()})


class Coverage(CommandTest):
    def trace(self):
        trace = Trace([], {}, {}, collections.defaultdict(list), collections.Counter())
        for row in (self.out / "coverage.info").read_text().splitlines():
            kind, _, rest = row.partition(":")
            fields = rest.split(",")
            if kind == "SF":
                trace.files.append(rest)
            elif kind == "DA":
                trace.lines[int(fields[0])] = int(fields[1])
            elif kind == "FNDA":
                trace.functions[fields[1]] = int(fields[0])
            elif kind == "BRDA":
                trace.branches[int(fields[0])].append(None if fields[3] == "-" else int(fields[3]))
            elif rest.isdigit():
                trace.sums[kind] += int(rest)
        return trace

    def gcov_trace(self):
        (self.folder / "driver.c").write_text(DRIVER)
        self.call("gcc", "-O0", "--coverage", "-c", "subject.c")
        self.call("gcc", "--coverage", "subject.o", "driver.c", "-o", "driver")
        self.call("./driver", *(self.out / "corpus").iterdir())
        file = json.loads(self.call("gcov", "-b", "-j", "-t", "subject.c").stdout)["files"][0]
        return Trace([], {line["line_number"]: line["count"] for line in file["lines"]},
                     {f["name"]: f["execution_count"] for f in file["functions"]},
                     {line["line_number"]: [way["count"] for way in line["branches"]]
                      for line in file["lines"] if line["branches"]}, {})

    def test_agrees_with_gcov_whether_or_not_paths_merge(self):
        self.compile("-O0", "-g")
        self.explore("sound", "--merge", "off")
        forked = reached(self.trace())
        lines, functions, branches = reached(self.gcov_trace())
        self.assertEqual(forked[1:], (functions, branches))
        # gcov counts a prologue on the line of the name, and leaves out an epilogue.
        source = (self.folder / "subject.c").read_text().splitlines()
        self.assertEqual({line - (source[line - 1] == "{"): ran for line, ran in forked[0].items()
                          if source[line - 1] != "}"}, lines)

        report = self.explore("sound", "--merge", "on")
        self.assertGreater(report["statistics"]["merges"], 0)
        self.assertEqual(reached(self.trace()), forked)

    def test_totals_match_the_tracefile(self):
        for compiler in filter(shutil.which, ["gcc", "clang"]):
            linked = ["-O2 -flto"] if compiler == "gcc" else []
            for flags in "-O0", "-O2", "-O1 -gdwarf-4", "-O1 -gsplit-dwarf", *linked:
                with self.subTest(compiler=compiler, flags=flags):
                    self.compile("-g", *flags.split(), compiler=compiler)
                    report = self.explore("sound")
                    self.check_totals(report["statistics"], report["coverage"]["timeline"],
                                      some_have_no_line=compiler == "clang" and flags != "-O0")

    def check_totals(self, statistics, timeline, some_have_no_line):
        trace = self.trace()
        self.assertEqual(trace.files, [str(self.folder / "subject.c")])
        self.assertEqual((trace.functions["sound"], trace.functions["faulty"]), (1, 0))
        inlined = sum(name.startswith("inlined_code_at_line_") for name in trace.functions)
        trace.sums.subtract(FNF=inlined, FNH=inlined)
        for name, short in ("lines", "L"), ("functions", "FN"), ("branches", "BR"):
            covered, total = trace.sums[short + "H"], trace.sums[short + "F"]
            self.assertLess(covered, total)
            reported = [int(statistics[f"coverage.{name}.{part}"]) for part in ("covered", "total")]
            if name == "branches" and some_have_no_line:
                self.assertTrue(0 <= reported[0] - covered <= reported[1] - total, reported)
                covered, total = reported
            self.assertEqual(reported, [covered, total])
            self.assertIn(f"{covered} of {total} {name}", self.printed)
            self.assertEqual(timeline[-1][name], covered)
        self.assertLessEqual(len(timeline), 200)
        for name in timeline[0]:
            values = [sample[name] for sample in timeline]
            self.assertEqual(values, sorted(values))

    def test_a_fault_ends_the_count_and_its_replay_adds_nothing(self):
        self.compile("-O0", "-g")
        report = self.explore("faulty", "--confirm", "all", status=1)
        self.assertTrue(report["faults"][0]["confirmed"])
        trace = self.trace()
        fork = line_of("the only fork")
        self.assertEqual([trace.lines[line] for line in
                          (fork, line_of("the fault"), line_of("after the fault"))], [1, 1, 0])
        self.assertEqual(trace.branches[fork], [1, 1])
        self.assertEqual(trace.branches[line_of("x > 3")], [None, None])
        self.assertEqual([(site["function"], site["line"], site["forks"])
                          for site in report["coverage"]["fork_sites"]], [("faulty", fork, 1)])
        self.assertIn(fork, [site["line"] for site in report["coverage"]["solver_sites"]])

    def test_a_side_that_still_waits_is_not_covered(self):
        self.compile("-O0", "-g")
        self.explore("sound", "--max-paths", "1", status=3)
        self.assertEqual(reached(self.trace())[2], reached(self.gcov_trace())[2])

    def test_stripped_code_counts_the_functions_that_were_entered(self):
        def counts(report):
            return [(f["address"], f["instructions"], f["branches"])
                    for f in report["coverage"]["entered_functions"]]

        self.compile("-O0", "-g")
        described = counts(self.explore("sound"))
        self.call("strip", "subject.so")
        report = self.explore("sound")
        self.assertCountEqual(counts(report), described)
        self.assertEqual([f["function"] for f in report["coverage"]["entered_functions"]],
                         ["sound", None])
        self.assertEqual(report["statistics"]["coverage.lines.total"], 0)
        self.assertFalse((self.out / "coverage.info").exists())

    def test_the_command_itself_is_not_counted(self):
        (self.folder / "plain.c").write_text("int main(void) { return 0; }")
        self.compile("-O0", "-g", source="plain.c")
        self.call(SYMEXE, "run", "./subject.so", "--coverage", "on", "--out", "out")
        self.assertEqual(self.trace().files, [str(self.folder / "plain.c")])

    def test_off_leaves_nothing_of_an_earlier_run(self):
        self.compile("-O0", "-g")
        self.explore("sound")
        report = self.explore("sound", coverage="off")
        self.assertIsNone(report["coverage"])
        self.assertFalse([name for name in report["statistics"] if name.startswith("coverage")])
        self.assertFalse((self.out / "coverage.info").exists())

    @unittest.skipUnless(shutil.which("genhtml"), "lcov is not installed")
    def test_genhtml_reads_it(self):
        self.compile("-O0", "-g")
        figures = self.explore("sound")["statistics"]
        done = self.call("genhtml", "--branch-coverage", "-o", "html", "out/coverage.info")
        for name in "lines", "functions", "branches":
            covered, total = (figures[f"coverage.{name}.{part}"] for part in ("covered", "total"))
            self.assertIn(f"({covered} of {total} {name})", done.stdout)
        self.compile("-O2", "-g")
        self.explore("sound")
        self.call("genhtml", "--branch-coverage", "-o", "html", "out/coverage.info")


unittest.main()
