"""Compile a Tiny program, optimize it and run its function main."""

import argparse
import sys
from pathlib import Path

import looppm
from looppm.observe import Checker, DebugPassManager, PassRemarks, PrintChanged

from .bridge import TinyBridge
from .interpreter import Interpreter, TrapError
from .parser import parse

LISTENERS = {
    "-pass-remarks": (PassRemarks, "say what each pass did or declined to do"),
    "-print-changed": (PrintChanged, "show the IR after each pass that changes it"),
    "-debug-pass-manager": (DebugPassManager, "trace the passes and analyses that run"),
    "-check": (Checker, "test what each pass claims to preserve"),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m examples.tiny", description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("-passes", help="a pipeline, such as default or loop(loop-rotate,licm)")
    for flag, (listener, help) in LISTENERS.items():
        parser.add_argument(flag, dest="watch", action="append_const", const=listener, help=help)
    options = parser.parse_args()

    try:
        program = parse(options.source.read_text("utf-8", "replace"), str(options.source))
        if options.passes:
            listeners = [listener() for listener in options.watch or ()]
            looppm.run(options.passes, program, host=TinyBridge(), listeners=listeners)
        interpreter = Interpreter(program)
        interpreter.call("main")
    except (OSError, RecursionError, looppm.LooppmError, TrapError) as error:
        sys.exit(f"error: {error}")
    print(f"executed {interpreter.executed} instructions", file=sys.stderr)


if __name__ == "__main__":
    main()
