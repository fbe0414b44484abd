"""The rewrite of simplifycfg that sends edges past blocks which only jump on.

    source:                                 source:
      br %c, %empty, %other                   br %c, %target, %other
    empty:                            ->    target:
      br %target                              %x = phi [1, %source], ...
    target:
      %x = phi [1, %empty], ...

A switch may have thousands of empty cases that all lead to one phi. Editing the switch and the phi
for each of them would take quadratic time, so a round plans its detours first, in dictionaries,
and then writes each terminator and each phi once.
"""

from collections import defaultdict

from looppm.ir import Block, Value
from looppm.ir.cloning import drop_stale_entries
from looppm.passes.scalar.simplifycfg.worklist import BlockWorklist, is_narrow

_PhiInputs = dict[Block, list[Value]]
"""For each predecessor of a block, the values that its edge carries to that block's phis."""

_Detours = dict[Block, dict[Block, Block]]
"""For each source, the empty blocks that it is to skip, and where it goes instead."""


def bypass_empty_blocks(work: BlockWorklist) -> None:
    """Edges to a block that has only phis and a jump go straight to its target."""
    targets = dict.fromkeys(block.successors[0] for block in work if _is_empty(block))
    # Next to a fresh edit, a select may be about to replace both the block and the branch to it.
    unsettled = set(work.near_edits())
    detours: _Detours = defaultdict(dict)
    for target in reversed(targets):
        if target not in unsettled:
            unsettled.add(target)
            _plan_detours(target, detours, unsettled, work)
    for source, targets_instead in detours.items():
        source.terminator.set_blocks(targets_instead.get(each, each) for each in source.successors)
    skipped = dict.fromkeys(block for each in detours.values() for block in each)
    drop_stale_entries(skipped)
    work.function.erase_blocks([block for block in skipped if not block.predecessors])


def _is_empty(block: Block) -> bool:
    last = block.terminator.previous
    return (last is None or last.is_phi) and block.terminator.is_jump


def _plan_detours(
    target: Block, detours: _Detours, unsettled: set[Block], work: BlockWorklist
) -> None:
    """Skip the empty blocks before `target`, and those before them. Its phis get the entries."""
    inputs = _phi_inputs_of(target)
    pending, known = list(inputs), len(inputs)
    for block in pending:
        if block in unsettled or not _is_empty(block):
            continue
        if reason := _obstacle_to_bypassing(block, target, inputs[block], work):
            work.declining(block, because=reason)
            continue
        newcomers = _sources_that_may_skip(block, target, inputs, work)
        if newcomers:
            work.applying(block, f"skipped on the way to {target!r}", "empty block skipped")
            unsettled.add(block)
        for source, values in newcomers.items():
            pending += [] if source in inputs else [source]
            inputs[source], detours[source][block] = values, target
    for index, phi in enumerate(target.phis if len(inputs) > known else ()):
        phi.set_incoming((values[index], source) for source, values in inputs.items())


def _phi_inputs_of(block: Block) -> _PhiInputs:
    inputs: _PhiInputs = {source: [] for source in block.predecessors}
    for phi in block.phis:
        for value, source in phi.incoming:
            inputs[source].append(value)
    return inputs


def _obstacle_to_bypassing(
    block: Block, target: Block, carried: list[Value], work: BlockWorklist
) -> str | None:
    """Say why no edge may skip the empty `block`, or return None."""
    is_beside_loop = block in work.headers or target in work.headers
    if work.options.keep_loops and is_beside_loop and len(block.predecessors) > 1:
        return "it keeps a loop in canonical form"
    for phi in block.phis:
        is_passed_on = phi.has_one_use and next(iter(phi.users)).block is block.successors[0]
        if phi.users and not (is_passed_on and phi in carried):
            return f"later code needs its phi {phi!r}"
    return None


def _sources_that_may_skip(
    block: Block, target: Block, inputs: _PhiInputs, work: BlockWorklist
) -> _PhiInputs:
    """The predecessors of `block` that may go to `target` instead, and what they would carry."""
    phis, sources = block.phis, {}
    for source, arriving in _phi_inputs_of(block).items():
        choices: dict[Value, Value] = dict(zip(phis, arriving, strict=True))
        values = [choices.get(value, value) for value in inputs[block]]
        if inputs.get(source, values) != values:
            work.declining(block, because=f"a phi in {target!r} must tell it from {source!r}")
        elif not block.function.dialect.structure.can_bypass(source, block):
            work.declining(block, because=f"the edge from {source!r} cannot be redirected")
        elif work.is_back_edge(block, target) and _would_mix_hints(source, block, work):
            work.declining(block, because=f"{source!r} could not hold the hints of two loops")
        else:
            sources[source] = values
    return sources


def _would_mix_hints(source: Block, latch: Block, work: BlockWorklist) -> bool:
    """Whether hints might reach the wrong loop if `source` took the place of `latch`."""
    hints_at = latch.function.dialect.loop_hints
    if not hints_at(source) and not hints_at(latch):
        return False
    others = (each for each in source.successors if each not in latch.successors)
    return not is_narrow(source) or any(work.is_back_edge(source, each) for each in others)
