"""Editing loops while keeping dominators, forest, canonical form and worklist right."""

from looppm.loops.editing import delete_loop, insert_loop, obstacle_to_deleting, split_edge
from looppm.loops.ssa_updater import SsaUpdater
from looppm.loops.synchronize import synchronize

__all__ = [
    "SsaUpdater",
    "delete_loop",
    "insert_loop",
    "obstacle_to_deleting",
    "split_edge",
    "synchronize",
]
