"""Editing loops while keeping dominators, forest, canonical form and worklist right."""

from looppm.analyses.loop_forest.update import ForestChange
from looppm.loops.cloning import LoopCopy, clone_loop, peel_loop, version_loop
from looppm.loops.editing import (
    delete_loop,
    insert_loop,
    split_block,
    split_edge,
)
from looppm.loops.iterations import obstacle_to_splitting, split_iterations
from looppm.loops.lcssa import close_values
from looppm.loops.obstacles import obstacle_to_cloning, obstacle_to_copying, obstacle_to_deleting
from looppm.loops.simplify import insert_preheader
from looppm.loops.splitting import name_stem
from looppm.loops.standard import standard_preserved
from looppm.loops.synchronize import restore_canonical_form, synchronize
from looppm.loops.walk import LoopWalk
from looppm.loops.worklist import in_visit_order
from looppm.transforms.expander import Expander, advance, resize
from looppm.transforms.induction import set_recurrence, set_trip_count
from looppm.transforms.ssa_updater import SsaUpdater, uses_of

__all__ = [
    "Expander",
    "ForestChange",
    "LoopCopy",
    "LoopWalk",
    "SsaUpdater",
    "advance",
    "clone_loop",
    "close_values",
    "delete_loop",
    "in_visit_order",
    "insert_loop",
    "insert_preheader",
    "name_stem",
    "obstacle_to_cloning",
    "obstacle_to_copying",
    "obstacle_to_deleting",
    "obstacle_to_splitting",
    "peel_loop",
    "resize",
    "restore_canonical_form",
    "set_recurrence",
    "set_trip_count",
    "split_block",
    "split_edge",
    "split_iterations",
    "standard_preserved",
    "synchronize",
    "uses_of",
    "version_loop",
]
