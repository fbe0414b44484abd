"""Lowering: from the SSA core back to a bridge's IR.

1. `legalizing` copies the function, with only the operations and types that the bridge has.
2. `edges` makes room for the copies that phis stand for.
3. `constants` gives each constant an instruction, where that runs least often.
4. `coalescing` decides which values share a variable.
5. `writing` makes the operations, with copies on the edges where values did not.
6. `ordering` lays the blocks out so that the commonest jumps fall through.

The lifted function is only read, so it can be lowered at any time, and more than once.
"""

from looppm import ir
from looppm.bridges.code import Body
from looppm.bridges.dialect import BridgeDialect
from looppm.bridges.lowering.constants import place_constants
from looppm.bridges.lowering.edges import split_edges, split_overwriting_edges
from looppm.bridges.lowering.legalizing import legalize
from looppm.bridges.lowering.writing import write


def lower(function: ir.Function) -> Body:
    """The code of a lifted function, in the terms of its bridge."""
    assert isinstance(function.dialect, BridgeDialect)
    legal = legalize(function, function.dialect)
    if legal.bridge.form == "copies":
        split_edges(legal)
    elif legal.bridge.form == "phis":
        split_overwriting_edges(legal)
    place_constants(legal)
    return write(legal)
