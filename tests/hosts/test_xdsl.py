import subprocess
import sys
from random import Random

import pytest

import looppm
from looppm import loops as tools
from looppm.checks.claims.listener import Checker
from looppm.hosts.xdsl import XdslHost
from support import mlir
from support.editing import random_nests
from support.small import keeping_all, once, visits

COUNTING = """
func.func private @external(i32) -> i32
func.func @f(%n: i32, %d: i32, %c: i1) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %minus = arith.constant -1 : i32
  cf.br ^loop(%zero : i32)
^loop(%i: i32):
  BODY
  %next = arith.addi %i, %one : i32
  %more = arith.cmpi slt, %next, %n : i32
  cf.cond_br %more, ^loop(%next : i32), ^exit {kept}
^exit:
  RETURN
}
"""


def counting(body="", result="%next", after=""):
    text = COUNTING.replace("BODY", body)
    return mlir.parse(text.replace("RETURN", f"{after}\nfunc.return {result} : i32"))


def choice(then, otherwise="%one", inner=""):
    return (
        f"%x = scf.if %c -> (i32) {{ {inner}\n scf.yield {then} : i32 }} "
        f"else {{ scf.yield {otherwise} : i32 }}"
    )


def run(pipeline, module, *passes):
    """Run under the checker, and verify the result both as it is and read back from text."""
    looppm.run(pipeline, module, passes=passes, listeners=[Checker(quiet=True)])
    mlir.verify(module)
    mlir.verify(mlir.parse(str(module)))


def block_of(module, name):
    """The name of the block that defines the value `name`; None for the entry."""
    results = (result for each in module.walk() for result in each.results)
    return next(each.op.parent.name_hint for each in results if each.name_hint == name)


def without_constants(text):
    return [line for line in text.splitlines() if "arith.constant" not in line]


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


def test_choosing_a_host_does_not_import_xdsl():
    code = "import sys, looppm, networkx; looppm.run('no-op-loop', networkx.DiGraph())"
    assert python(f"{code}; print('xdsl' in sys.modules)").stdout == "False\n"


def test_a_missing_extra_names_its_install_command():
    process = python("import sys; sys.modules['xdsl'] = None; import looppm.hosts.xdsl")
    assert "pip install '.[xdsl]'" in process.stderr


def test_declarations_are_listed_and_nested_modules_are_searched():
    declaration = "func.func private @f()"
    module = mlir.parse(
        f"{declaration} builtin.module @m {{ {declaration} }} builtin.module {{ {declaration} }}"
    )
    assert list(XdslHost().functions(module)) == ["f", "m::f", "2::f"]
    assert XdslHost().entry(mlir.function_of(module)) is None


def test_an_unnamed_loop_keeps_the_name_it_had_in_the_input():
    module = mlir.parse("""func.func @f(%c: i1) {
        cf.cond_br %c, ^bb1, ^bb2
        ^bb1: cf.cond_br %c, ^bb1, ^bb2
        ^bb2: func.return }""")
    log = []
    run("loop(log)", module, visits(log))
    assert log == ["bb1"]
    assert "^bb1.preheader:" in str(module)


def test_loop_simplify_keeps_apart_two_edges_to_one_block():
    module = mlir.parse("""func.func @f(%c: i1, %a: i32, %b: i32) -> i32 {
        cf.cond_br %c, ^loop(%a : i32), ^loop(%b : i32)
      ^loop(%i: i32):
        %twice = arith.addi %i, %i : i32
        cf.switch %i : i32, [default: ^exit(%i : i32), 1: ^loop(%twice : i32), 2: ^loop(%b : i32)]
      ^exit(%result: i32): func.return %result : i32 }""")
    inputs = [(c, a, 7) for c in (0, 1) for a in (1, 2, 3)]
    expected, forms = [mlir.call(module, *each) for each in inputs], []
    note = keeping_all(looppm.loop_pass, "note", lambda loop, *_: forms.append(loop.is_simplified))
    run("loop(note)", module, note)
    assert forms == [True]
    assert [mlir.call(module, *each) for each in inputs] == expected


