"""Compares libFuzzer and AFL++ with the back end against their own best aids, at equal CPU time."""
import functools
import hashlib
import json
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
        self.key = self.key_for(aid)

    @classmethod
    def key_for(cls, aid):
        return "-".join([cls.name.strip("+"), *(aid or "plain").split()]).lower()

    def title(self):
        return f"{self.name} + {self.aid}" if self.aid else self.name


class LibFuzzer(Fuzzer):
    name, crashes, corpus = "libFuzzer", "crash-*", "corpus/*"
    aids = (None, "value profile", "symexe")

    def invocation(self, source, random_seed, _until_crash):
        settings = {"UBSAN_OPTIONS": "symbolize=0"}
        return [self.tools.for_libfuzzer(source, solving=self.solving), f"-seed={random_seed}",
                f"-use_value_profile={int(self.aid == 'value profile')}",
                f"-max_len={LONGEST_INPUT}", "-timeout=2", "corpus"], settings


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
    if not (corpus := list(folder.glob(fuzzer.corpus))):
        raise RuntimeError(f"the corpus in {folder} is gone")
    return int(toolchain.output_of(counter, *corpus))


def plant_seeds(source, corpus):
    """Those in NAME.seeds beside NAME.c, if there is such a folder."""
    if source.with_suffix(".seeds").is_dir():
        shutil.copytree(source.with_suffix(".seeds"), corpus)
    else:
        corpus.mkdir(parents=True)
        (corpus / "zeros").write_bytes(SEED)


class Runs:
    """Keeps each finished run in a folder, so that a long measurement can be stopped and resumed:
    its figure is a line of results.jsonl, and its corpus and log are in a folder of their own."""

    def __init__(self, folder, tools):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.file = folder, folder / "results.jsonl"
        lines = self.file.read_text().splitlines() if self.file.exists() else []
        self.figures = {result["run"]: result["figure"] for result in map(json.loads, lines)}
        self.tools = tools

    @functools.cached_property
    def build_hash(self):
        """A run with another build of the back end does not count."""
        parts = (self.tools.build / "src/libsymexe.so", self.tools.afl_module,
                 self.tools.build / "bindings/fuzzers/libsymexe-libfuzzer.a")
        return hashlib.sha256(b"".join(part.read_bytes() for part in parts)).hexdigest()[:8]

    def figure(self, measure, fuzzer, source, random_seed, cap):
        build = f"-{self.build_hash}" if fuzzer.solving else ""
        name = f"{source.stem}-{fuzzer.key}{build}-{cap:g}s-{random_seed}"
        if name not in self.figures:
            folder = self.folder / name
            shutil.rmtree(folder, ignore_errors=True)
            plant_seeds(source, folder / "corpus")
            self.figures[name] = measure(fuzzer, source, random_seed, folder, cap)
            with open(self.file, "a") as results:
                print(json.dumps({"run": name, "figure": self.figures[name],
                                  "load": round(os.getloadavg()[0], 1)}), file=results)
        return self.figures[name]


def print_table(runs, fuzzers, sources, measure, cap, count):
    """Returns the medians, by fuzzer."""
    def show(figure):
        return f"> {cap:g}" if figure == math.inf else f"{round(figure, 3):g}"

    medians = {fuzzer: [] for fuzzer in fuzzers}
    print("\n| Target | " + " | ".join(fuzzer.title() for fuzzer in fuzzers) + " |")
    print("|---" * (len(fuzzers) + 1) + "|")
    for source in sources:
        cells = [f"`{source.stem}`"]
        for fuzzer in fuzzers:
            figures = [runs.figure(measure, fuzzer, source, random_seed, cap)
                       for random_seed in range(1, count + 1)]
            medians[fuzzer].append(statistics.median(figures))
            least, most = show(min(figures)), show(max(figures))
            spread = f" ({least} to {most})" if least != most else ""
            cells.append(show(medians[fuzzer][-1]) + spread)
        print("| " + " | ".join(cells) + " |", flush=True)
    print()
    return medians


def print_gains(medians):
    for ours in (fuzzer for fuzzer in medians if fuzzer.solving):
        rivals = [medians[other] for other in medians
                  if other.name == ours.name and not other.solving]
        if rivals:
            ratios = [own / max(theirs) for own, *theirs in zip(medians[ours], *rivals)]
            print(f"{ours.title()} against the best without: "
                  + ", ".join(f"{ratio - 1:+.1%}" for ratio in ratios)
                  + f"; geometric mean {statistics.geometric_mean(ratios) - 1:+.1%}")


def main():
    kinds = [(kind, aid) for kind in (LibFuzzer, Afl) for aid in kind.aids]
    parser = toolchain.argument_parser(__doc__)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--gate-seconds", type=float, default=2)
    parser.add_argument("--parser-seconds", type=float, default=3)
    parser.add_argument("--fuzzer", action="append", help="by default, all; may be repeated",
                        choices=[kind.key_for(aid) for kind, aid in kinds])
    parser.add_argument("--keep", type=Path, metavar="FOLDER",
                        help="keep the finished runs there, and repeat none that it has")
    parser.add_argument("targets", nargs="*", help="by default, all; or the NAME.c of a parser "
                        "with its harness, whose seeds are in the folder NAME.seeds")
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
        runs = Runs((options.keep or Path(scratch, "runs")).resolve(), tools)
        fuzzers = [kind(tools, aid) for kind, aid in kinds
                   if not options.fuzzer or kind.key_for(aid) in options.fuzzer]
        if gates := chosen(GATES):
            print("CPU seconds to the crash: median (least to most)")
            print_table(runs, fuzzers, gates, seconds_to_crash, options.gate_seconds, options.runs)
        if parsers := chosen(PARSERS) + given:
            print(f"Edges covered in {options.parser_seconds:g} CPU seconds")
            print_gains(print_table(runs, fuzzers, parsers, edges_covered, options.parser_seconds,
                                    options.runs))


if __name__ == "__main__":
    main()
