"""Never run: mypy must reject exactly the lines that are marked wrong."""

from typing import assert_type

import looppm
from examples.tiny.host import TinyHost
from looppm import ir, loops, protocols, teach
from looppm.analyses import DominatorTree, LoopAnalysis, LoopForest
from looppm.hosts import GraphHost, SsaHost
from looppm.hosts.xdsl import XdslHost
from looppm.testing import check_host


def on_the_core(loop: looppm.Loop, nest: looppm.LoopNest, standard: looppm.StandardAnalyses):
    assert_type(loop.function, ir.Function)
    assert_type(loop.header, ir.Block)
    assert_type(list(loop.blocks), list[ir.Block])
    assert_type(nest.loops[0].children[0].exit_blocks, list[ir.Block])
    assert_type(standard.loops.top_level[0].header, ir.Block)
    print(loop.preheader.terminator)
    print(loop.function.nonsense)  # wrong
    print(loop.preheader.nonsense)  # wrong
    print(nest.function.nonsense)  # wrong
    print(standard.domtree.root.nonsense)  # wrong
    standard.loops.loop_of("header")  # wrong


class Procedure:
    labels: list[str]


def on_another_ir(
    loop: looppm.Loop[Procedure, str],
    analyses: looppm.AnalysisManager,
    standard: looppm.StandardAnalyses[Procedure, str],
    updater: looppm.LoopUpdater,
):
    assert_type(loop.function.labels, list[str])
    assert_type(loop.outermost.header, str)
    assert_type(standard.domtree, DominatorTree[str])
    assert_type(loops.clone_loop(loop, standard, updater).loop.header, str)
    forest: LoopForest[Procedure, str] = analyses.get_result(LoopAnalysis, loop.function)
    updater.add_child_loops(forest.top_level)
    if not loops.obstacle_to_deleting(loop):
        loops.delete_loop(loop, standard, updater)
    print(loop.header.terminator)  # wrong


class Edgeless:
    def functions(self, program: dict[str, Procedure]) -> dict[str, Procedure]:
        return program

    def entry(self, procedure: Procedure) -> str:
        return "start"


class Good(Edgeless):
    def successors(self, procedure: Procedure, label: str) -> list[str]:
        return []


class WrongArity(Edgeless):
    def successors(self, label):
        return []


def hosts(module: object):
    looppm.run("licm", module, host=Good())
    looppm.run("licm", module, host=SsaHost())
    looppm.run("licm", module, host=GraphHost())
    looppm.run("licm", module, host=XdslHost())
    looppm.run("licm", module, host=TinyHost())
    looppm.run("licm", module, host=Good)  # wrong
    looppm.run("licm", module, host=Edgeless())  # wrong
    looppm.run("licm", module, host=WrongArity())  # wrong
    looppm.AnalysisManagers(Good())
    looppm.AnalysisManagers(Edgeless())  # wrong
    check_host(Good(), module)
    check_host(WrongArity(), module)  # wrong
    teach.explain("licm", module, host=Good())
    teach.explain("licm", module, host=Edgeless())  # wrong
    teach.compare("licm", "dce", module, host=Edgeless())  # wrong
    teach.explore("licm,dce", module, host=Edgeless())  # wrong


access: protocols.InstructionAccess = TinyHost()
splitting: protocols.EdgeSplitting = Good()  # wrong
