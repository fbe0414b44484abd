"""Running the `looppm` command, mostly inside the test's own process, and a module to run it on."""

import io
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest import mock

from looppm.cli import main

NEST = """\
declare void @external()

define void @nest(i32 %n) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %j.next, %inner ]
  %square = mul i32 %n, %n
  %unused = add i32 %j, 5
  %j.next = add i32 %j, %square
  %more = icmp slt i32 %j.next, %n
  br i1 %more, label %inner, label %latch
latch:
  %i.next = add i32 %i, %j.next
  %again = icmp slt i32 %i.next, %n
  br i1 %again, label %outer, label %exit
exit:
  ret void
}
"""
"""The loop `outer` around `inner`, with work for dce, lcssa and licm."""

OPTNONE = """\
define void @untouchable(i1 %c) noinline optnone {
entry:
  br label %loop
loop:
  br i1 %c, label %loop, label %exit
exit:
  ret void
}
"""


class Outcome(NamedTuple):
    status: int
    stdout: str
    stderr: str


def run(*arguments, stdin=""):
    """Run `looppm` with `arguments`, and with text or bytes as its standard input."""
    data = stdin if isinstance(stdin, bytes) else stdin.encode("utf-8", "surrogateescape")
    stdout, stderr = _stream(), _stream()
    with mock.patch("sys.stdin", _stream(data)), redirect_stdout(stdout), redirect_stderr(stderr):
        status = main([str(argument) for argument in arguments])
    return Outcome(status, _text(stdout), _text(stderr))


def opt(*arguments, stdin=""):
    """Run `looppm opt`, which must succeed."""
    outcome = run("opt", *arguments, stdin=stdin)
    assert outcome.status == 0, outcome.stderr
    return outcome


def start(*arguments, input=NEST, **options):
    """Run `looppm` as a process of its own, for what only a process can show."""
    command = [sys.executable, "-m", "looppm", *map(str, arguments)]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.run(command, input=input, text=True, timeout=120, **options)


def _stream(data=b""):
    return io.TextIOWrapper(io.BytesIO(data), "utf-8", "backslashreplace", write_through=True)


def _text(stream):
    return stream.buffer.getvalue().decode("utf-8", "surrogateescape")
