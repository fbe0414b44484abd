"""Running a module's `main`, to see what it prints and how it ends.

The program runs in a child process, since a miscompiled one may crash or never end. That protects
looppm from accidents; it is no sandbox. `runner_child` is the other side.
"""

import json
import math
import re
import signal
import subprocess
import sys
from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from looppm import ir, llvm
from looppm.bridges.dialect import BridgeDialect
from looppm.core.errors import InputError, require_extra
from looppm.llvm.dialect import LLVMDialect
from looppm.llvm.names import escape

_TIME_LIMIT = 10.0
_CHILD = Path(__file__).with_name("runner_child.py")
_READY = "ready\n"
_RAW_BYTE = re.compile("[\0\udc80-\udcff]")


class Behavior(NamedTuple):
    """All that is seen of a run of a program."""

    status: int | None
    """Its exit status; minus the signal that killed it; or None if it ran out of time."""
    stdout: bytes
    """Its output."""
    stderr: bytes
    """Its error output."""

    @property
    def has_exited(self) -> bool:
        """Whether it ended of its own accord."""
        return self.status is not None and self.status >= 0

    @property
    def ending(self) -> str:
        """How it ended, as a predicate."""
        if self.status is None:
            return "runs out of time (-time-limit or time_limit= gives it more)"
        if self.status == -signal.SIGXFSZ:
            return "writes more than the runner allows"
        if self.status < 0:
            return f"is killed by signal {-self.status} ({signal.strsignal(-self.status)})"
        return f"exits with status {self.status}"


@dataclass(frozen=True, kw_only=True)
class Runner:
    """Runs the `main` of LLVM IR in a child process. It needs the extra `run`."""

    arguments: Sequence[str] = ()
    """What follows the program's name in `argv`."""
    stdin: bytes | str = field(default=b"", repr=False)
    """Its standard input, the same for each run."""
    link: Sequence[ir.Module | str | PathLike[str]] = ()
    """The rest of the program: modules, or files of C, C++ or LLVM IR. One may hold `main`."""
    optimize: bool = False
    """Run LLVM's `-O2` first. That acts on flags such as `nsw`, which machine code ignores."""
    time_limit: float | None = None
    """The seconds that a run may take; None for 10."""

    def __post_init__(self) -> None:
        checked_time_limit(self.time_limit)
        for name, given in (("arguments", self.arguments), ("link", self.link)):
            if isinstance(given, str | bytes) or not isinstance(given, Sequence):
                raise TypeError(f"{name}= takes a list, not {given!r:.80}")
        for argument in self.arguments:
            if not isinstance(argument, str):
                raise TypeError(f"arguments= holds strings; write {str(argument)!r}")
            if "\0" in argument:
                raise ValueError(f"the argument {argument!r} would end at its zero byte")
        if not isinstance(self.stdin, bytes | str):
            raise TypeError(f"stdin= takes the input as bytes or text, not {self.stdin!r:.80}")

    def run(self, module: ir.Module) -> Behavior:
        """Run `module`. If it cannot be compiled and linked, raise `InputError`."""
        require_runnable(self, module, "read it with looppm.llvm.read")
        return execute(self, str(module), optimize=self.optimize)[0]

    @cached_property
    def _linked(self) -> list[ir.Module]:
        return [each if isinstance(each, ir.Module) else llvm.read(each) for each in self.link]

    @cached_property
    def _linked_texts(self) -> list[str]:
        return [str(each) for each in self._linked]


def with_time_limit(runner: Runner | None, seconds: float | None) -> Runner:
    """`runner`, or the default one, with this limit if one is given."""
    if not isinstance(runner, Runner | None):
        raise TypeError(f"a looppm.checks.Runner is needed, not {runner!r:.80}")
    runner = runner or Runner()
    return runner if seconds is None else replace(runner, time_limit=seconds)


def checked_time_limit(seconds: float | None) -> float:
    """`seconds` if that can limit a run, or the default for None."""
    if seconds is None:
        return _TIME_LIMIT
    if not 0 < seconds <= 1e6:
        raise ValueError(
            f"a time limit is more than 0 and at most a million seconds, not {seconds}"
        )
    return seconds


def require_runnable(runner: Runner, module: Any, otherwise: str) -> None:
    """Refuse what cannot be run. `otherwise` says what to do about another kind of IR."""
    if isinstance(module, ir.Module) and isinstance(module.dialect, BridgeDialect):
        raise InputError(
            f"looppm cannot run the main of an IR that comes through a bridge; {otherwise}"
        )
    if not isinstance(module, ir.Module) or not isinstance(module.dialect, LLVMDialect):
        kind = "kind of IR" if isinstance(module, ir.Module) else type(module).__name__
        raise InputError(f"only LLVM IR can be run, not this {kind}; {otherwise}")
    mains = (each.functions.get("main") for each in (module, *runner._linked))
    if all(main is None or main.entry is None for main in mains):
        raise InputError(
            "the module cannot be run, because it does not define main; "
            "add one that calls the code and prints its results, "
            "or link a file that has one with -run-link or link="
        )
    require_extra("run", "llvmlite", "running a program")


def seconds_of(runner: Runner, module: ir.Module) -> float:
    """How long one run of `module` takes once it is compiled; infinity if it does not exit."""
    _, (nanoseconds,) = execute(
        runner, str(module), optimize=runner.optimize, counters=1, is_timed=True
    )
    return nanoseconds / 1e9 or math.inf


def execute(
    runner: Runner, text: str, *, optimize: bool = False, counters: int = 0, is_timed: bool = False
) -> tuple[Behavior, list[int]]:
    """Run the LLVM IR in `text`. Return its behavior, and what its `counters` ended at.

    If it `is_timed`, the first counter gets its nanoseconds.
    """
    time_limit, counts = checked_time_limit(runner.time_limit), array("Q", [0] * (counters + 1))
    modules = [
        _RAW_BYTE.sub(lambda b: escape(b[0]), each) for each in (text, *runner._linked_texts)
    ]
    job = {
        "modules": modules,
        "arguments": list(runner.arguments),
        "optimize": optimize,
        "is_timed": is_timed,
        "time_limit": time_limit,
    }
    stdin = runner.stdin.encode() if isinstance(runner.stdin, str) else runner.stdin
    with TemporaryDirectory(prefix="looppm-") as name:
        folder = Path(name)
        (folder / "job.json").write_text(json.dumps(job), "utf-8")
        (folder / "stdin").write_bytes(stdin)
        (folder / "counters").write_bytes(counts)  # One too many: an empty file cannot be mapped.
        status = _run_child(folder, time_limit)
        stdout, stderr = ((folder / file).read_bytes() for file in ("stdout", "stderr"))
        counts = array("Q", (folder / "counters").read_bytes())
    return Behavior(status, stdout, stderr), counts.tolist()[:counters]


def _run_child(folder: Path, time_limit: float) -> int | None:
    # -P keeps the child's neighbors from hiding modules of the standard library.
    command = [sys.executable, "-P", str(_CHILD), str(folder)]
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as child:
        assert child.stdout is not None
        try:
            # The child closes the pipe once it has compiled the program, so that is not timed.
            report = child.stdout.read().decode("utf-8", "replace")
            if not report.endswith(_READY):
                reason = report.strip() or f"LLVM ended with status {child.wait()}"
                raise InputError(f"the module cannot be run: {reason}")
            return child.wait(time_limit)
        except subprocess.TimeoutExpired:
            return None
        finally:
            child.kill()
