import pytest
from xdsl.rewriter import InsertPoint, Rewriter

import looppm
from looppm import loops as tools
from looppm.checks.claims.listener import Checker
from looppm.hosts.xdsl import XdslHost
from looppm.testing import check_host
from support import mlir
from support.small import once, visits

NEST = """
func.func @f(%n: index, %a: index, %c: i1) -> index {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  cf.br ^loop(%zero, %zero : index, index)
^loop(%k: index, %total: index):
  %sum = scf.for %i = %zero to %n step %one iter_args(%s = %total) -> (index) {
    %inner = scf.for %j = %zero to %n step %one iter_args(%t = %s) -> (index) {
      %square = arith.muli %a, %a : index
      %row = arith.muli %square, %i : index
      %quotient = arith.divsi %row, %n : index
      %unused = arith.addi %j, %j : index
      %u = arith.addi %t, %quotient : index
      scf.yield %u : index
    }
    scf.yield %inner : index
  }
  scf.if %c {
    affine.for %x = 0 to 2 { %dead = arith.addi %x, %x : index }
  } else {
    %w = scf.while (%v = %zero) : (index) -> index {
      %go = arith.cmpi slt, %v, %n : index
      scf.condition(%go) %v : index
    } do { ^body(%b: index):
      %two = arith.addi %one, %one : index
      %b2 = arith.addi %b, %two : index
      scf.yield %b2 : index
    }
  }
  %next = arith.addi %k, %one : index
  %more = arith.cmpi slt, %next, %n : index
  cf.cond_br %more, ^loop(%next, %sum : index, index), ^exit
^exit:
  func.return %sum : index
}"""
ORDER = ["scf.for_1", "scf.for", "affine.for", "scf.while", "loop"]
INPUTS = [(0, 5, 0), (3, 5, 1), (2, -7, 0)]


def run(pipeline, module, *passes):
    looppm.run(pipeline, module, passes=passes, listeners=[Checker(quiet=True)])
    mlir.parse(str(module))


def run_keeping_results(pipeline, *passes):
    module = mlir.parse(NEST)
    expected = [mlir.call(module, *each) for each in INPUTS]
    run(pipeline, module, *passes)
    assert [mlir.call(module, *each) for each in INPUTS] == expected
    return module


def depth_of(module, name):
    """How many operations are around the definition of `name`, within its function."""
    (value,) = (v for each in module.walk() for v in each.results if v.name_hint == name)
    return sum(each.is_ancestor(value.op) for each in module.walk()) - 3


def test_loops_are_visited_inner_to_outer_and_siblings_in_order():
    log = []
    run("loop(log)", mlir.parse(NEST), visits(log))
    assert log == ORDER


def test_the_host_keeps_its_contract_on_regions():
    assert "BlockCopying" in check_host(XdslHost(), mlir.parse(NEST))


def test_print_and_explain_show_structured_loops(capsys):
    run("print<loops>", mlir.parse(NEST))
    printed = "".join(capsys.readouterr())
    story = str(looppm.teach.explain("loop(licm)", mlir.parse(NEST)))
    assert all(name in printed and name in story for name in ORDER)


@pytest.mark.parametrize("pipeline", ["loop(licm)", "default"])
def test_licm_hoists_as_far_as_it_may_and_no_division(pipeline):
    module = run_keeping_results(pipeline)
    assert [depth_of(module, name) for name in ("square", "row", "quotient")] == [0, 1, 2]


def test_dce_works_inside_regions():
    text = str(run_keeping_results("require<loops>,dce,loop(licm)"))
    assert [each in text for each in ("%unused", "%dead", "scf.while")] == [False, False, True]


def test_dce_removes_a_loop_without_effects():
    module = mlir.parse(
        NEST.replace("%next, %sum", "%next, %k").replace("return %sum", "return %k")
    )
    run("require<loops>,dce,loop(licm)", module)
    assert "scf.for" not in str(module)


def erase(loop, standard, updater):
    Rewriter.erase_op(loop.operation)
    updater.sync()


def repeat(loop, standard, updater):
    Rewriter.insert_op(loop.operation.clone(), InsertPoint.after(loop.operation))
    updater.sync()


def nest(loop, standard, updater):
    Rewriter.insert_op(loop.operation.clone(), InsertPoint.at_start(loop.operation.body.block))
    updater.sync()


