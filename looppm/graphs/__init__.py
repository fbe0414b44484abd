"""Graphs in and out: export control flow, dominators and loops, and read a bare CFG."""

from looppm.formats.cfg.files import read
from looppm.graphs.export import to_dot, to_networkx

__all__ = ["read", "to_dot", "to_networkx"]
