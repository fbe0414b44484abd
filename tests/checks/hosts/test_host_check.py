"""Each wrong host here differs from a right one in one way, and must be blamed for that alone."""

import copy
import itertools
import threading
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

import looppm
from examples.tiny.ir import Function, branch, jump
from examples.tiny.parser import parse
from looppm import HostError
from looppm.hosts import GraphHost, SsaHost
from looppm.testing import cfg, check_host
from support.tiny_editing import TinyHost

SOURCE = """
function f(n) {
  i = 0
  step = n + 1
  while i < n {
    if i > 3 { print i }
    i = i + step
  }
  return i
}"""
RIGHT = TinyHost()
METHODS = {name: getattr(RIGHT, name) for name in dir(RIGHT) if not name.startswith("_")}


def tiny_host(without=(), **changes):
    methods = METHODS | changes
    return SimpleNamespace(**{name: methods[name] for name in methods if name not in without})


def faults_of(host, module=None):
    with pytest.raises(HostError) as raised:
        check_host(host, parse(SOURCE) if module is None else module)
    return str(raised.value).split("\n- ")[1:]


def assert_blamed(faults, method, phrase):
    assert {fault.split(":")[0].split(",")[0] for fault in faults} == {method}, faults
    assert any(phrase in fault for fault in faults), faults


def test_the_example_passes_and_its_program_is_untouched():
    program = parse(SOURCE)
    unlocked = check_host(RIGHT, program)
    assert len(unlocked) == 7
    assert unlocked["EdgeSplitting"] == "loop-simplify and split_edge"
    assert "no chance" not in str(unlocked)
    assert program == parse(SOURCE)


def test_the_graph_host_passes():
    unlocked = check_host(GraphHost(), cfg("a -> a, b; b -> c, d; c -> c, b; d -> b, e; dead -> b"))
    assert "BlockCopying" in unlocked
    assert "InstructionAccess" not in unlocked
    assert "no chance" not in str(unlocked)


@pytest.mark.parametrize("pipeline", ["no-op-module", "mem2reg,lcssa"])
def test_the_ssa_host_passes(pipeline):
    blur = (Path(__file__).parents[3] / "examples/blur.ll").read_text()
    module = looppm.llvm.parse(blur + "define void @dead() { %unused = add i32 1, 2 ret void }")
    looppm.run(pipeline, module)
    text = str(module)
    unlocked = check_host(SsaHost(), module)
    assert len(unlocked) == 9
    assert "no chance" not in str(unlocked)
    assert str(module) == text


def test_three_methods_are_enough():
    host = tiny_host(without=METHODS.keys() - {"functions", "entry", "successors"})
    assert list(check_host(host, parse(SOURCE))) == ["Host"]


def test_what_could_not_be_tried_is_said():
    unlocked = check_host(RIGHT, parse("function f() { }"))
    assert unlocked["EdgeSplitting"].endswith("no chance to try insert_block)")
    assert_blamed(faults_of(RIGHT, {}), "entry", "nothing was checked")


def test_a_class_is_refused():
    with pytest.raises(HostError, match=r"write TinyHost\(\)"):
        check_host(TinyHost, parse(SOURCE))


@pytest.mark.parametrize(
    ("absent", "protocol"),
    [("entry", "Host"), ("results", "InstructionAccess"), ("add_edge", "EdgeEditing")],
)
def test_half_a_protocol(absent, protocol):
    host = tiny_host(without=[absent, "copy_blocks"])
    assert_blamed(faults_of(host), protocol, f"expected {absent} too")


@pytest.mark.parametrize(
    ("written", "meant"), [("splitBlock", "split_block"), ("predecesors", "predecessors")]
)
def test_a_near_miss(written, meant):
    host = tiny_host(without=[meant], **{written: print})
    assert_blamed(faults_of(host), written, f"Rename it {meant}")


# Wrong answers


def varying(*answers):
    """A method that gives each answer in turn."""
    turns = itertools.cycle(answers)
    return lambda *arguments: next(turns)(*arguments)


def targets(function, label):
    return list(RIGHT.successors(function, label))


def sources(function, label):
    return [each for each in function.blocks if label in targets(function, each)]


def lone_string(function, label):
    found = targets(function, label)
    return found[0] if len(found) == 1 else found


def sources_at_the_start(function, label):
    original = parse(SOURCE)["f"]
    return sources(original if label in original.blocks else function, label)


