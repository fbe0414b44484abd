"""`check_bridge` passes a right bridge, and names each mistake that is planted in one."""

import operator
from functools import partial
from pathlib import Path

import pytest

import looppm
from examples import tiny
from examples.tiny.bridge import TinyBridge
from examples.tiny.interpreter import Interpreter
from examples.tiny.parser import parse
from looppm import ir
from looppm.bridges import Effect
from looppm.testing import check_bridge, check_host
from support.lists import PROGRAM, Lists, interpret, program


def changed(**members):
    return type("Mine", (Lists,), members)()


def with_row(opcode, meaning):
    table = {**Lists.operations["int"], opcode: meaning}
    return changed(operations={**Lists.operations, "int": table})


def with_effect(opcode, effect):
    return changed(effects={**Lists.effects, opcode: effect})


def reversing(method, opcode, field):
    def flip(operation):
        if operation.opcode == opcode:
            setattr(operation, field, getattr(operation, field)[::-1])
        return operation

    def lower(self, function, body):
        for block in body.blocks:
            block.instructions = list(map(flip, block.instructions))
        return Lists.lower(self, function, body)

    members = {"lift": lambda self, each: flip(Lists.lift(self, each)), "lower": lower}
    return changed(**{name: members[name] for name in method.split()})


def lower_in_place(self, function, body):
    function[1].update(Lists.lower(self, function, body)[1])
    return list(function)


def replace_and_destroy(self, module, old, new):
    Lists.replace(self, module, old, new)
    old[0] = [*old[0], "gone"]


def test_a_right_bridge_passes_and_learns_what_was_not_checked():
    module = program()
    findings = check_bridge(Lists(), module, interpret)
    assert module == PROGRAM
    assert findings["operations['int']['+']"] == "agrees in 100 cases"
    assert findings["effects['print']"].startswith("not checked on its own")
    assert findings["function f"] == "the same after 4 pipelines, in 3 calls"
    assert "no interpreter" in check_bridge(Lists(), module)["the tables"]


@pytest.mark.parametrize(
    ("bridge", "message"),
    [
        (with_row("<", "ult"), r"\['<'\]: it is said to mean ult, but on \(7, -1\) .* 0, not 1"),
        (with_row("<", "sle"), r"\['<'\].* on \(7, 7\)"),
        (changed(types={"int": ir.IntegerType(64)}), r"\['\+'\].* 9223372036854775807"),
        (changed(types={"int": ir.IntegerType(16)}), r"\['\*'\].* 32767"),
        (reversing("lift lower", "if", "targets"), r"\['if'\]: it is said to mean branch"),
        (reversing("lift lower", "-", "operands"), r"\['-'\].* on \(7, 2\) .* -5, not 5"),
        (reversing("lift", "-", "operands"), r"\['-'\]: `lift` does not undo `lower`"),
        (with_effect("print", Effect.PURE), r"effects\['print'\]: it is said to be PURE"),
        (with_effect("tick", Effect.READS), r"effects\['tick'\]: .* the next time it gives 1"),
        (with_effect("poke", Effect.PURE), r"function f: .* without effects\['poke'\]"),
        (changed(lower=lower_in_place), "`lower` must return a new function, and leave f"),
        (changed(replace=lambda *_: None), "`functions` does not give the new f"),
        (changed(replace=replace_and_destroy), "has put f back, the module is not as it was"),
    ],
)
def test_a_wrong_bridge_is_named(bridge, message):
    with pytest.raises(looppm.HostError, match=message):
        check_bridge(bridge, program(), interpret)


@pytest.mark.parametrize(
    ("semantics", "message"),
    [
        ({"/": operator.floordiv}, r"1 fault:\n.*\['/'\].* on \(7, -2\) .* gives -4, not -3"),
        ({"wrap": int}, r"\['\+'\]: it is said to mean add"),
    ],
)
def test_an_interpreter_that_means_something_else_is_found(semantics, message):
    with pytest.raises(looppm.HostError, match=message):
        check_bridge(Lists(), program(), partial(interpret, **semantics))


def test_each_check_points_to_the_other():
    with pytest.raises(looppm.HostError, match="check_bridge"):
        check_host(Lists(), program())
    with pytest.raises(looppm.HostError, match="check_host"):
        check_bridge(looppm.hosts.GraphHost(), {})


def test_the_example_compilers_bridge_passes():
    def run(module, name, arguments):
        return Interpreter(module).call(name, *arguments)

    module = parse((Path(tiny.__file__).parent / "samples" / "shade.tiny").read_text())
    findings = check_bridge(TinyBridge(), module, run)
    assert findings["function main"].startswith("the same after")
