"""Edits that the pass does not admit, may not make, or leaves half done."""

import looppm
from looppm import AnalysisSet, FunctionProxy, PreservedAnalyses

AFTER_AN_EDIT = "Return PreservedAnalyses.none() after an edit"
AFTER_A_LOOP_EDIT = "Return PreservedAnalyses.loop_standard() after an edit"


def named(function, name):
    return next((each for each in function.instructions() if each.name == name), None)


# Changing the IR and returning all()


def test_an_operand(llvm):
    @looppm.function_pass("commute")
    def commute(function, analyses, *, is_right: bool):
        if step := named(function, "step"):
            step.set_operands(reversed(step.operands))
        return PreservedAnalyses.none() if is_right else PreservedAnalyses.all()

    llvm.contrast(
        "function(commute)",
        commute,
        culprit="commute on f",
        cause="changed block loop of function f, but claims to preserve all",
        fix=AFTER_AN_EDIT,
    )


def test_a_flag(llvm):
    @looppm.loop_pass("drop-flags")
    def drop_flags(loop, analyses, standard, updater, *, is_right: bool):
        named(loop.function, "next").flags = ()
        return PreservedAnalyses.loop_standard() if is_right else PreservedAnalyses.all()

    llvm.contrast(
        "loop(drop-flags)",
        drop_flags,
        culprit="drop-flags on loop %loop in function f",
        cause="changed block loop of function f, but claims to preserve all",
        fix=AFTER_A_LOOP_EDIT,
    )


def test_a_predicate(llvm):
    @looppm.module_pass("unsign")
    def unsign(module, analyses, *, is_right: bool):
        named(module.functions["f"], "more").predicate = "ult"
        return PreservedAnalyses.none() if is_right else PreservedAnalyses.all()

    llvm.contrast(
        "unsign",
        unsign,
        culprit="unsign on [module]",
        cause="changed block loop of function f, but claims to preserve all",
        fix=AFTER_AN_EDIT,
    )


def test_an_instruction_moved(llvm):
    @looppm.loop_nest_pass("hoist")
    def hoist(nest, analyses, standard, updater, *, is_right: bool):
        named(nest.function, "step").move_before(nest.outermost.preheader.terminator)
        return PreservedAnalyses.loop_standard() if is_right else PreservedAnalyses.all()

    llvm.contrast(
        "loop(hoist)",
        hoist,
        culprit="hoist on loop %loop in function f",
        cause="changed block preheader of function f",
        fix=AFTER_A_LOOP_EDIT,
    )


def test_the_data_of_a_node(graph):
    @looppm.function_pass("weigh")
    def weigh(function, analyses, *, is_right: bool):
        function.nodes["inner"]["weight"] = 100
        return PreservedAnalyses.none() if is_right else PreservedAnalyses.all()

    graph.contrast(
        "function(weigh)",
        weigh,
        culprit="weigh on f",
        cause="changed block inner of function f",
        fix=AFTER_AN_EDIT,
    )


def test_an_edit_after_invalidating(toy):
    @looppm.function_pass("append")
    def append(function, analyses, *, is_right: bool):
        analyses.invalidate(function, PreservedAnalyses.none())
        function["start"]["code"].append("nop")
        if is_right:
            analyses.invalidate(function, PreservedAnalyses.none())
        return PreservedAnalyses.all()

    toy.contrast(
        "function(append)",
        append,
        culprit="append on main",
        cause="changed block start of function main",
        fix=AFTER_AN_EDIT,
    )


def test_a_function_added(toy):
    @looppm.module_pass("outline")
    def outline(program, analyses, *, is_right: bool):
        program["outlined"] = {"start": {"code": ["return"], "next": []}}
        return PreservedAnalyses.none() if is_right else PreservedAnalyses.all()

    toy.contrast(
        "outline",
        outline,
        culprit="outline changed the module",
        cause="claims to preserve all, so no result for the module will be recomputed",
        fix=AFTER_AN_EDIT,
    )


