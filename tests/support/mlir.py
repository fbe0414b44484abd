"""Parsing, verifying and running xDSL modules, and building them from graphs."""

import itertools

import networkx
from xdsl.context import Context
from xdsl.dialects import cf, get_all_dialects
from xdsl.dialects.builtin import IntegerAttr
from xdsl.interpreter import (
    Interpreter,
    InterpreterFunctions,
    Successor,
    impl_terminator,
    register_impls,
)
from xdsl.interpreters.affine import AffineFunctions
from xdsl.interpreters.arith import ArithFunctions
from xdsl.interpreters.cf import CfFunctions
from xdsl.interpreters.func import FuncFunctions
from xdsl.interpreters.memref import MemRefFunctions
from xdsl.interpreters.scf import ScfFunctions
from xdsl.ir import Block
from xdsl.parser import Parser

from looppm.hosts.xdsl import XdslHost


def parse(text):
    context = Context(allow_unregistered=True)
    for name, factory in get_all_dialects().items():
        context.register_dialect(name, factory)
    module = Parser(context, text).parse_module()
    module.verify()
    return module


def function_of(module):
    return XdslHost().functions(module)["f"]


def verify(module):
    """xDSL's verifier, and what it leaves out: dominance, and the values that edges carry."""
    module.verify()
    body = function_of(module).body
    reachable = [body.first_block]
    for block in reachable:
        reachable += [b for b in dict.fromkeys(block.last_op.successors) if b not in reachable]
    for block in body.blocks:
        for target, values in _edges(block.last_op):
            assert target.arg_types == tuple(value.type for value in values)
    dominators = dict.fromkeys(reachable, frozenset(reachable))
    dominators[body.first_block] = frozenset([body.first_block])
    before = None
    while before != dominators:
        before = dict(dominators)
        for block in reachable[1:]:
            sources = [dominators[each] for each in block.predecessors() if each in dominators]
            dominators[block] = frozenset.intersection(*sources) | {block}
    for block in body.blocks:
        _check_uses(block, dominators.get(block, body.blocks))


def _check_uses(block, dominators):
    defined = set(block.args)
    for outer in block.ops:
        defined.update(value for inner in outer.walk_blocks() for value in inner.args)
        for operation in outer.walk(region_first=True):
            for value in set(operation.operands) - defined:
                home = value.owner if isinstance(value.owner, Block) else value.owner.parent
                assert home is not block, f"{operation} comes before {value.owner}"
                assert home in dominators, f"{operation} is not dominated by {value.owner}"
            defined.update(operation.results)


def _edges(branch):
    match branch:
        case cf.BranchOp():
            return [(branch.successor, branch.arguments)]
        case cf.ConditionalBranchOp():
            return [
                (branch.then_block, branch.then_arguments),
                (branch.else_block, branch.else_arguments),
            ]
        case cf.SwitchOp():
            values, counts = iter(branch.case_operands), branch.case_operand_segments.get_values()
            cases = [tuple(itertools.islice(values, count)) for count in counts]
            return list(zip(branch.successors, [branch.default_operands, *cases], strict=True))
    return []


@register_impls
class _SwitchFunctions(InterpreterFunctions):
    """xDSL's interpreter lacks `cf.switch`."""

    @impl_terminator(cf.SwitchOp)
    def run_switch(self, interpreter, branch, arguments):
        default, *cases = _edges(branch)
        by_value = dict(zip(branch.case_values.get_values(), cases, strict=True))
        target, values = by_value.get(arguments[0].value.data, default)
        return Successor(target, interpreter.get_values(values)), ()


def call(module, *arguments):
    """What `@f` returns, according to xDSL's interpreter."""
    interpreter = Interpreter(module)
    dialects = (AffineFunctions, ArithFunctions, CfFunctions, FuncFunctions, MemRefFunctions)
    for functions in (*dialects, ScfFunctions, _SwitchFunctions):
        interpreter.register_implementations(functions())
    values = tuple(map(IntegerAttr, arguments, function_of(module).body.first_block.arg_types))
    return tuple(result.value.data for result in interpreter.call_op("f", values))


def hashing_program(graph):
    """`@f(%c, %seed)` with the CFG of `graph`, in which every block stirs a hash.

    A block's arguments are the hash and the fuel. It also reads the hash that its immediate
    dominator made, so values leave loops without being passed. Branches follow the hash until the
    fuel is gone, and then take the shortest way out.
    """
    (last,) = (block for block in graph if not graph[block])
    distance = networkx.shortest_path_length(graph, target=last)
    dominators = networkx.immediate_dominators(graph, "b0")
    lines = [
        "func.func @f(%c: i1, %seed: i32) -> i32 {",
        *(f"%k{value} = arith.constant {value} : i32" for value in (0, 1, 8, 31, 40)),
        "cf.br ^b0(%seed, %k40 : i32, i32)",
    ]
    for block, successors in graph.adjacency():
        earlier = "%seed" if block == "b0" else f"%hash.{dominators[block]}"
        lines += [
            f"^{block}(%old.{block}: i32, %had.{block}: i32):",
            f"%times.{block} = arith.muli %old.{block}, %k31 : i32",
            f"%salt.{block} = arith.addi {earlier}, %k1 : i32",
            f"%hash.{block} = arith.addi %times.{block}, %salt.{block} : i32",
            f"%fuel.{block} = arith.subi %had.{block}, %k1 : i32",
            *_branch(block, sorted(successors, key=distance.get, reverse=True)),
        ]
    return parse("\n".join([*lines, "}"]))


def _branch(block, successors):
    edges = [f"^{each}(%hash.{block}, %fuel.{block} : i32, i32)" for each in successors]
    if len(edges) < 2:
        return [f"cf.br {edges[0]}" if edges else f"func.return %hash.{block} : i32"]
    return [
        f"%bit.{block} = arith.andi %hash.{block}, %k8 : i32",
        f"%more.{block} = arith.cmpi sgt, %fuel.{block}, %k0 : i32",
        f"%way.{block} = arith.select %more.{block}, %bit.{block}, %k0 : i32",
        f"%far.{block} = arith.cmpi eq, %way.{block}, %k8 : i32",
        f"cf.switch %way.{block} : i32, [default: {edges[1]}, 8: {edges[0]}, 9: {edges[1]}]"
        if int(block[1:]) % 2
        else f"cf.cond_br %far.{block}, {edges[0]}, {edges[1]}",
    ]


class XdslKit:
    """xDSL in which values flow along every edge, and out of every loop."""

    host = property(lambda self: XdslHost())
    can_retarget = False

    def __str__(self):
        return "xdsl"

    def build(self, graph):
        return hashing_program(graph)

    def condition(self, function):
        return function.args[0]

    def verify(self, module):
        verify(module)
