"""The garbage collector runs whenever a user's code does."""

import gc

import pytest

import looppm
from looppm.hosts import GraphHost
from support.small import two_deep


def test_it_is_on_in_every_method_of_a_host():
    states = []

    class Watchful(GraphHost):
        def successors(self, function, block):
            states.append(gc.isenabled())
            return super().successors(function, block)

    looppm.run("loop(no-op-loop)", two_deep(), host=Watchful())
    assert set(states) == {True}


def test_it_is_on_after_a_module_is_refused():
    with pytest.raises(looppm.InputError):
        looppm.llvm.parse("define")
    assert gc.isenabled()