def test_a_function_removed(llvm):
    @looppm.module_pass("strip")
    def strip(module, analyses, *, is_right: bool):
        del module.functions["g"]
        return PreservedAnalyses.none() if is_right else PreservedAnalyses.all()

    llvm.contrast(
        "strip",
        strip,
        culprit="strip changed the module",
        cause="claims to preserve all",
        fix=AFTER_AN_EDIT,
    )


def test_a_function_removed_but_its_results_kept(toy):
    @looppm.module_pass("strip")
    def strip(program, analyses, *, is_right: bool):
        helper = program.pop("helper")
        if is_right:
            analyses.inner(program).clear(helper)
        preserved = PreservedAnalyses.none().preserve(FunctionProxy)
        return preserved.preserve_set(AnalysisSet.ALL_FUNCTION)

    toy.contrast(
        "function(require<domtree>),strip",
        strip,
        culprit="strip removed function helper",
        cause="claims to preserve function-proxy, so its results stay cached",
        fix="analyses.inner(module).clear(function)",
    )


# Editing what belongs to someone else


def test_another_function(llvm):
    @looppm.function_pass("sweep")
    def sweep(function, analyses, *, is_right: bool):
        if unused := named(function if is_right else function.module.functions["g"], "unused"):
            unused.erase()
        return PreservedAnalyses.none()

    llvm.contrast(
        "function(sweep)",
        sweep,
        culprit="sweep on f",
        cause="edited another function, g",
        fix="Make it a module pass",
    )


def test_a_function_pass_may_declare_a_function_but_not_define_one(llvm):
    @looppm.function_pass("add-hook")
    def add_hook(function, analyses, *, is_right: bool):
        hook = function.module.add_function(f"{function.name}.hook", function.signature)
        if not is_right:
            hook.add_block("entry").insert(looppm.ir.Instruction("unreachable", looppm.ir.VOID))
        return PreservedAnalyses.none()

    llvm.contrast(
        "function(add-hook)",
        add_hook,
        culprit="add-hook on f",
        cause="added function f.hook",
        fix="Make it a module pass",
    )


def test_code_outside_the_nest(toy):
    @looppm.loop_pass("sink")
    def sink(loop, analyses, standard, updater, *, is_right: bool):
        loop.function["exit" if is_right else "end"]["code"].append("store")
        return PreservedAnalyses.loop_standard()

    toy.contrast(
        "loop(sink)",
        sink,
        culprit="sink on loop %inner in function main",
        cause="edited block end, which is not in that loop's nest",
        fix="Make it a function pass",
    )


def test_an_edge_of_another_nest(graph):
    @looppm.loop_pass("split")
    def split(loop, analyses, standard, updater, *, is_right: bool):
        victim = loop if is_right else standard.loops.loop_of("last")
        looppm.loops.split_edge(victim.latch, victim.header, standard, updater)
        return PreservedAnalyses.loop_standard()

    graph.contrast(
        "loop(split)",
        split,
        culprit="split on loop %inner in function f",
        cause="edited block last.latch",
        fix="keep the edit within the nest",
    )


# Malformed IR


def test_an_instruction_hoisted_above_its_operand(llvm):
    @looppm.loop_pass("hoist")
    def hoist(loop, analyses, standard, updater, *, is_right: bool):
        named(loop.function, "step" if is_right else "more").move_before(loop.preheader.terminator)
        return PreservedAnalyses.loop_standard()

    llvm.contrast(
        "loop(hoist)",
        hoist,
        culprit="hoist on loop %loop in function f left the IR malformed",
        cause="%next does not dominate this use",
        fix="only until it returns",
    )


def test_an_edge_moved_without_its_phi(llvm):
    @looppm.module_pass("always-loop")
    def always_loop(module, analyses, *, is_right: bool):
        entry = module.functions["f"].entry
        preheader, end = entry.successors
        entry.terminator.replace_block(end, preheader)
        if is_right:
            end.phis[0].remove_incoming(entry)
        return PreservedAnalyses.none()

    llvm.contrast(
        "always-loop",
        always_loop,
        culprit="always-loop on [module] left the IR malformed",
        cause="the phi has an entry for %entry, which is not a predecessor",
        fix="only until it returns",
    )
