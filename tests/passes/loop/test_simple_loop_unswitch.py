"""Nontrivial unswitching adds siblings, and only so many."""

import looppm

PIPELINE = "loop(simple-loop-unswitch<nontrivial>)"


def nest(depth, tests, padding=0):
    """Loops inside one another. The innermost has `tests` invariant branches and one @mark."""
    flags = ", ".join(f"i1 %flag{number}" for number in range(tests))
    lines = ["declare i1 @more()", "declare void @mark()", f"define void @nest({flags}) {{"]
    for level in range(depth):
        lines += [f"br label %loop{level}", f"loop{level}:"]
    for n in range(tests):
        lines += [f"br i1 %flag{n}, label %arm{n}, label %join{n}", f"arm{n}:", "call i1 @more()"]
        lines += [f"br label %join{n}", f"join{n}:"]
    lines += ["call void @mark()", *["call i1 @more()"] * padding]
    for level in reversed(range(depth)):
        lines += [f"%more{level} = call i1 @more()"]
        lines += [f"br i1 %more{level}, label %loop{level}, label %exit{level}", f"exit{level}:"]
    return looppm.llvm.parse("\n".join([*lines, "ret void", "}"]))


def versions_after_unswitching(module):
    looppm.run(PIPELINE, module, listeners=[looppm.observe.Checker(quiet=True)])
    return str(module).count("call void @mark()")


def test_two_tests_make_four_versions():
    assert versions_after_unswitching(nest(depth=1, tests=2)) == 4


def test_versions_are_bounded_across_a_nest():
    assert versions_after_unswitching(nest(depth=3, tests=10)) == 16


def test_a_large_loop_is_not_copied():
    assert versions_after_unswitching(nest(depth=1, tests=1, padding=70)) == 1


def test_both_versions_are_visited():
    names = []

    @looppm.loop_pass("note")
    def note(loop, analyses, standard, updater):
        names.append(loop.name)
        return looppm.PreservedAnalyses.all()

    looppm.run("loop(simple-loop-unswitch<nontrivial>,note)", nest(1, 1), passes=[note])
    assert names == ["loop0", "loop0.us"]
