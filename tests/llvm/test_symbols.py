"""Reading, adding and removing globals."""

import pytest

import looppm
from looppm import ir, llvm
from looppm.ir import Linkage
from support import programs, tools

I8, I32 = ir.IntegerType(8), ir.IntegerType(32)
TEXT = r"""
$group = comdat any
@text = private constant [3 x i8] c"@f\00"
@table = weak hidden global { ptr, ptr }
    { ptr getelementptr (i8, ptr @text, i32 1), ptr no_cfi @f }, comdat($group)
@label = thread_local global ptr blockaddress(@f, %end)
@other = external global i32
@alias = internal alias i32, ptr @other2
@other2 = global i32 1
declare i32 @personality(...)
define linkonce_odr void @f() personality ptr @personality {
  store i32 0, ptr @alias
  br label %end
end:
  ret void
}
!things = !{!0}
!0 = !{ptr @label, !"ptr @label", !{ptr @label, ptr @f}}
"""


def verify(module):
    tools.run("opt-22", "-passes=verify", "-disable-output", input=str(module))


@pytest.fixture
def module():
    return llvm.parse(TEXT)


def test_every_reference_is_found(module):
    values = [*module.globals.values(), *module.functions.values()]
    found = {each.name: {used.name for used in each.references()} for each in values}
    assert {name: used for name, used in found.items() if used} == {
        "table": {"text", "f"},
        "label": {"f"},
        "alias": {"other2"},
        "f": {"personality", "alias"},
    }


def test_what_the_linker_sees(module):
    table, f = module.lookup("table"), module.lookup("f")
    assert (table.linkage, table.comdat, table.is_interposable) == (Linkage.WEAK, "group", True)
    assert (f.is_interposable, f.may_be_replaced, f.linkage.is_discardable) == (False, True, True)
    assert module.lookup("label").is_thread_local
    assert bytes(each.value for each in module.lookup("text").initializer.members) == b"@f\0"


def test_linkage_and_initializers_change_together(module):
    table, other = module.lookup("table"), module.lookup("other")
    with pytest.raises(looppm.ContractError, match="give it an initializer"):
        other.linkage = Linkage.INTERNAL
    table.linkage, other.initializer = Linkage.INTERNAL, 7
    assert "@other = global i32 7" in str(module)
    verify(module)
    table.initializer = None
    assert "@table = external global { ptr, ptr }\n" in str(module)
    verify(module)


def test_only_what_nothing_refers_to_is_removed(module):
    with pytest.raises(looppm.ContractError, match="cannot remove @text while @table"):
        module.remove_globals([module.lookup("label"), module.lookup("text")])
    assert str(module) == str(llvm.parse(TEXT))
    module.remove_globals(map(module.lookup, ["label", "text", "table"]))
    assert '!0 = !{null, !"ptr @label", !{null, ptr @f}}' in str(module)
    verify(module)


def test_names_are_unique_and_equal_things_are_shared(module):
    assert [module.add_variable("f", I32).name for _ in range(2)] == ["f.1", "f.2"]
    assert module.add_string("a") is module.add_string(b"a") is not module.add_string("b")
    signature = ir.FunctionType(I32, ())
    assert module.declare("rand", signature) is module.declare("rand", signature)
    with pytest.raises(looppm.ContractError, match=r"the module has it as void \(\)"):
        module.declare("f", signature)
    with pytest.raises(looppm.ContractError, match="not a function"):
        module.declare("text", signature)


@pytest.mark.parametrize("pointer", ["ptr", "i8*"])
def test_hooks_print_around_main(pointer):
    module = llvm.parse(f"define i32 @main(i32 %n, {pointer} %p) {{ ret i32 0 }}")
    counter = module.add_variable("counter", I32, 5)
    for register in (module.call_at_start, module.call_at_start, module.call_at_exit):
        hook = module.add_function(module.unused_name("hook"), ir.FunctionType(ir.VOID, ()))
        builder, text = ir.Builder(hook.add_block()), module.add_string('"é\\ %d\n')
        printf = module.declare("printf", ir.FunctionType(I32, (text.type,), is_variadic=True))
        count = builder.binary("add", builder.load(I32, counter), 1)
        builder.store(count, counter)
        builder.call(printf, [text, count])
        builder.ret()
        register(hook)
    assert llvm.parse(str(module)).details.has_typed_pointers == (pointer != "ptr")
    assert programs.output_of(str(module)) == '"é\\ 6\n"é\\ 7\n"é\\ 8\n'


def test_a_loop_pass_may_declare_an_intrinsic():
    @looppm.loop_pass("prefetch")
    def prefetch(loop, analyses, standard, updater):
        for load in [each for each in loop.header if each.opcode == "load"]:
            builder, (address,) = ir.Builder(load), load.operands
            signature = ir.FunctionType(ir.VOID, (address.type, I32, I32, I32))
            callee = loop.function.module.declare_intrinsic("prefetch", signature, [address.type])
            builder.call(callee, [builder.getelementptr(I8, address, [64]), 0, 3, 1])
        return looppm.PreservedAnalyses.loop_standard()

    module = llvm.parse("""
    define void @f(ptr %p) {
      br label %loop
    loop:
      %more = load i1, ptr %p
      br i1 %more, label %loop, label %exit
    exit:
      ret void
    }""")
    looppm.run(prefetch, module, listeners=[looppm.observe.Checker(quiet=True)])
    assert "call void @llvm.prefetch.p0(ptr %1, i32 0, i32 3, i32 1)" in str(module)
    verify(module)
