"""Frequent-path LICM: hoist a load whose memory changes only on the loop's rarer paths.

The value is loaded in the preheader, and again after each block that may write it. Phis bring the
latest one to where the load was. The frequencies decide only whether that pays.
"""

from looppm import (
    AnalysisManager,
    Loop,
    LoopUpdater,
    PreservedAnalyses,
    StandardAnalyses,
    ir,
    loop_pass,
)
from looppm.analyses import MustExecute, frequencies_in, is_dereferenceable
from looppm.analyses.loop_facts import instructions_in, is_invariant
from looppm.loops import SsaUpdater, close_values

MOST_RELOADS = 0.8  # For each run of the old load. Below 1, so its own block never has a writer.


def hoist(load: ir.Instruction, blocks: list[ir.Block], standard: StandardAnalyses) -> None:
    """Load at the end of each of `blocks` instead. The copies lose promises such as `!noundef`."""
    latest = SsaUpdater(load.type, load.name)
    copies = [ir.Builder(block).insert(load.copy()) for block in blocks]
    for copy in copies:
        latest.define(copy.block, copy)
    load.replace_with(latest.values_at_start([load.block])[load.block])
    close_values([*copies, *latest.inserted_phis], standard)  # A writer may be in an inner loop.


@loop_pass("frequent-path-licm")
def frequent_path_licm(
    loop: Loop, analyses: AnalysisManager, standard: StandardAnalyses, updater: LoopUpdater
) -> PreservedAnalyses:
    """Move loads of invariant addresses off the frequent path."""
    preserved, runs = PreservedAnalyses.all(), frequencies_in(loop, standard.domtree)
    for load in [each for block in loop.own_blocks for each in block if each.opcode == "load"]:
        location = standard.aliasing.location_of(load)
        if not location or load.effects.is_ordered or not is_invariant(location.pointer, loop):
            continue
        may_write = standard.aliasing.may_write
        writers = [each for each in instructions_in(loop) if may_write(each, location, across=loop)]
        blocks = list(dict.fromkeys(each.block for each in writers))
        # What the loop is certain to read is there before it, and no store can free it.
        stays_valid = load in MustExecute(loop) and all(each.opcode == "store" for each in writers)
        if not (stays_valid or is_dereferenceable(load)):
            analyses.remarks.declined(load, because="it may trap where the program did not run it")
        elif any(each.is_terminator for each in writers):
            analyses.remarks.declined(load, because="a call that ends its block may write there")
        elif 1 + sum(runs[block] for block in blocks) > MOST_RELOADS * runs[load.block]:
            analyses.remarks.declined(load, because="it would not run much less often")
        else:
            analyses.remarks.applied(load, "hoisted, with reloads" if writers else "hoisted")
            hoist(load, [loop.preheader, *blocks], standard)
            preserved = PreservedAnalyses.loop_standard()
    return preserved
