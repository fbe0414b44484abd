"""Run the `RUN` lines of the `.ll` files below this folder, as LLVM's lit would, but in process.

    ; RUN: [not] looppm opt FLAGS %s [2>&1] | FileCheck %s [FLAGS]

`%s` is the file itself. With `not`, the command must reject its input.
"""

import re
import shlex
from pathlib import Path
from typing import NamedTuple

import llvmlite.binding
import pytest
from filecheck.matcher import Matcher
from filecheck.options import parse_argv_options

from looppm import cli

FOLDER = Path(__file__).parent
FILES = sorted(FOLDER.rglob("*.ll"))
RUN_LINE = re.compile(
    r"(?P<not>not )?looppm (?P<arguments>.+?)(?P<merged> 2>&1)? \| FileCheck (?P<checker>.+)"
)


class Run(NamedTuple):
    name: str
    arguments: list[str]
    checker_arguments: list[str]
    must_fail: bool
    sees_errors: bool


def runs_in(path):
    lines = re.findall(r"^; RUN: (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
    assert lines, f"{path} has no RUN line"
    for number, line in enumerate(lines, 1):
        match = RUN_LINE.fullmatch(line)
        assert match, f"{path}: this RUN line is not of the form that {__file__} gives: {line}"
        arguments, checker_arguments = (
            [word.replace("%s", str(path)) for word in shlex.split(match[part])]
            for part in ("arguments", "checker")
        )
        name = f"{path.relative_to(FOLDER).as_posix()}:{number}"
        yield Run(name, arguments, checker_arguments, bool(match["not"]), bool(match["merged"]))


RUNS = [run for path in FILES for run in runs_in(path)]
WRITING_RUNS = [run for run in RUNS if not run.must_fail and "-disable-output" not in run.arguments]


@pytest.mark.parametrize("run", RUNS, ids=lambda run: run.name)
def test_output_matches_the_checks(run, capsys, tmp_path):
    status = cli.main(run.arguments)
    output, errors = capsys.readouterr()
    assert status == int(run.must_fail), errors
    # The IR is written last, so this is the order in which a pipe would see the two.
    seen = tmp_path / "output"
    seen.write_text(errors + output if run.sees_errors else output, encoding="utf-8")
    options = parse_argv_options(["FileCheck", *run.checker_arguments, "--input-file", str(seen)])
    assert Matcher.from_opts(options).run() == 0, seen.read_text(encoding="utf-8")


@pytest.mark.parametrize("run", WRITING_RUNS, ids=lambda run: run.name)
def test_llvm_accepts_the_output(run, capsys):
    assert cli.main(run.arguments) == 0
    llvmlite.binding.parse_assembly(capsys.readouterr().out).verify()
