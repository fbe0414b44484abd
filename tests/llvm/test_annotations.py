"""Attributes and metadata as typed values. LLVM judges what is written."""

import pytest

import looppm
from looppm import ir, llvm
from looppm.ir import Attributes, Captures, MemoryEffects, ModRef, Verbatim
from support import tools

I32, I64 = ir.IntegerType(32), ir.IntegerType(64)
TEXT = r"""
%pair = type { i32, i32 }
$f = comdat any
@g = global i32 0, section "data", align 4, !note !4
declare fastcc ptr @callee(ptr, i32) #0 #7
define linkonce_odr hidden fastcc noundef ptr @f(ptr byval(%pair) align 8 %p,
    ptr nocapture readonly %q, ptr captures(address, ret: address, provenance) %r, i1 %c)
    unnamed_addr #0 section "cold" comdat align 16 {
  %call = tail call fastcc nonnull ptr @callee(ptr noundef %p, i32 1) #1
  %load = load i32, ptr %q, !tbaa !0
  br i1 %c, label %yes, label %no, !prof !{!"branch_weights", i32 1, i32 9}
yes:
  ret ptr %call
no:
  ret ptr null
}
attributes #0 = { nounwind alignstack=8 uwtable(sync)
    memory(argmem: read, errnomem: write) "k"="a\22b" }
attributes #1 = { cold }
!things = !{!4, !5}
!0 = !{!1, !1, i64 0}
!1 = !{!"int", !2, i64 0}
!2 = !{!"root"}
!3 = !{!"root"}
!4 = distinct !{!4, ptr @g, null, <2 x i32> <i32 1, i32 2>, !{!3}, %pair zeroinitializer}
!5 = !DIBasicType(name: "a, b", size: 32, encoding: DW_ATE_signed)
"""


def by_llvm(module):
    return tools.run("opt-22", "-S", input=str(module)).stdout


@pytest.fixture
def module():
    return llvm.parse(TEXT)


def test_attributes_have_typed_values(module):
    f = module.functions["f"]
    p, q, r, _ = f.arguments
    call = f.entry.first
    memory = MemoryEffects(arguments=ModRef.READ, errno=ModRef.WRITE)
    assert f.attributes == Attributes(
        {'"k"': 'a"b'}, nounwind=True, alignstack=8, uwtable=Verbatim("sync"), memory=memory
    )
    assert f.result_attributes == {"noundef": True}
    assert p.attributes == {"byval": module.details.types["%pair"], "align": 8}
    assert q.attributes == {"captures": Captures(), "readonly": True}
    assert r.attributes["captures"] == Captures({"address"}, {"address", "provenance"})
    assert (call.attributes, call.result_attributes) == ({"cold": True}, {"nonnull": True})
    assert [call.argument_attributes(each) for each in (0, 1)] == [{"noundef": True}, {}]


def test_an_edit_and_its_inverse_lose_nothing(module):
    before, f = by_llvm(module), module.functions["f"]
    call = f.entry.first
    for owner, member, name in [
        (f, "attributes", "willreturn"),
        (f, "result_attributes", "noalias"),
        (call, "attributes", "noinline"),
        (call, "result_attributes", "noalias"),
        *((each, "attributes", "noundef") for each in f.arguments),
    ]:
        setattr(owner, member, getattr(owner, member).with_(name))
        assert name in getattr(owner, member)
        assert by_llvm(module) != before
        setattr(owner, member, getattr(owner, member).without(name))
    assert by_llvm(module) == before


def test_values_are_written_so_that_they_read_back(module):
    wanted = [each.attributes for each in module.functions["f"].arguments]
    new = module.declare("new", module.functions["f"].signature, module.functions["f"].attributes)
    for argument, attributes in zip(new.arguments, wanted, strict=True):
        argument.attributes = attributes
    copy = llvm.parse(by_llvm(module)).functions
    assert copy["new"].attributes == new.attributes
    assert [each.attributes for each in copy["new"].arguments] == [
        each.attributes for each in copy["f"].arguments
    ]


