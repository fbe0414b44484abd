"""Editing loops while keeping dominators, forest, canonical form and worklist right."""

from looppm.analyses.forest_update import ForestChange
from looppm.loops.cloning import LoopCopy, clone_loop, obstacle_to_copying, peel_loop, version_loop
from looppm.loops.editing import (
    delete_loop,
    insert_loop,
    obstacle_to_deleting,
    split_block,
    split_edge,
)
from looppm.loops.expander import Expander
from looppm.loops.ssa_updater import SsaUpdater, uses_of
from looppm.loops.synchronize import synchronize

__all__ = [
    "Expander",
    "ForestChange",
    "LoopCopy",
    "SsaUpdater",
    "clone_loop",
    "delete_loop",
    "insert_loop",
    "obstacle_to_copying",
    "obstacle_to_deleting",
    "peel_loop",
    "split_block",
    "split_edge",
    "synchronize",
    "uses_of",
    "version_loop",
]
