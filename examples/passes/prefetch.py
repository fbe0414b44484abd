"""Prefetch insertion: before `a[i]` is loaded, ask the cache for `a[i + distance]`.

That is always legal, since a prefetch never traps. The address may lie past the end of the array,
so it must not be computed `inbounds`, and `advance` does not do that.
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
from looppm.loops import advance

I32 = ir.IntegerType(32)
FOR_READING, KEEP_CLOSE, DATA_CACHE = 0, 3, 1
RETURNS = ir.Attributes(nounwind=True, willreturn=True)


@loop_pass("prefetch")
def prefetch(
    loop: Loop,
    analyses: AnalysisManager,
    standard: StandardAnalyses,
    updater: LoopUpdater,
    *,
    distance: int = 16,
) -> PreservedAnalyses:
    """Prefetch what each load with a constant stride will read `distance` iterations later."""
    preserved = PreservedAnalyses.all()
    for load in [each for block in loop.own_blocks for each in block if each.opcode == "load"]:
        address = standard.induction.variable(load.operands[0], loop)
        if load.effects.is_ordered:
            analyses.remarks.declined(load, because="it is volatile or atomic")
        elif address is None or not address.step.constant:
            analyses.remarks.declined(load, because="its address has no constant stride")
        else:
            builder, pointer = ir.Builder(load), address.value
            offset = ir.IntegerConstant(address.step_type, address.step.constant * distance)
            signature = ir.FunctionType(ir.VOID, (pointer.type, I32, I32, I32))
            hint = loop.function.module.declare_intrinsic(
                "llvm.prefetch", signature, [pointer.type], RETURNS
            )
            ahead = advance(builder, pointer, offset, "ahead")
            builder.call(hint, [ahead, FOR_READING, KEEP_CLOSE, DATA_CACHE])
            analyses.remarks.applied(
                load, f"prefetched {offset.signed} bytes on", kind="prefetched"
            )
            preserved = PreservedAnalyses.loop_standard()
    return preserved
