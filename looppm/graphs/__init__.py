"""Graphs in and out: export control flow, dominators and loops, and read a bare CFG."""

from looppm.graphs.export import to_dot, to_networkx
from looppm.graphs.files import read

__all__ = ["read", "to_dot", "to_networkx"]