WRONG_ANSWERS = [
    ("functions", lambda program: list(program.values()), "expected a mapping, got a list"),
    ("functions", copy.deepcopy, "a second call gave other functions"),
    ("entry", lambda f: f.blocks["entry"], "expected something hashable"),
    ("entry", lambda f: object(), "an equal handle"),
    ("successors", lambda f, b: targets(f, b) or None, "block 'done': expected a list"),
    ("successors", lone_string, "block 'entry': expected a list or the like, got 'while'"),
    ("successors", lambda f, b: targets(f, b) or [None], "other than None"),
    ("successors", lambda f, b: targets(f, b) or ["exit"], "block 'done': it lists 'exit'"),
    ("successors", lambda f, b: set(targets(f, b)), "got a set"),
    ("successors", varying(targets, lambda f, b: targets(f, b)[::-1]), "a second answer"),
    ("predecessors", lambda f, b: sources(f, b)[:1], "expected ['entry', 'join'], got ['entry']"),
    ("predecessors", lambda f, b: [*sources(f, b), "done"], "expected [], got ['done']"),
    ("blocks", lambda f: list(f.blocks)[1:], "block 'entry': expected it to be listed"),
    ("blocks", lambda f: [*f.blocks, "entry"], "repeats"),
    ("block_name", lambda f, b: None, "Return a string"),
    ("instructions", varying(RIGHT.instructions, lambda f, b: []), "a second answer"),
    ("operands", lambda i: [[each] for each in i.operands], "expected something hashable"),
    ("results", lambda i: i.result, "expected a list or the like, got 'i'"),
    ("inputs", lambda f: "n", "expected a list"),
    ("is_pure", lambda i: i.opcode != "print", "or dce will remove it"),
    ("is_removable", lambda i: True, "or dce will remove it"),
    ("is_ssa", True, "'i' is assigned again"),
    ("is_ssa", lambda: False, "got a method"),
    ("print_function", lambda f: None, "Return the text"),
    ("print_function", varying(lambda f: "a", lambda f: "b"), "other text"),
    ("copy", lambda program: dict(program), "expected a new function"),
    ("copy", lambda program: {"f": replace(program["f"])}, "changed the original"),
]


@pytest.mark.parametrize(("method", "wrong", "phrase"), WRONG_ANSWERS)
def test_a_wrong_answer(method, wrong, phrase):
    host = tiny_host(without=["copy_blocks"], **{method: wrong})
    assert_blamed(faults_of(host), method, phrase)


def test_a_value_assigned_on_one_path_is_not_ssa():
    program = parse("function f(n) { if n { x = 1 } print x }")
    faults = faults_of(tiny_host(without=["copy_blocks"], is_ssa=True), program)
    assert_blamed(faults, "is_ssa", "'x' may be read before it is assigned")


# Wrong edits


def set_targets(function, label, new):
    function.blocks[label][-1] = replace(function.blocks[label][-1], targets=tuple(new))


def redirect_one(function, source, old, new):
    found = targets(function, source)
    found[found.index(old)] = new
    set_targets(function, source, found)


def redirect_to_the_end(function, source, old, new):
    found = targets(function, source)
    set_targets(function, source, [b for b in found if b != old] + [new] * found.count(old))


def inserting(redirect=RIGHT.redirect_edge, add=Function.add_block, most=None):
    def insert_block(function, name, sources, target):
        label = add(function, name, jump(target))
        for source in sources[:most]:
            redirect(function, source, target, label)
        return label

    return insert_block


def overwrite(function, name, *code):
    function.blocks[name] = list(code)
    return name


def add_edge_last(function, source, target, condition):
    function.blocks[source][-1] = branch(0, *targets(function, source), target)


def copy_without_retargeting(function, labels, suffix):
    return {label: function.add_block(label + suffix, *function.blocks[label]) for label in labels}


def copy_to_fixed_names(function, labels, suffix):
    for label in labels:
        function.blocks.pop(label + suffix, None)
    return RIGHT.copy_blocks(function, labels, suffix)


def split_and_keep(function, label, before, name):
    code = function.blocks[label][:-1]
    rest = RIGHT.split_block(function, label, before, name)
    function.blocks[label][:-1] = code
    return rest


def move_to(position):
    def move_instruction(function, instruction, source, target):
        function.blocks[source].remove(instruction)
        function.blocks[target].insert(position, instruction)

    return move_instruction


def nothing(*arguments):
    return None


