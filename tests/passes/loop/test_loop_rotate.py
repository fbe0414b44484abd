"""Rotation keeps each loop object, whatever happens to its header."""

import pytest

import looppm

NEST = """
declare i1 @more()
define void @nest() {{
entry:
  br label %outer
outer:
  %enter = call i1 @more()
  br i1 %enter, label %{body}, label %exit
before:
  %skip = call i1 @more()
  br i1 %skip, label %after, label %inner
inner:
  %again = call i1 @more()
  br i1 %again, label %work, label %after
work:
  %stop = call i1 @more()
  {work}
after:
  {after}
exit:
  ret void
}}
"""


@pytest.mark.parametrize("body", ["before", "inner"])
@pytest.mark.parametrize("work", ["br label %inner", "br i1 %stop, label %exit, label %step"])
@pytest.mark.parametrize("after", ["br label %outer", "call i1 @more()\n  br label %outer"])
def test_rotated_loops_keep_their_identity(body, work, after):
    if "%step" in work:
        work += "\nstep:\n  br label %inner"
    module = looppm.llvm.parse(NEST.format(body=body, work=work, after=after))
    seen = []

    @looppm.loop_pass("note")
    def note(loop, analyses, standard, updater):
        seen.append((loop, loop.latch in loop.exiting_blocks))
        return looppm.PreservedAnalyses.all()

    checker = looppm.observe.Checker(quiet=True)
    looppm.run("loop(note,loop-rotate,note)", module, passes=[note], listeners=[checker])
    inner, outer = seen[0][0], seen[2][0]
    assert seen == [(inner, False), (inner, True), (outer, False), (outer, True)]
    assert inner.parent is outer
