"""The dialect's answers, and how it keeps metadata true while passes edit."""

from pathlib import Path

import pytest

from looppm import ir, llvm
from support import tools

SAMPLES = Path(__file__).parent / "samples"


def read(sample, name):
    function = llvm.read(SAMPLES / f"{sample}.ll").functions[name]
    return function, {each.name: each for each in function.instructions()}


def assert_valid(module):
    assert tools.run("opt-22", "-disable-output", input=str(module)).stderr == ""


def test_optnone_is_found_in_a_group():
    module = llvm.parse("declare void @f() #0 declare void @g() attributes #0 = { optnone }")
    assert list(map(module.dialect.is_optnone, module.functions.values())) == [True, False]


@pytest.mark.parametrize(
    ("sample", "name", "fixed"),
    [
        ("exceptions", "itanium", {"pad"}),
        ("exceptions", "windows", {"dispatch", "handler", "cleanup"}),
    ],
)
def test_edges_into_pads_cannot_be_redirected(sample, name, fixed):
    function, _ = read(sample, name)
    for source in function.blocks:
        for target in source.successors:
            assert function.dialect.can_redirect_edge(source, target) == (target.name not in fixed)


def test_indirect_branches_can_be_neither_redirected_nor_copied():
    function, _ = read("instructions", "control")
    for block in function.blocks:
        is_direct = block.terminator.opcode not in ("indirectbr", "callbr")
        assert function.dialect.can_duplicate(block.terminator) == is_direct
        for target in block.successors:
            assert function.dialect.can_redirect_edge(block, target) == is_direct


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("call void @g()", True),
        ("call void @g() noduplicate", False),
        ('call void @g() [ "convergencectrl"(token none) ]', False),
        ("call token @llvm.experimental.convergence.anchor()", False),
    ],
)
def test_some_calls_cannot_be_copied(call, expected):
    module = llvm.parse(f"define void @g() {{ {call} ret void }}")
    assert module.dialect.can_duplicate(module.functions["g"].entry.first) == expected


def test_ordinary_code_goes_after_a_pad_and_never_with_a_catchswitch():
    _, found = read("exceptions", "windows")
    assert found["catch"].block.insertion_point is found["catch"].next
    assert found["switch"].block.insertion_point is None


def test_source_lines_come_from_locations():
    function, found = read("debug", "f")
    assert function.dialect.source_line(found["loaded"]) == 2
    assert function.dialect.source_line(found["x"]) is None


@pytest.mark.parametrize(
    ("is_speculated", "load", "call"),
    [
        (False, "4, !range !10, !noundef !11", "call noundef i32 @f(i32 noundef signext %a)"),
        (True, "4, !range !10", "call i32 @f(i32 signext %a)"),
    ],
)
def test_hoisting_drops_lines_and_speculating_drops_promises(is_speculated, load, call):
    function, found = read("debug", "f")
    for name in ("loaded", "later"):
        function.dialect.note_hoisted(found[name], is_speculated=is_speculated)
    assert f"align {load}\n" in str(function)
    assert f"{call}, !dbg !12\n" in str(function)
    assert "!12 = !DILocation(line: 0, scope: !3)" in str(function.module)
    assert_valid(function.module)


def test_loop_properties_move_to_the_new_latch():
    function, found = read("instructions", "control")
    header, latch = found["y"].block, function.add_block("latch")
    ir.Builder(latch).jump(header)
    header.terminator.replace_block(header, latch)
    assert header.terminator.metadata is None
    assert latch.terminator.metadata == (("!llvm.loop", "!2"),)


@pytest.mark.parametrize(
    ("sample", "expected"),
    [
        ("debug", "#dbg_value(i32 7, !5, !DIExpression(), !12)"),
        ("typed_pointers", "declare void @llvm.dbg.value(metadata, metadata, metadata)"),
    ],
)
def test_a_declaration_becomes_a_value_record_in_the_form_of_the_input(sample, expected):
    function, found = read(sample, "f")
    value = ir.IntegerConstant(ir.IntegerType(32), 7)
    record = function.dialect.describe_value(found["x"].mentions[0], value)
    function.entry.last.debug_records += (record,)
    assert expected in str(function.module)
    assert_valid(function.module)


@pytest.mark.parametrize(
    ("expression", "width", "is_described"),
    [
        ("", 8, False),
        ("DW_OP_deref", 32, True),
        ("DW_OP_deref, DW_OP_plus_uconst, 2", 32, False),
        ("DW_OP_LLVM_fragment, 0, 16", 16, True),
        ("DW_OP_LLVM_fragment, 0, 16", 8, False),
    ],
)
def test_a_value_must_be_the_whole_variable(expression, width, is_described):
    text = (SAMPLES / "debug.ll").read_text()
    module = llvm.parse(text.replace("!DIExpression()", f"!DIExpression({expression})", 1))
    declaration = module.functions["f"].entry.first.mentions[0]
    record = module.dialect.describe_value(declaration, ir.Undef(ir.IntegerType(width)))
    assert (record is not None) == is_described