def replace(loop, standard, updater):
    Rewriter.replace_op(loop.operation, loop.operation.clone())
    updater.sync()


@pytest.mark.parametrize(
    ("edit", "target", "middle"),
    [
        (erase, "affine.for", ["scf.for"]),
        (repeat, "affine.for", ["scf.for", "affine.for", "affine.for_1"]),
        (nest, "affine.for", ["scf.for", "affine.for_1", "affine.for"]),
        (replace, "scf.for", ["scf.for_3", "scf.for_2", "affine.for"]),
        (lambda *given: given[2].revisit_current_loop(), "scf.for", ["scf.for", "affine.for"]),
    ],
)
def test_the_updater_follows_the_rewriter(edit, target, middle):
    log = []
    run_keeping_results("loop(edit,log)", once("edit", target, edit), visits(log))
    assert log == ["scf.for_1", *middle, "scf.while", "loop"]


@pytest.mark.parametrize("tool", [tools.peel_loop, tools.clone_loop, tools.delete_loop])
def test_tools_refuse_a_structured_loop(tool):
    with pytest.raises(looppm.ContractError, match="one structured operation"):
        run("loop(edit)", mlir.parse(NEST), once("edit", "scf.for", tool))


def test_the_body_of_a_structured_loop_is_not_split():
    split = once("edit", "scf.for", lambda loop, *rest: tools.split_block(loop.latch, None, *rest))
    with pytest.raises(looppm.ContractError, match="no room for another block"):
        run("loop(edit)", mlir.parse(NEST), split)


def test_loops_are_found_in_every_kind_of_conditional():
    module = mlir.parse("""func.func @f(%n: index, %c: i1) {
        "affine.if"(%n) <{condition = affine_set<(d0) : (d0 >= 0)>}> ({
          "scf.parallel"(%n, %n, %n) <{operandSegmentSizes = array<i32: 1, 1, 1, 0>}> ({
            ^body(%i: index):
            %x = affine.apply affine_map<(d0) -> (d0 * 2)> (%n)
            scf.reduce
          }) : (index, index, index) -> ()
          "affine.yield"() : () -> ()
        }, {}) : (index) -> ()
        scf.index_switch %n
        case 1 { scf.for %j = %n to %n step %n {} scf.yield }
        default { affine.for %k = 0 to 2 {} scf.yield }
        %r = scf.execute_region -> (index) {
          cf.cond_br %c, ^loop(%n : index), ^exit(%n : index)
          ^loop(%l: index): %m = arith.addi %l, %n : index
          cf.cond_br %c, ^loop(%m : index), ^last
          ^last: cf.br ^exit(%m : index)
          ^exit(%e: index): scf.yield %e : index }
        func.return }""")
    log = []
    run("loop(log,licm,edit)", module, visits(log), once("edit", "loop", tools.peel_loop))
    assert log == ["scf.parallel", "scf.for", "affine.for", "loop"]
    assert depth_of(module, "x") == 1


def test_a_loop_of_branches_is_peeled_with_the_structured_loops_in_it():
    module = run_keeping_results("loop(edit)", once("edit", "loop", tools.peel_loop))
    assert str(module).count("scf.while") == 2


def test_an_llvm_function_in_a_nested_module_keeps_to_its_dialect():
    module = mlir.parse("""builtin.module { builtin.module @m { llvm.func @f(%a: i32, %c: i1) {
        llvm.cond_br %c, ^loop, ^exit
        ^loop: %x = llvm.mul %a, %a : i32
        %y = llvm.sdiv %a, %a : i32
        llvm.cond_br %c, ^loop, ^exit
        ^exit: llvm.return } } }""")
    run("loop(licm)", module)
    text = str(module)
    assert text.index("llvm.mul") < text.index("^loop:") < text.index("llvm.sdiv")
    assert "cf." not in text


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (
            'func.func @f() { "my.repeat"() ({ "my.end"() : () -> () }) : () -> ()\nfunc.return }',
            "my.repeat in f",
        ),
        ("affine.for %i = 0 to 2 {}", "affine.for, which is not in a function"),
    ],
)
def test_regions_that_are_not_understood_are_reported(text, warning):
    with pytest.warns(UserWarning, match=warning):
        run("loop(licm)", mlir.parse(text))
