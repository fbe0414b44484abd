"""Tools that edit the SSA core and need no loop worklist."""

from looppm.transforms import control_flow
from looppm.transforms.dead_phis import erase_dead_phis
from looppm.transforms.run_time_tests import RunTimeTests, describe_tests
from looppm.transforms.simplification import keeps_lcssa, simplify_blocks

__all__ = [
    "RunTimeTests",
    "control_flow",
    "describe_tests",
    "erase_dead_phis",
    "keeps_lcssa",
    "simplify_blocks",
]
