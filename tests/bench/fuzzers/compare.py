"""Compares libFuzzer and AFL++ with the back end against their own best aids, at equal CPU time."""
import math
import os
import resource
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent.parent / "fuzzers"))
import toolchain  # noqa: E402

GATES = [HERE / f"targets/{name}.c" for name in ("magic", "cipher", "arithmetic", "crc")]
GATES.append(toolchain.CHECKSUM)
PARSERS = [HERE / f"targets/{name}.c" for name in ("jsmn", "stb_image", "stb_vorbis")]
SEED, LONGEST_INPUT = bytes(30), 4096


def seconds_of_tree(process):
    """The CPU time so far of a process and its descendants."""
    try:
        fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    except (FileNotFoundError, ProcessLookupError):
        return 0
    own = sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
    return own + sum(map(seconds_of_tree, toolchain.children_of(process)))


def seconds_of_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_capped(command, settings, folder, cap):
    """Returns the CPU time of a command and all that it started, and whether it met the cap."""
    before = seconds_of_children()
    with open(folder / "log", "ab") as log:
        process = subprocess.Popen([str(word) for word in command], cwd=folder, stdout=log,
                                   stderr=log, env=toolchain.environment(**settings))
    try:
        while process.poll() is None and seconds_of_tree(process.pid) < cap:
            time.sleep(0.05)
        capped = process.poll() is None
    finally:
        # afl-fuzz must remove its shared memory; libFuzzer's handler can deadlock in malloc().
        process.send_signal(signal.SIGTERM if command[0] == "afl-fuzz" else signal.SIGKILL)
        process.wait()
        toolchain.end_orphans()
    return seconds_of_children() - before, capped


class Fuzzer:
    """One configuration. A run works in a folder that has the seed in corpus/."""

    def __init__(self, tools, aid):
        self.tools, self.aid, self.solving = tools, aid, aid == "symexe"

    def title(self):
        return f"{self.name} + {self.aid}" if self.aid else self.name


class LibFuzzer(Fuzzer):
    name, crashes, corpus = "libFuzzer", "crash-*", "corpus/*"
    aids = (None, "value profile", "symexe")

    def invocation(self, source, random_seed, _until_crash):
        return [self.tools.for_libfuzzer(source, solving=self.solving), f"-seed={random_seed}",
                f"-use_value_profile={int(self.aid == 'value profile')}",
                f"-max_len={LONGEST_INPUT}", "-timeout=2", "corpus"], {"UBSAN_OPTIONS": "symbolize=0"}


class Afl(Fuzzer):
    name, crashes, corpus = "AFL++", "out/default/crashes/id*", "out/default/queue/id*"
    aids = ("CmpLog", "symexe")

    def invocation(self, source, random_seed, until_crash):
        settings = dict(toolchain.AFL_SWITCHES)
        if not until_crash:
            del settings["AFL_BENCH_UNTIL_CRASH"]
        if self.solving:
            settings.update(self.tools.afl_settings(source))
            target = ["--", self.tools.for_afl(source)]
        else:
            # Given a separate program with -c, Debian's 4.04c passes no comparison at all.
            target = ["-c", "0", "--", self.tools.for_afl(source, AFL_LLVM_CMPLOG=1)]
        return ["afl-fuzz", "-i", "corpus", "-o", "out", "-s", random_seed, "-G", LONGEST_INPUT,
                *target], settings


def ended_unexpectedly(folder):
    return RuntimeError("a fuzzer ended early:\n" + (folder / "log").read_text(errors="replace"))


def seconds_to_crash(fuzzer, source, random_seed, folder, cap):
    seconds, capped = run_capped(*fuzzer.invocation(source, random_seed, True), folder, cap)
    if any(folder.glob(fuzzer.crashes)):
        return seconds
    if not capped:
        raise ended_unexpectedly(folder)
    return math.inf


def edges_covered(fuzzer, source, random_seed, folder, cap):
    """libFuzzer ends at a crash or a hang, and is then started again on its corpus."""
    while cap > 0:
        seconds, capped = run_capped(*fuzzer.invocation(source, random_seed, False), folder, cap)
        if not capped and not any(folder.glob("*-" + "?" * 40)):
            raise ended_unexpectedly(folder)
        cap, random_seed = 0 if capped else cap - seconds, random_seed + 1000
    covered = fuzzer.tools.compile("clang", source, "-c", "-fsanitize-coverage=trace-pc-guard")
    counter = fuzzer.tools.compile("clang", HERE / "count_edges.c", covered)
    return int(toolchain.output_of(counter, *folder.glob(fuzzer.corpus)))


def plant_seeds(source, corpus):
    """Those in NAME.seeds beside NAME.c, if there is such a folder."""
    if source.with_suffix(".seeds").is_dir():
        shutil.copytree(source.with_suffix(".seeds"), corpus)
    else:
        corpus.mkdir(parents=True)
        (corpus / "zeros").write_bytes(SEED)


def print_table(fuzzers, sources, measure, cap, runs):
    def show(figure):
        return f"> {cap:g}" if figure == math.inf else f"{round(figure, 3):g}"

    print("\n| Target | " + " | ".join(fuzzer.title() for fuzzer in fuzzers) + " |")
    print("|---" * (len(fuzzers) + 1) + "|")
    for source in sources:
        cells = [f"`{source.stem}`"]
        for fuzzer in fuzzers:
            figures = []
            for random_seed in range(1, runs + 1):
                folder = fuzzer.tools.scratch / "run"
                plant_seeds(source, folder / "corpus")
                figures.append(measure(fuzzer, source, random_seed, folder, cap))
                shutil.rmtree(folder)
            least, most = show(min(figures)), show(max(figures))
            spread = f" ({least} to {most})" if least != most else ""
            cells.append(show(statistics.median(figures)) + spread)
        print("| " + " | ".join(cells) + " |", flush=True)


def main():
    parser = toolchain.argument_parser(__doc__)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--gate-seconds", type=float, default=2)
    parser.add_argument("--parser-seconds", type=float, default=3)
    parser.add_argument("targets", nargs="*", help="by default, all; or the NAME.c of a parser with "
                        "its harness, whose seeds are in the folder NAME.seeds")
    options = parser.parse_args()
    given = [Path(name).resolve() for name in options.targets if name.endswith(".c")]
    unknown = ({name for name in options.targets if not name.endswith(".c")}
               - {source.stem for source in GATES + PARSERS})
    if unknown or options.sanitize != "none":
        parser.error(f"no such target: {min(unknown)}" if unknown else "build without sanitizers")

    def chosen(sources):
        return [source for source in sources if source.stem in (options.targets or [source.stem])]

    toolchain.adopt_orphans()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as scratch:
        tools = toolchain.Toolchain(options.build, scratch)
        fuzzers = [kind(tools, aid) for kind in (LibFuzzer, Afl) for aid in kind.aids]
        print("CPU seconds to the crash: median (least to most)")
        print_table(fuzzers, chosen(GATES), seconds_to_crash, options.gate_seconds, options.runs)
        print(f"\nEdges covered in {options.parser_seconds:g} CPU seconds")
        print_table(fuzzers, chosen(PARSERS) + given, edges_covered, options.parser_seconds,
                    options.runs)


if __name__ == "__main__":
    main()
