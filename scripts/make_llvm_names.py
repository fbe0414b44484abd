"""Write looppm/llvm/opt/names.txt: the passes and analyses of LLVM 22, as opt-22 reports them.

`-print-passes` lists the names. The class behind each shows in the trace of running it.
"""

import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

TABLE = Path(__file__).parent.parent / "looppm/llvm/opt/names.txt"
PROGRAM = "define void @f() {\n br label %l\nl:\n br label %l\n}\n"
HEADING = re.compile(r"(Module|CGSCC|Function|Loop)(?:Nest)? (passes|analyses)( with params)?:")
NOT_RUN = ("view-", "trigger-")
"""These open a window or crash on purpose."""


def opt(*flags: str) -> str:
    with tempfile.TemporaryDirectory() as folder:  # Some passes write files.
        command = ["opt-22", "-disable-output", "-disable-verify", *flags]
        process = subprocess.run(command, input=PROGRAM, capture_output=True, text=True, cwd=folder)
    return process.stdout + process.stderr


def listed() -> Iterator[tuple[str, str, str]]:
    heading = None
    for line in opt("-print-passes").splitlines():
        name = line.strip()
        if not line.startswith(" "):
            heading = HEADING.fullmatch(line)
        elif heading and "polly" not in name and name != "invalidate<all>":
            kind = "pass" if heading[2] == "passes" else "analysis"
            yield kind, heading[1].lower(), name.partition("<")[0] if heading[3] else name


def class_of(kind: str, level: str, name: str) -> str:
    if name.startswith(NOT_RUN):
        return ""
    item = name if kind == "pass" else f"require<{name}>"
    group = "loop-mssa" if level == "loop" else level
    trace = opt(f"-passes={group}({item})", "-debug-pass-manager=verbose")
    classes = re.findall(r"^Running pass: (.*?) on ", trace, re.MULTILINE)
    own = [each for each in classes if not re.match(r"PassManager<|.*PassAdaptor", each)]
    own = own[2:] if level == "loop" else own  # Canonical form comes first.
    if kind == "analysis":
        return re.split(r"[<,]", own[0])[1].strip().removeprefix("llvm::") if own else ""
    is_whole_pipeline = name.endswith(("default", "lto", "pre-link"))
    return own[0] if own and not is_whole_pipeline else ""


if __name__ == "__main__":
    rows = [" ".join((*row, class_of(*row))).rstrip() for row in dict.fromkeys(listed())]
    TABLE.write_text("\n".join(rows) + "\n")
