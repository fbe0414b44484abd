"""Trip-count instrumentation: at exit, tell on stderr how often each loop started and repeated.

It is a module pass, because it defines the function that reports. The counts are not atomic.
"""

from looppm import AnalysisManager, Loop, PreservedAnalyses, ir, module_pass
from looppm.analyses import DominatorTree, LoopForest

I32, I64 = ir.IntegerType(32), ir.IntegerType(64)
STDERR = 2
PROMISES = ("memory", "speculatable")


def instrument(loop: Loop, top: ir.Builder, report: ir.Builder) -> None:
    """Count in the header, which needs no canonical form and misses no way out of the loop."""
    module = loop.function.module
    edges = [(0 if source in loop.blocks else 1, source) for source in loop.header.predecessors]
    entries, trips = module.add_variable("entries", I64), module.add_variable("trips", I64)
    top.store(top.binary("add", top.load(I64, entries), top.phi(I64, edges, "is.first")), entries)
    top.store(top.binary("add", top.load(I64, trips), 1), trips)
    text = module.add_string("%s: %llu entries, %llu trips\n")
    name = module.add_string(f"{loop.function.name}, loop {loop.name}")
    dprintf = module.declare("dprintf", ir.FunctionType(I32, (I32, text.type), is_variadic=True))
    report.call(dprintf, [STDERR, text, name, report.load(I64, entries), report.load(I64, trips)])


@module_pass("trip-counts")
def trip_counts(module: ir.Module, analyses: AnalysisManager) -> PreservedAnalyses:
    """Count how often each loop is entered, and how often its header runs."""
    functions = list(module.functions.values())
    report = module.add_function(module.unused_name("report.trips"), ir.FunctionType(ir.VOID, ()))
    report.linkage = ir.Linkage.INTERNAL
    builder = ir.Builder(report.add_block("entry"))
    builder.ret()
    module.call_at_exit(report)
    for function in functions:
        # Any function may now write a count, or call one that does, whatever it has promised.
        function.attributes = function.attributes.without(*PROMISES)
        for call in (each for each in function.instructions() if each.opcode in ("call", "invoke")):
            call.attributes = call.attributes.without(*PROMISES)
        for loop in LoopForest(DominatorTree(analyses.host, function)) if function.entry else ():
            if loop.header.insertion_point is None:
                analyses.remarks.declined(loop, because="its header can hold no ordinary code")
            else:
                instrument(loop, ir.Builder(loop.header.insertion_point), builder)
                analyses.remarks.applied(loop, "counted its trips")
    return PreservedAnalyses.none()
