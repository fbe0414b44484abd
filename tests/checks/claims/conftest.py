"""The gallery: wrong passes, each beside its right twin, on three kinds of IR.

An exhibit is one pass with the option `is_right`, so that the lines which test it are all that
tells the twins apart. `contrast` runs both under the checker, between innocent passes.
"""

import re

import pytest

import looppm
from looppm.observe import Checker
from looppm.testing import nest
from support.small import keeping_all

LLVM_TEXT = """
define i32 @f(i32 %n, i1 %c) {
entry:
  %twice = add i32 %n, %n
  br i1 %c, label %preheader, label %end
preheader:
  br label %loop
loop:
  %i = phi i32 [ 0, %preheader ], [ %next, %loop ]
  %step = mul i32 %n, 3
  %next = add nsw i32 %i, %step
  %more = icmp slt i32 %next, %twice
  br i1 %more, label %loop, label %exit
exit:
  %last = phi i32 [ %next, %loop ]
  %half = sdiv i32 %last, 2
  br label %end
end:
  %result = phi i32 [ 0, %entry ], [ %half, %exit ]
  ret i32 %result
}

define i32 @g(i32 %x) {
entry:
  %unused = add i32 %x, 1
  ret i32 %x
}
"""


def toy_program():
    """`main` has the loop `outer` around the loop `inner`, and `helper` has none."""

    def block(code, *successors):
        return {"code": code.split(), "next": list(successors)}

    main = {
        "start": block("read nop", "before"),
        "before": block("", "outer"),
        "outer": block("load", "inner"),
        "inner": block("add nop", "inner", "latch"),
        "latch": block("store", "outer", "exit"),
        "exit": block("", "end"),
        "end": block("print nop"),
    }
    return {"main": main, "helper": {"start": block("nop return")}}


class ToyHost:
    def functions(self, program):
        return program

    def entry(self, function):
        return next(iter(function), None)

    def successors(self, function, label):
        return function[label]["next"]


class Gallery:
    def __init__(self, build, host=None):
        self.build, self.host = build, host

    def check(self, pipeline, *lent, listeners=()):
        """Run on a fresh module under the checker, and return its advice."""
        checker = Checker(quiet=True)
        passes = [each for each in lent if isinstance(each, looppm.Pass)]
        names = {"passes": passes, "analyses": [each for each in lent if each not in passes]}
        looppm.run(pipeline, self.build(), host=self.host, listeners=[*listeners, checker], **names)
        return checker.advice

    def contrast(self, pipeline, exhibit, *lent, culprit, cause, fix):
        """The wrong twin is stopped at once with this message, and the right one is accepted."""
        log, innocents = [], []
        for suspect in (each for each in (exhibit, *lent) if isinstance(each, looppm.Pass)):
            earlier, later = (self._innocent(suspect, when, log) for when in ("earlier", "later"))
            innocents += [earlier, later]
            name = rf"(?<![\w<-]){suspect.name}(?![\w-])"
            pipeline = re.sub(name, f"{earlier},{suspect.name},{later}", pipeline)

        with pytest.raises(looppm.VerificationError) as caught:
            self.check(pipeline, exhibit.with_options(is_right=False), *lent, *innocents)
        finding, _, remedy = str(caught.value).rpartition("\n")
        assert culprit in finding
        assert exhibit.name in culprit
        assert cause in str(caught.value)
        assert fix in remedy
        assert "innocent" not in str(caught.value)
        assert log[-1] == "earlier"

        log.clear()
        self.check(pipeline, exhibit.with_options(is_right=True), *lent, *innocents)
        assert "later" in log

    def _innocent(self, suspect, when, log):
        kind = "loop_nest" if suspect.takes_nest else suspect.level
        name = f"innocent-{when}-{suspect.name}"
        return keeping_all(getattr(looppm, f"{kind}_pass"), name, lambda *_: log.append(when))


@pytest.fixture
def llvm():
    return Gallery(lambda: looppm.llvm.parse(LLVM_TEXT))


@pytest.fixture
def graph():
    """The loop `outer` around the loop `inner`, and then the loop `last`."""
    return Gallery(lambda: nest(["outer", "inner"], "last"))


@pytest.fixture
def toy():
    return Gallery(toy_program, ToyHost())