def test_a_loop_at_the_entry_gets_a_new_entry():
    module = mlir.parse(""""func.func"() <{sym_name = "f", function_type = (i1) -> ()}> ({
        ^top(%c: i1): cf.cond_br %c, ^top(%c : i1), ^exit
        ^exit: func.return }) : () -> ()""")
    run("loop-simplify", module)
    assert mlir.function_of(module).body.first_block.predecessors() == ()


@pytest.mark.parametrize(
    "body",
    [
        "%x = arith.muli %n, %d : i32",
        "%y = arith.muli %n, %d : i32\n%x = arith.addi %y, %y : i32",
        "%x = arith.remsi %n, %one : i32",
        "%x = arith.divui %n, %minus : i32",
        choice("%y", inner="%y = arith.addi %n, %d : i32"),
    ],
)
def test_licm_hoists_what_is_invariant_and_safe(body):
    module = counting(body, "%x")
    run("loop(licm)", module)
    assert block_of(module, "x") is None


@pytest.mark.parametrize(
    "body",
    [
        "%x = arith.muli %n, %i : i32",
        *(
            f"%x = arith.{division} %n, {divisor} : i32"
            for division in ("divsi", "remsi", "floordivsi", "ceildivsi")
            for divisor in ("%d", "%zero", "%minus")
        ),
        *(f"%x = arith.{division} %n, %d : i32" for division in ("divui", "remui", "ceildivui")),
        "%x = func.call @external(%n) : (i32) -> i32",
        '%x = "unknown.operation"(%n) : (i32) -> i32',
        "%m = memref.alloca() : memref<i32>\n%x = memref.load %m[] : memref<i32>",
        "%t = tensor.from_elements %n : tensor<1xi32>\n%j = arith.index_cast %d : i32 to index\n"
        "%x = tensor.extract %t[%j] : tensor<1xi32>",
        choice("%i"),
        choice("%y", inner="%y = arith.remsi %n, %d : i32"),
    ],
)
def test_licm_leaves_what_varies_or_may_trap(body):
    module = counting(body, "%x")
    run("loop(licm)", module)
    assert block_of(module, "x") == "loop"


SPINNING = """%x = scf.while (%a = %n) : (i32) -> i32 { scf.condition(%c) %a : i32 }
    do { ^body(%b: i32): scf.yield %b : i32 }"""


@pytest.mark.parametrize(
    ("body", "result", "is_removed"),
    [
        ("%y = arith.divsi %n, %d : i32\n%x = arith.addi %y, %y : i32", "%n", True),
        (f"%y = arith.addi %n, %d : i32\n{choice('%y')}", "%n", True),
        (f"%y = arith.addi %n, %d : i32\n{choice('%y')}", "%x", False),
        (choice("%y", inner="%y = func.call @external(%n) : (i32) -> i32"), "%n", False),
        ('%x = "unknown.operation"() : () -> i32', "%n", False),
        (SPINNING, "%n", False),
    ],
)
def test_dce_looks_into_regions(body, result, is_removed):
    module = counting(body, result)
    expected = str(counting(result=result) if is_removed else module)
    run("dce", module)
    assert without_constants(str(module)) == without_constants(expected)


def test_dce_keeps_a_store():
    module = counting("%m = memref.alloca() : memref<i32>\nmemref.store %n, %m[] : memref<i32>")
    run("dce", module)
    assert "memref.store" in str(module)


@pytest.mark.parametrize("count", [1, 2, 5])
def test_a_region_after_a_peeled_loop_reads_the_last_value(count):
    module = counting(choice("%i").replace("%x", "%y"), "%x", after=choice("%next", "%y"))
    run("loop(edit)", module, once("edit", "loop", tools.peel_loop))
    assert [mlir.call(module, count, 0, c) for c in (1, 0)] == [(count,), (1,)]
    assert str(module).count("{kept}") == 2


def test_a_clone_runs_first_and_the_original_starts_afresh():
    module = counting()
    run("loop(edit)", module, once("edit", "loop", tools.clone_loop))
    assert str(module).count("arith.cmpi") == 2
    assert mlir.call(module, 3, 0, 0) == (3,)


def test_a_block_is_split_before_an_operation_under_any_name():
    def split(loop, *rest):
        tools.split_block(loop.header, loop.header.first_op.next_op, *rest, name="2 nd")

    module = counting()
    run("loop(edit)", module, once("edit", "loop", split))
    assert (block_of(module, "next"), block_of(module, "more")) == ("loop", "__nd")
    assert mlir.call(module, 3, 0, 0) == (3,)


