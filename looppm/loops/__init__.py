"""Editing loops while keeping dominators, forest, canonical form and worklist right."""

from looppm.loops.cloning import LoopCopy, clone_loop, obstacle_to_copying, peel_loop, version_loop
from looppm.loops.editing import (
    delete_loop,
    insert_loop,
    obstacle_to_deleting,
    split_block,
    split_edge,
)
from looppm.loops.expander import Expander
from looppm.loops.ssa_updater import SsaUpdater
from looppm.loops.synchronize import synchronize

__all__ = [
    "Expander",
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
    "version_loop",
]