def test_calls_follow_their_callee_and_others_keep_the_group(module):
    f, callee = module.functions["f"], module.functions["callee"]
    assert f.entry.first.effects.writes
    assert callee.attributes == f.attributes
    callee.attributes = callee.attributes.with_("memory", MemoryEffects())
    assert not f.entry.first.effects.touches_memory
    assert f.attributes.memory.errno == ModRef.WRITE


def test_a_new_call_keeps_its_convention_when_it_gets_attributes(module):
    call = ir.Builder(module.functions["f"].entry).call(module.functions["callee"], [0, 2], "new")
    call.result_attributes = Attributes(align=4)
    call.set_argument_attributes(1, Attributes(noundef=True))
    assert "%new = call fastcc align 4 ptr @callee(ptr null, i32 noundef 2)" in by_llvm(module)


def test_a_module_with_typed_pointers_gets_the_old_spellings():
    f = llvm.parse("declare void @f(i8*) argmemonly").functions["f"]
    assert f.attributes.memory == MemoryEffects(arguments=ModRef.READ_WRITE)
    f.attributes = Attributes(memory=MemoryEffects(arguments=ModRef.READ))
    f.arguments[0].attributes = Attributes(captures=Captures())
    assert str(f) == "declare void @f(i8* nocapture) readonly argmemonly\n"


@pytest.mark.parametrize(
    ("attributes", "message"),
    [
        (Attributes({"align 4": True}), "not the name"),
        (Attributes({"target-cpu": "x"}), "double quotes"),
        (Attributes(alignstack=3), "power of two"),
        (Attributes(memory="none"), "takes a MemoryEffects"),
        (Attributes(readnone=True), "set the attribute memory"),
        ({"nounwind"}, "is no Attributes"),
    ],
)
def test_a_malformed_attribute_is_refused(module, attributes, message):
    with pytest.raises((looppm.ContractError, TypeError, ValueError), match=message):
        module.functions["f"].attributes = attributes
    assert str(module) == str(llvm.parse(TEXT))


def test_nodes_can_be_walked(module):
    base, access, offset = module.functions["f"].entry.first.next.attachments["tbaa"].operands
    assert (base, offset) == (access, ir.IntegerConstant(I64, 0))
    name, root, _ = base.operands
    assert (name, root.operands) == ("int", ("root",))

    note, type = module.named_metadata("things")
    assert module.globals["g"].attachments("note") == [note]
    itself, g, null, vector, holder, pair = note.operands
    assert (itself, g, null) == (note, module.globals["g"], None)
    assert [each.value for each in vector.members] == [1, 2]
    assert pair == ir.NullConstant(module.details.types["%pair"])
    assert {root} == set(holder.operands)  # These have different numbers.
    assert type.kind == "DIBasicType"
    assert type.fields == {"name": "a, b", "size": 32, "encoding": Verbatim("DW_ATE_signed")}


def test_new_nodes_are_attached(module):
    load = module.functions["f"].entry.first.next
    domain = module.add_metadata("domain", is_distinct=True)
    assert domain != module.add_metadata("domain", is_distinct=True)
    load.attach("alias.scope", module.add_metadata(module.add_metadata(domain, is_distinct=True)))
    load.attach("range", module.add_metadata(0, 10))
    load.attach("tbaa", None)
    copy = llvm.parse(by_llvm(module)).functions["f"].entry.first.next.attachments
    assert copy.keys() == {"alias.scope", "range"}
    assert copy["alias.scope"].operands[0].operands[1].operands[1] == "domain"
    assert copy["range"].operands[1] == ir.IntegerConstant(I32, 10)


def test_branch_weights_are_read_and_set(module):
    branch = module.functions["f"].entry.terminator
    assert branch.branch_weights == (1, 9)
    branch.branch_weights = (4_000_000_000, 1)
    assert llvm.parse(by_llvm(module)).functions["f"].entry.last.branch_weights == (4e9, 1)
    with pytest.raises(ValueError, match="needs 2 weights"):
        branch.branch_weights = (1, 2, 3)
    branch.branch_weights = None
    assert "!prof" not in str(module)
