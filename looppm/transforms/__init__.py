"""Tools that edit the SSA core and need no loop worklist."""

from looppm.transforms import control_flow
from looppm.transforms.dead_phis import erase_dead_phis
from looppm.transforms.inlining import inline_call, is_fixed_slot, obstacle_to_inlining
from looppm.transforms.run_time_tests import RunTimeTests, describe_tests
from looppm.transforms.simplification import keeps_lcssa, simplify_blocks
from looppm.transforms.specialization import Specialization

__all__ = [
    "RunTimeTests",
    "Specialization",
    "control_flow",
    "describe_tests",
    "erase_dead_phis",
    "inline_call",
    "is_fixed_slot",
    "keeps_lcssa",
    "obstacle_to_inlining",
    "simplify_blocks",
]
