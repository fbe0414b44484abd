import gc

import networkx
import pytest

import looppm
from looppm.analyses import DominatorTree, LoopForest
from looppm.hosts import GraphHost


def test_the_garbage_collector_stays_on_while_users_code_runs():
    states = set()

    class Block:
        def __hash__(self):
            states.add(gc.isenabled())
            return 0

    entry, header = Block(), Block()
    graph = networkx.DiGraph([(entry, header), (header, header)], entry=entry)
    LoopForest(DominatorTree(GraphHost(), graph))
    assert states == {True}


def test_it_is_on_again_after_a_module_is_refused():
    with pytest.raises(looppm.InputError):
        looppm.llvm.parse("define")
    assert gc.isenabled()
