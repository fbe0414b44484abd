#!/usr/bin/env python3
"""Install the last commit as a user would, outside the checkout, and run the main jobs.

Each Python gets it from a built wheel and from a git URL, first alone and then with the extras.
All must print the same, and whatever needs a missing extra must name the command that installs it.
A Python that is not on PATH comes from conda-forge, through micromamba. This needs a package index.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SHADER = "bytes.fromhex('03022307 00000100 00000000 01000000 00000000 11000200 01000000')"

# Between them, these touch every dependency and every data file.
MAIN_JOBS = [
    ["looppm", "opt", "-passes=default", "blur.ll"],
    ["looppm", "explain", "blur.ll", "-o", "run.json"],
    ["looppm", "explain", "run.json"],
    ["looppm", "compare", "blur.ll", "-passes=mem2reg,licm", "-passes=default"],
    ["looppm", "opt", "-passes=loop-simplify", "graph.dot"],
    ["looppm", "opt", "-O2", "-pass-remarks-output=remarks.yaml", "blur.ll"],
    ["looppm", "check", "-passes=licm", "-count=5", "-quiet"],
    ["python", "-c", f"import looppm; print(looppm.spirv.read({SHADER}))"],
]
EXTRA_JOBS = [
    ("run", ["looppm", "opt", "-passes=mem2reg,licm", "-verify-behavior", "blur.ll"]),
    ("report", ["looppm", "explain", "run.json", "-o", "run.html"]),
    ("xdsl", ["python", "-c", "from looppm.hosts.xdsl import XdslHost"]),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("versions", nargs="*", metavar="VERSION", default=["3.11", "3.13"])
    versions, outputs = parser.parse_args().versions, set()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # Both sources are this clone, so a commit made meanwhile changes neither.
        call(["git", "clone", ROOT, "clone"], folder)
        call([sys.executable, "-m", "pip", "wheel", "--no-deps", "./clone"], folder)
        sources = {
            "wheel": next(folder.glob("*.whl")).as_uri(),
            # Old versions of pip refuse a URL without a host if extras come before it.
            "git URL": f"git+file://localhost{folder / 'clone'}",
        }
        for version in versions:
            python = find_python(version, folder)
            for kind, url in sources.items():
                outputs |= check(python, url, folder / f"{version} {kind}")
                print(f"Python {version}, {kind}: works with and without extras", flush=True)
    if len(outputs) != 1:
        sys.exit("the installations do not all print the same")
    print("All print the same.")


def find_python(version: str, folder: Path) -> str:
    if python := shutil.which(f"python{version}"):
        return python
    if not shutil.which("micromamba"):
        sys.exit(f"put python{version} or micromamba on PATH")
    prefix = folder / f"python{version}"
    create = ["micromamba", "create", "--yes", "--prefix", prefix, "--channel", "conda-forge"]
    call([*create, f"python={version}"], folder)
    return str(prefix / "bin/python")


def check(python: str, url: str, project: Path) -> set[str]:
    """Install `url` for a new project. Return what the main jobs print, without and with extras."""
    project.mkdir()
    shutil.copy(ROOT / "examples/blur.ll", project)
    (project / "graph.dot").write_text("digraph f { a -> a; a -> x }")
    call([python, "-m", "venv", ".venv"], project)

    def installed(job: list[str]) -> list[str | Path]:
        return [project / ".venv/bin" / job[0], *job[1:]]

    def main_output() -> str:
        return "".join(call(installed(job), project) for job in MAIN_JOBS)

    install = installed(["python", "-m", "pip", "install", "--no-compile"])
    call([*install, url], project)
    alone = main_output()
    for extra, job in EXTRA_JOBS:
        process = subprocess.run(installed(job), cwd=project, capture_output=True, text=True)
        if process.returncode != 1 or f"pip install '.[{extra}]'" not in process.stderr:
            sys.exit(f"the missing extra {extra} is not named:\n{process.stderr}")
    extras = ",".join(extra for extra, _ in EXTRA_JOBS)
    call([*install, f"looppm[{extras}] @ {url}"], project)
    for _, job in EXTRA_JOBS:
        call(installed(job), project)
    return {alone, main_output()}


def call(command: list[str | Path], folder: Path) -> str:
    """What a command prints. It must succeed."""
    process = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if process.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{process.stdout}{process.stderr}")
    return process.stdout


if __name__ == "__main__":
    main()