WRONG_EDITS = [
    ("insert_block", lambda *given: RIGHT.insert_block(*given) and None, "got None"),
    ("insert_block", inserting(add=overwrite), "if it is in use, pick another"),
    ("insert_block", inserting(redirect=nothing), "expected the successors of 'entry'"),
    ("insert_block", inserting(redirect=redirect_to_the_end), "keeping its place"),
    ("insert_block", inserting(redirect=redirect_one), "every edge"),
    ("insert_block", inserting(most=1), "expected the successors of 'join'"),
    ("redirect_edge", nothing, "expected the successors"),
    ("redirect_edge", redirect_one, "every edge"),
    ("redirect_edge", redirect_to_the_end, "keeping its place"),
    ("redirect_edge_like", nothing, "expected the successors"),
    ("add_edge", add_edge_last, "Make the target the first successor"),
    ("remove_blocks", lambda f, labels: f.blocks.popitem(), "handles of all others"),
    ("copy_blocks", lambda *given: list(RIGHT.copy_blocks(*given)), "expected a mapping"),
    ("copy_blocks", copy_without_retargeting, "Lead edges between the blocks to copies"),
    ("copy_blocks", copy_to_fixed_names, "if it is in use, pick another"),
    ("split_block", lambda f, b, before, name: RIGHT.split_block(f, b, None, name), "Move the"),
    ("split_block", split_and_keep, "operands and results"),
    ("split_block", lambda f, b, before, name: f.add_block(name, jump(b)), "the successors"),
    ("set_entry", nothing, "expected the entry"),
    ("move_instruction", nothing, "Take it out of the source"),
    ("move_instruction", move_to(0), "put it last"),
    ("move_instruction", move_to(100), "before the jump"),
    ("remove_instruction", nothing, "Take that instruction out"),
]


@pytest.mark.parametrize(("method", "wrong", "phrase"), WRONG_EDITS)
def test_a_wrong_edit(method, wrong, phrase):
    assert_blamed(faults_of(tiny_host(**{method: wrong})), method, phrase)


def test_blocks_that_are_not_removed():
    host = tiny_host(blocks=lambda function: function.blocks, remove_blocks=nothing)
    assert_blamed(faults_of(host), "remove_blocks", "expected it to be gone")


def test_predecessors_that_an_edit_leaves_stale():
    faults = faults_of(tiny_host(predecessors=sources_at_the_start))
    assert faults[0].startswith("insert_block")
    assert "Keep predecessors up to date" in faults[0]


def test_a_copy_that_shares_mutable_instructions():
    program = parse(SOURCE)
    for code in program["f"].blocks.values():
        code[:-1] = [SimpleNamespace(**vars(instruction)) for instruction in code[:-1]]
    assert_blamed(faults_of(RIGHT, program), "copy_blocks", "both hold the same namespace(")


def test_a_copy_that_shares_a_list_of_code():
    class Sharing(GraphHost):
        def instructions(self, graph, block):
            return graph.nodes[block].setdefault("code", [])

        operands = results = staticmethod(lambda instruction: [])
        is_pure = move_instruction = remove_instruction = nothing

    graph = cfg("a -> b -> b, c")
    graph.nodes["b"]["code"] = ["print"]
    assert_blamed(faults_of(Sharing(), graph), "copy_blocks", "both hold the same ['print']")


def test_a_copy_that_breaks_ssa_form():
    program = parse("function f(n) { while n { x = n + 1 print x } }")
    assert_blamed(faults_of(tiny_host(is_ssa=True), program), "copy_blocks", "new values")


# Exceptions, and several faults at once


def fail(*arguments):
    raise RuntimeError("oops")


@pytest.mark.parametrize("method", METHODS)
def test_an_exception_is_reported_and_chained(method):
    with pytest.raises(HostError, match=rf"1 fault:\n- {method}\b.*raised RuntimeError") as raised:
        check_host(tiny_host(**{method: fail}), parse(SOURCE))
    assert isinstance(raised.value.__cause__, RuntimeError)


def test_every_fault_is_listed():
    host = tiny_host(print_function=fail, split_block=fail, add_edge=add_edge_last, is_ssa=True)
    with pytest.raises(HostError, match="has 5 faults") as raised:
        check_host(host, parse(SOURCE))
    assert len(raised.value.__cause__.exceptions) == 2


def test_a_module_that_deepcopy_refuses_needs_a_copy_method():
    module = SimpleNamespace(program=parse(SOURCE), lock=threading.Lock())
    host = tiny_host(functions=lambda module: module.program)
    assert_blamed(faults_of(host, module), "copy", "Define copy(module)")
    host.copy = lambda module: SimpleNamespace(program=copy.deepcopy(module.program))
    assert "BlockCopying" in check_host(host, module)
