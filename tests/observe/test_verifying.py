"""Verifying after each pass blames the right one."""

import pytest

import looppm
from looppm.observe import VerifyEach
from support.commands import NEST
from support.small import keeping_all, two_deep


def behead(function):
    function.blocks[-1].terminator.erase()


def reopen(function):
    for phi in [each for each in function.instructions() if each.name.endswith(".lcssa")]:
        phi.replace_with(phi.operands[0])


def verified(pipeline, *passes, listeners=()):
    module = looppm.llvm.parse(NEST)
    return looppm.run(pipeline, module, passes=passes, listeners=[*listeners, VerifyEach()])


def test_a_function_pass_is_blamed_though_it_claims_no_change():
    bad = keeping_all(looppm.function_pass, "bad", lambda function, _: behead(function))
    with pytest.raises(looppm.VerificationError, match=r"after pass bad on nest: .*terminator"):
        verified("dce,licm,bad,dce", bad)


def first(opcode, function):
    return next(each for each in function.instructions() if each.opcode == opcode)


@pytest.mark.parametrize(
    ("slip", "complaint"),
    [
        (lambda f: setattr(first("add", f), "type", looppm.ir.BOOLEAN), "must have type"),
        (lambda f: setattr(first("add", f), "operands", ()), "use list"),
        (lambda f: setattr(first("br", f), "blocks", (f.entry,)), "predecessor list"),
        (lambda f: setattr(first("add", f), "alignment", 3), "power of two"),
        (lambda f: first("add", f).copy(), "outside this function"),
    ],
)
def test_an_edit_that_leaves_the_version_alone_is_seen(slip, complaint):
    bad = keeping_all(looppm.function_pass, "bad", lambda function, _: slip(function))
    with pytest.raises(looppm.VerificationError, match=f"after pass bad on nest: .*{complaint}"):
        verified("dce,bad,dce", bad)


def test_a_module_pass_answers_for_every_function():
    bad = keeping_all(looppm.module_pass, "bad", lambda module, _: behead(module.functions["nest"]))
    with pytest.raises(looppm.VerificationError, match=r"after pass bad on \[module\]: .*@nest"):
        verified("bad", bad)


def test_no_pass_is_blamed_for_the_input():
    module = looppm.llvm.parse(NEST)
    behead(module.functions["nest"])
    with pytest.raises(looppm.VerificationError, match="before the first pass"):
        looppm.run("dce", module, listeners=[VerifyEach()])


def test_only_a_loop_pass_must_keep_loops_closed():
    allowed = keeping_all(looppm.function_pass, "reopen", lambda function, _: reopen(function))
    verified("lcssa,reopen", allowed)
    bad = keeping_all(looppm.loop_pass, "bad", lambda loop, *_: reopen(loop.function))
    with pytest.raises(looppm.VerificationError, match="bad on loop %inner in function nest"):
        verified("bad", bad)


def test_a_loop_pass_is_not_blamed_if_lcssa_was_vetoed():
    def veto_lcssa(event):
        if isinstance(event, looppm.events.PassProposed) and event.pass_.name == "lcssa":
            event.veto("this is a test")

    log = []
    note = keeping_all(looppm.loop_pass, "note", lambda loop, *_: log.append(loop.name))
    verified("note", note, listeners=[veto_lcssa])
    assert log == ["inner", "outer"]


def test_another_ir_is_refused():
    with pytest.raises(looppm.HostError, match=r"each pass cannot .* write a bridge"):
        looppm.run("no-op-module", two_deep(), listeners=[VerifyEach()])
