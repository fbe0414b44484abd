"""Running LLVM's `opt` on the text of a module."""

import re
import shutil
import signal
import subprocess
import tempfile
from functools import cached_property
from pathlib import Path

from looppm.core.errors import LooppmError
from looppm.files import decode
from looppm.llvm.tools import find_tool, version_of

_MOST_LINES_OF_MESSAGE = 30
_UNREADABLE_INPUT = re.compile(r"<stdin>:\d+:\d+: error: ")
_SPOKEN_VERSION = 22


class OptError(LooppmError):
    """LLVM's `opt` is missing, has failed, or has written something that cannot be followed."""


class Opt:
    """The program of that name or path, or else the newest `opt` on PATH."""

    def __init__(self, program: str | None) -> None:
        path = find_tool("opt") if program is None else shutil.which(program)
        if path is None:
            lack = "there is none on PATH" if program is None else f"'{program}' is no program"
            raise OptError(
                f"llvm(...) needs LLVM's opt, and {lack}; "
                "install LLVM, or say where its opt is with -opt=PROGRAM"
            )
        self.path = path
        self.name = Path(path).name

    @cached_property
    def version(self) -> int:
        """The major version of its LLVM, or 0 if it does not say."""
        return version_of(self.path)

    def has_flag(self, flag: str) -> bool:
        """Whether it accepts `flag`."""
        try:
            self.report("", "no-op-module", flag)
        except OptError:
            return False
        return True

    def transform(self, text: str, pipeline: str, *flags: str) -> tuple[str, str]:
        """The module after `pipeline`, and what the passes printed."""
        # Some passes print to standard output, so the module cannot go there.
        with tempfile.TemporaryDirectory(prefix="looppm-") as folder:
            output = Path(folder, "output.ll")
            printed = self._run(text, pipeline, *flags, "-S", "-o", str(output))
            if not output.exists():
                raise OptError(f"{self.name} wrote no module; give -opt the path of LLVM's opt")
            return decode(output.read_bytes()), printed

    def report(self, text: str, pipeline: str, *flags: str) -> str:
        """What it prints about `pipeline` under `flags`."""
        return self._run(text, pipeline, "-disable-output", "-disable-verify", *flags)

    def _run(self, text: str, pipeline: str, *flags: str) -> str:
        command = [self.path, f"-passes={pipeline}", *flags]
        # opt writes its log a word at a time, and a pipe would wake this process for each.
        with tempfile.TemporaryFile() as log:
            try:
                source = text.encode("utf-8", "surrogateescape")
                status = subprocess.run(command, input=source, stdout=log, stderr=log).returncode
            except OSError as error:
                raise OptError(f"cannot run {self.path}: {error.strerror}") from error
            log.seek(0)
            printed = decode(log.read())
        if status != 0:
            raise OptError(self._failure(status, pipeline, printed))
        return printed

    def _failure(self, status: int, pipeline: str, printed: str) -> str:
        how = f"failed with status {status}"
        if status < 0:
            how = f"crashed ({signal.strsignal(-status) or f'signal {-status}'})"
        # The cause comes after what the passes printed, and before the frames of a stack dump.
        lines = printed.partition("\nStack dump without symbol names")[0].partition("\n #0 ")[0]
        message = "\n".join(lines.rstrip().splitlines()[-_MOST_LINES_OF_MESSAGE:])
        summary = f"{self.name} {how} on -passes='{pipeline}', so the module is as it was"
        if _UNREADABLE_INPUT.search(printed) and 0 < self.version < _SPOKEN_VERSION:
            message += (
                f"\n{self.name} is from LLVM {self.version}, which cannot read all newer IR; "
                "name a newer one with -opt=PROGRAM"
            )
        return f"{summary}:\n{message}" if message else summary
