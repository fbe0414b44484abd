"""The hosts that come with looppm."""

import sys
from collections.abc import Mapping
from typing import Any

from looppm import ir
from looppm.core.errors import HostError
from looppm.hosts.graph import GraphHost
from looppm.hosts.ssa import SsaHost

__all__ = ["GraphHost", "SsaHost"]


def default_host(module: Any) -> Any:
    """The host for a module of a kind that looppm knows."""
    if isinstance(module, ir.Module):
        return SsaHost()
    # If networkx has not been imported, `module` cannot be one of its graphs.
    networkx = sys.modules.get("networkx")
    graphs = list(module.values()) if isinstance(module, Mapping) else [module]
    if networkx and graphs and all(isinstance(graph, networkx.DiGraph) for graph in graphs):
        return GraphHost()
    hint = " LLVM text goes through looppm.llvm.parse first." if isinstance(module, str) else ""
    raise HostError(
        f"looppm does not know how to read a {type(module).__name__}. For your own IR, give "
        f"host= an object with the methods functions, entry and successors.{hint}"
    )