def test_a_loop_whose_result_is_used_cannot_be_deleted():
    with pytest.raises(looppm.ContractError, match="%next is computed in it and used after it"):
        run("loop(edit)", counting(), once("edit", "loop", tools.delete_loop))


def test_a_deleted_loop_may_have_had_a_user_that_never_runs():
    module = counting(
        result="%d", after="func.return %n : i32\n^dead:\n%y = arith.addi %i, %i : i32"
    )
    run("loop(edit)", module, once("edit", "loop", tools.delete_loop))
    assert "^loop" not in str(module)
    assert mlir.call(module, 3, 0, 0) == (3,)


def test_a_loop_pass_may_replace_an_argument_of_its_exit_everywhere():
    def replace(loop, standard, updater):
        (exit,) = loop.exit_blocks
        exit.args[0].replace_all_uses_with(standard.function.args[0])

    module = counting(after="cf.br ^later\n^later:")
    run("loop(edit)", module, once("edit", "loop", replace))
    assert "func.return %n" in str(module)


def test_a_loop_with_another_dialects_branch_is_visited_but_not_copied():
    module = mlir.parse("""func.func @f(%n: i32) -> i32 {
        cf.br ^loop
        ^loop: %x = arith.addi %n, %n : i32
        "unknown.branch"()[^loop, ^exit] : () -> ()
        ^exit: func.return %x : i32 }""")
    reasons = []
    ask = once("ask", "loop", lambda loop, *_: reasons.append(tools.obstacle_to_copying(loop)))
    run("loop(ask,licm)", module, ask)
    assert reasons == ["one of its back edges cannot be moved"]
    assert block_of(module, "x") is None


def test_an_open_loop_is_not_copied():
    def peel(function, analyses):
        standard = looppm.StandardAnalyses.fetch(function, analyses)
        tools.peel_loop(standard.loops.top_level[0], standard)

    with pytest.raises(looppm.ContractError, match="%next is used after it, but not as an arg"):
        run("peel", counting(), keeping_all(looppm.function_pass, "peel", peel))


def edit_keeping_the_meaning(random, loop, standard, updater):
    block = random.choice(list(loop.blocks))
    edge = block, random.choice(standard.loops.successors(block))
    edits = [
        lambda: tools.split_edge(*edge, standard, updater),
        lambda: tools.split_block(block, random.choice(list(block.ops)), standard, updater),
        lambda: tools.insert_loop(*edge, standard, updater),
        lambda: tools.peel_loop(loop, standard, updater),
        lambda: tools.version_loop(loop, standard.function.args[0], standard, updater),
    ]
    random.choice(edits if len(loop.blocks) < 30 else edits[:3])()


@pytest.mark.parametrize("seed", range(12))
def test_random_edits_keep_what_a_program_computes(seed):
    random, allowance = Random(seed), [None] * 6
    module = mlir.hashing_program(random_nests(random))
    inputs = [(c, random.randrange(1000)) for c in (0, 1) for _ in range(4)]
    expected = [mlir.call(module, *each) for each in inputs]

    @looppm.loop_pass("edit")
    def edit(loop, analyses, standard, updater):
        if not allowance:
            return looppm.PreservedAnalyses.all()
        allowance.pop()
        edit_keeping_the_meaning(random, random.choice(loop.preorder()), standard, updater)
        return looppm.PreservedAnalyses.loop_standard()

    run("function(loop(edit,licm),dce,loop(edit))", module, edit)
    assert [mlir.call(module, *each) for each in inputs] == expected


def test_the_checker_names_the_pass_that_leaves_a_use_before_its_definition():
    @looppm.function_pass("careless")
    def careless(function, analyses):
        loop = next(block for block in function.body.blocks if block.name_hint == "loop")
        first = loop.first_op
        loop.insert_op_before(loop.detach_op(first), loop.last_op)
        return looppm.PreservedAnalyses.none()

    with pytest.raises(looppm.VerificationError, match=r"careless.*does not dominate"):
        looppm.run(careless, counting(), listeners=[looppm.observe.Checker()])
