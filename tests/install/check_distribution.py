"""Makes a release of the working tree, and uses it with the sources and the build gone.

It is installed twice: from the tarball of `meson dist`, and from a git URL as a parent project's
subproject. Each is one unoptimised build, which all the checks share.
"""
import functools
import json
import os
import shutil
import sys
import tarfile
from pathlib import Path

from driver import SOURCE, main, run, test, tool
from installation import CC, CONSUMER, ROOT_FOUND, Installation, check_host

ORIGINS = [("tarball",), ("git",)]
QUICK_BUILD = ["--buildtype=plain", "--libdir=lib"]
BUILD_SECONDS = 900


def shared_folder(name):
    return Path.cwd().parent / name


@functools.cache
def repository():
    """It also holds what is not committed, and the working tree need not be a repository."""
    def ignored(folder, names):
        at_top = Path(folder) == SOURCE
        return [name for name in names if name == ".git" or at_top and name.startswith("build")]

    folder = shutil.copytree(SOURCE, shared_folder("repository"), symlinks=True, ignore=ignored)
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    run(*git, "init")
    run(*git, "add", "--all")
    run(*git, "commit", "--no-gpg-sign", "--message=Release")
    return folder


@functools.cache
def tarball():
    build = repository() / "build"
    run("meson", "setup", build, repository(), "-Dtests=disabled", "-Dexamples=disabled")
    run("meson", "dist", "-C", build, "--no-tests", "--formats=gztar")
    [archive] = build.glob("meson-dist/symexe-*.tar.gz")
    return archive


def unpack():
    run("tar", "xf", tarball())
    return Path(tarball().name.removesuffix(".tar.gz")).resolve()


def install_from_tarball(prefix):
    """The installation is moved too."""
    source, first = unpack(), prefix.with_name("before the move")
    run("meson", "setup", source / "build", source, *QUICK_BUILD, f"--prefix={first}",
        "-Dtests=disabled", "-Dexamples=disabled", "-Dpkgconfig.relocatable=true")
    run("meson", "install", "-C", source / "build", seconds=BUILD_SECONDS)
    shutil.rmtree(source)
    first.rename(prefix)


def install_from_git(prefix):
    parent = shutil.copytree(CONSUMER, Path("parent"))
    build = parent / "build"
    (parent / "subprojects").mkdir()
    (parent / "subprojects/symexe.wrap").write_text(
        f"[wrap-git]\nurl = {repository().as_uri()}\nrevision = HEAD\n\n"
        "[provide]\nprogram_names = symexe\n"
        "dependency_names = symexe, symexe-harnesses, symexe-checked-gcc, symexe-checked-clang\n")
    run("meson", "setup", build, parent, *QUICK_BUILD, f"--prefix={prefix}",
        "--wrap-mode=forcefallback")
    run("meson", "install", "-C", build, seconds=BUILD_SECONDS)
    for host in ("host", "cpp-host", "klee-host"):
        check_host(build / host)

    run("meson", "test", "-C", build)
    tests = json.loads(run("meson", "introspect", build, "--tests"))
    assert [entry["name"] for entry in tests] == ["version"], "the parent got our tests"
    assert not (build / "subprojects/symexe/examples").exists(), "the parent got our examples"

    run("meson", "configure", build, "-Dsymexe:default_library=static")
    run("ninja", "-C", build, "host", seconds=BUILD_SECONDS)
    check_host(build / "host", static=True)
    shutil.rmtree(parent)


def prefix_of(origin):
    prefix = shared_folder(origin)
    assert prefix.exists(), "it was not installed"
    return prefix


def subject():
    run(*CC, "-g", "-shared", "-fPIC", CONSUMER / "subject.c", "-o", "subject.so")
    return "./subject.so"


@test()
def the_tarball_holds_what_git_does():
    with tarfile.open(tarball()) as archive:
        packed = {entry.name.partition("/")[2] for entry in archive if not entry.isdir()}
    tracked = set(run("git", "-C", repository(), "ls-files", "-z").split("\0")[:-1])
    assert packed == tracked, packed ^ tracked


@test(*ORIGINS)
def it_builds_and_installs_from(origin):
    {"tarball": install_from_tarball, "git": install_from_git}[origin](shared_folder(origin))


@test(*[(*origin, kind) for origin in ORIGINS for kind in ("shared", "static")])
def a_host_links_by_pkg_config_from(origin, kind):
    Installation(prefix_of(origin) / "lib").check_linking(kind)


@test(*ORIGINS)
def the_command_does_its_jobs_from(origin):
    symexe, code = prefix_of(origin) / "bin/symexe", subject()
    run(symexe, "run", code, "--size", "0..8", "--out", "results", status=1, saying="abort")
    run(symexe, "replay", code, "results/faults/0001.bin", status=1, saying="abort")
    run(symexe, "report", "results")
    assert "abort" in Path("results/report.html").read_text()
    run(symexe, "equiv", f"{code}:times_nine", f"{code}:shift_and_add", "--signature", "u32(u32)",
        saying="proved")
    Path("corpus").mkdir()
    Path("corpus/seed").write_bytes(bytes(8))
    run(symexe, "flip", code, "--corpus", "corpus", "--size", "0..8", "--flip.time=1m",
        "--flip.timeout=1m")
    run(symexe, "replay", code, *Path("corpus").iterdir(), status=1, saying="abort")
    assert (prefix_of(origin) / "share/man/man1/symexe.1").exists()


@test(*ORIGINS)
def the_python_package_does_its_jobs_from(origin):
    package = (unpack() / "bindings/python" if origin == "tarball" else
               f"git+{repository().as_uri()}#subdirectory=bindings/python")
    # Debian's Python has cffi and setuptools, so pip needs no index.
    python = "/usr/bin/python3" if Path("/usr/bin/python3").exists() else sys.executable
    run(python, "-m", "venv", "--system-site-packages", "--without-pip", "venv")
    run("venv/bin/python", "-m", "pip", "install", "--no-build-isolation", "--no-index",
        "--no-cache-dir", package)
    run("venv/bin/python", "-I", CONSUMER / "host.py", subject(),
        saying=[*ROOT_FOUND, os.path.abspath("venv")],
        **Installation(prefix_of(origin) / "lib").environment())
    assert any(Path("venv").glob("lib/*/site-packages/symexe/py.typed"))


@test()
def cmake_finds_the_moved_installation():
    run("cmake", "-S", CONSUMER, "-B", ".", "-G", "Ninja", f"-DCMAKE_C_COMPILER={tool('clang')}",
        f"-DCMAKE_PREFIX_PATH={prefix_of('tarball')}")
    run("cmake", "--build", ".", saying="symexe 1.", seconds=BUILD_SECONDS)
    for host in ("host", "static-host", "cpp-host", "klee-host"):
        check_host(f"./{host}", static=host == "static-host")
    assert " T LLVMFuzzerCustomMutator" in run("nm", "fuzzer")
    run("./fuzzer", "-seed=1", "-max_total_time=60", status=77, saying="deadly signal")


main()
