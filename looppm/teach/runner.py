"""Running a module's `main`, to see what it prints and how many instructions that takes.

The program runs in a child process, since a miscompiled one may crash or never end. That protects
looppm from accidents; it is no sandbox. `runner_child` is the other side.

To count, each block starts by adding its size to a counter in a file that both processes see, so
the count survives however the program ends. Phis and landing pads are free, and so is all that
happens inside a library.
"""

import re
import signal
import subprocess
import sys
from copy import deepcopy
from itertools import dropwhile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from looppm import ir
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
    stderr: bytes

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


def checked_time_limit(seconds: float | None) -> float:
    """`seconds` if that can limit a run, or the default for None."""
    if seconds is None:
        return _TIME_LIMIT
    if not 0 < seconds <= 1e6:
        raise ValueError(
            f"a time limit is more than 0 and at most a million seconds, not {seconds}"
        )
    return seconds


def require_runnable(module: Any, otherwise: str) -> None:
    """Refuse what cannot be run. `otherwise` says what to do about another kind of IR."""
    if not isinstance(module, ir.Module) or not isinstance(module.dialect, LLVMDialect):
        kind = "kind of IR" if isinstance(module, ir.Module) else type(module).__name__
        raise InputError(f"only LLVM IR can be run, not this {kind}; {otherwise}")
    if "main" not in module.functions or module.functions["main"].entry is None:
        raise InputError(
            "the module cannot be run, because it does not define main; "
            "add one that calls the code and prints its results"
        )
    require_extra("run", "llvmlite", "running a program")


def run_program(text: str, time_limit: float) -> tuple[Behavior, int]:
    """Run the LLVM IR in `text`. Return its behavior, and what it counted if it has a counter."""
    with TemporaryDirectory(prefix="looppm-") as name:
        folder = Path(name)
        (folder / "program.ll").write_text(_RAW_BYTE.sub(lambda b: escape(b[0]), text), "utf-8")
        (folder / "counter").write_bytes(bytes(8))
        status = _run_child(folder, time_limit)
        stdout, stderr, counter = (
            (folder / file).read_bytes() for file in ("stdout", "stderr", "counter")
        )
    return Behavior(status, stdout, stderr), int.from_bytes(counter, sys.byteorder)


def with_counter(module: ir.Module) -> str:
    """The text of `module`, with each block reporting its size when control enters it."""
    module, word = deepcopy(module), ir.IntegerType(64)
    count = module.add_function("looppm.count", ir.FunctionType(ir.VOID, (word,)))
    for function in module.functions.values():
        for block in function.blocks:
            code = list(dropwhile(lambda each: each.opcode in module.dialect.leaders, block))
            if code:
                ir.Builder(code[0]).call(count, [ir.IntegerConstant(word, len(code))])
    return str(module)


def _run_child(folder: Path, time_limit: float) -> int | None:
    # -P keeps the child's neighbors from hiding modules of the standard library.
    command = [sys.executable, "-P", str(_CHILD), str(folder), str(time_limit)]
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
