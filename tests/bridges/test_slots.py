"""Stack slots where addresses are pointers. The tests of ppci's bridge cover integer addresses."""

import pytest

import looppm
from looppm import ir
from looppm.bridges import Block, Body, Bridge, Constant, Operation


class Slots(Bridge):
    form, has_immediates = "phis", True
    types = {"int": ir.IntegerType(32), "byte": ir.IntegerType(8), "ptr": ir.PointerType()}
    operations = {None: {each: each for each in ("slot", "load", "store", "offset", "return")}}

    def functions(self, module):
        return module

    def read(self, code):
        return Body({"n": "int"}, "int", [Block("entry", code)])

    def lift(self, operation):
        return operation

    def lower(self, code, body):
        return list(body.blocks[0].instructions)

    def replace(self, module, old, new):
        module["f"] = new


def promoted(*middle):
    slot = Operation("slot", [Constant(4, "int")], {"p": "ptr"}, payload="aligned")
    module = {"f": [slot, *middle, Operation("load", ["p"], {"x": "int"})]}
    module["f"].append(Operation("return", ["x"]))
    looppm.run("mem2reg", module, host=Slots())
    return module["f"]


def test_a_load_reads_the_last_store_or_else_zero():
    assert [each.operands for each in promoted(Operation("store", ["p", "n"]))] == [["n"]]
    assert [each.operands for each in promoted()] == [[Constant(0, "int")]]


@pytest.mark.parametrize(
    "uses",
    [
        [Operation("escape", ["p"])],
        [Operation("store", ["p", "p"])],
        [Operation("store", ["p", Constant(1, "byte")])],
        [Operation("offset", ["p", "n"], {"q": "ptr"}), Operation("store", ["q", "n"])],
    ],
)
def test_a_slot_that_is_reached_in_another_way_comes_back_whole(uses):
    slot, *rest = promoted(*uses)
    assert (slot.opcode, slot.operands, slot.payload) == ("slot", [Constant(4, "int")], "aligned")
    assert len(rest) == len(uses) + 2
