"""Making a module on which a pipeline fails as small as it can be while it still does.

Each kind of edit is tried at each place in turn, on a fresh copy. An edit stays if the result is
well formed and still fails in the same way. It need not keep the meaning: any valid input will do.
Every edit removes something, so the search ends, when no single one is left that stays.
"""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from looppm import ir, llvm
from looppm.analyses import reverse_postorder
from looppm.analyses.verifier import verify_function
from looppm.core.errors import ContractError, VerificationError
from looppm.hosts import SsaHost
from looppm.ir import cleanup
from looppm.transforms.control_flow import merge_into_predecessors, sole_predecessor

Edit = Callable[[], object]
Edits = Callable[[ir.Module], Iterator[Edit]]


def reduce(text: str, still_fails: Callable[[str], bool], seconds: float) -> str:
    """The smallest module that is found in about that many `seconds`."""
    end, tried = time.monotonic() + seconds, {text}
    before = None
    while text != before:
        before = text
        for edits in _KINDS:
            position = 0
            while time.monotonic() < end and (module := _edited(text, edits, position)):
                candidate = str(module) if is_well_formed(module) else text
                if candidate not in tried and still_fails(candidate):
                    text = candidate  # The next place has moved up into this position.
                else:
                    position += 1
                tried.add(candidate)
    return text


def definitions(module: ir.Module) -> list[ir.Function]:
    """The functions that have a body."""
    return [function for function in module.functions.values() if function.entry]


def _edited(text: str, edits: Edits, position: int) -> ir.Module | None:
    """The module after the edit at `position`, or None if there are not that many."""
    module = llvm.parse(text)
    for edit in list(edits(module))[position : position + 1]:
        try:
            edit()
        except ContractError:
            return llvm.parse(text)  # The IR refuses, as for a block whose address is taken.
        return module
    return None


def is_well_formed(module: ir.Module) -> bool:
    """Whether the verifier accepts every function."""
    try:
        for function in definitions(module):
            verify_function(function)
    except VerificationError:
        return False
    return True


def _instructions(module: ir.Module) -> Iterator[ir.Instruction]:
    """Users come first, since what only they used goes with them."""
    for function in definitions(module):
        yield from reversed(list(function.instructions()))


# Functions and globals


def _without_functions(module: ir.Module) -> Iterator[Edit]:
    """Empty half of the functions at once, then a quarter, and so on."""
    functions = definitions(module)
    size = len(functions)
    while size > 1:
        size = (size + 1) // 2
        for start in range(0, len(functions), size):
            yield partial(_empty, module, functions[start : start + size])


def _empty(module: ir.Module, functions: list[ir.Function]) -> None:
    for function in functions:
        function.erase_blocks(function.blocks)
        function.linkage = ir.Linkage.EXTERNAL
    _remove_unused_globals(module)


def _without_globals(module: ir.Module) -> Iterator[Edit]:
    yield partial(_remove_unused_globals, module)


def _remove_unused_globals(module: ir.Module) -> None:
    pending: list[ir.GlobalValue] = [*definitions(module)]
    used = set(pending)
    while pending:
        found = [each for each in pending.pop().references() if each not in used]
        used.update(found)
        pending += found
    everything = (*module.functions.values(), *module.globals.values())
    module.remove_globals(each for each in everything if each not in used)


def _without_arguments(module: ir.Module) -> Iterator[Edit]:
    functions = definitions(module)
    for function in functions:
        if not any(function in each.references() for each in functions):
            unused = [each for each in function.arguments if not each.users]
            yield from (partial(_remove_argument, function, each) for each in unused)


def _remove_argument(function: ir.Function, argument: ir.Argument) -> None:
    function.arguments = tuple(each for each in function.arguments if each is not argument)
    parameters = tuple(each.type for each in function.arguments)
    function.signature = replace(function.signature, parameters=parameters)


# Control flow


def _without_edges(module: ir.Module) -> Iterator[Edit]:
    for branch in _instructions(module):
        if branch.opcode in ("br", "switch") and branch.operands:
            for target in dict.fromkeys(branch.successors):
                yield partial(_always_take, branch.block, target)


def _always_take(block: ir.Block, target: ir.Block) -> None:
    function = block.function
    cleanup.jump_instead(block, target, erases_anywhere=True)
    reached = set(reverse_postorder(SsaHost(), function))
    function.erase_blocks([each for each in function.blocks if each not in reached])
    for each in function.blocks:
        cleanup.fold_trivial_phis(each)
    _erase_dead(function)
    merge_into_predecessors(function.blocks)


def _erase_dead(function: ir.Function) -> None:
    """Unlike `erase_dead`, this takes cycles too, such as a sum that nothing reads."""
    pending = [each for each in function.instructions() if not cleanup.is_removable(each)]
    live = set(pending)
    while pending:
        operands = (each for each in pending.pop().operands if isinstance(each, ir.Instruction))
        found = [each for each in operands if each not in live]
        live.update(found)
        pending += found
    dead = [each for each in function.instructions() if each not in live]
    for each in dead:
        each.set_operands(())
    for each in dead:
        each.erase()


def _without_blocks(module: ir.Module) -> Iterator[Edit]:
    for function in definitions(module):
        yield partial(_erase_dead, function)
        for block in filter(sole_predecessor, function.blocks):
            yield partial(merge_into_predecessors, [block])


# Instructions


def _without_effects(module: ir.Module) -> Iterator[Edit]:
    for each in _instructions(module):
        if not each.users and not each.is_terminator:
            yield partial(_erase, each)


def _erase(instruction: ir.Instruction) -> None:
    operands = instruction.operands
    instruction.erase()
    cleanup.erase_dead(operands)


def _without_values(module: ir.Module) -> Iterator[Edit]:
    for each in _instructions(module):
        if each.users:
            yield from (partial(_replace, each, other) for other in _stand_ins(each))


def _stand_ins(instruction: ir.Instruction) -> list[ir.Value]:
    """Simpler values of the same type: its operands, an argument, and a constant."""
    type = instruction.type
    values = [each for each in instruction.operands if each.type == type and each != instruction]
    values += [each for each in instruction.block.function.arguments if each.type == type][:1]
    if isinstance(type, ir.IntegerType):
        values.append(ir.IntegerConstant(type, 1))
    return list(dict.fromkeys(values))


def _replace(instruction: ir.Instruction, value: ir.Value) -> None:
    instruction.replace_all_uses_with(value)
    _erase(instruction)


def _without_promises(module: ir.Module) -> Iterator[Edit]:
    for each in _instructions(module):
        if each.flags:
            yield partial(setattr, each, "flags", ())
    for function in definitions(module):
        owners: list[ir.Function | ir.Argument] = [function, *function.arguments]
        for owner in owners:
            # Without noundef, the counterexample might turn into one about poison.
            kept = owner.attributes.without(
                *(name for name in owner.attributes if name != "noundef")
            )
            if kept != owner.attributes:
                yield partial(setattr, owner, "attributes", kept)


_KINDS: tuple[Edits, ...] = (
    _without_functions,
    _without_edges,
    _without_effects,
    _without_values,
    _without_blocks,
    _without_promises,
    _without_globals,
    _without_arguments,
)
