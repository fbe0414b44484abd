"""The hosts that come with looppm. `looppm.hosts.xdsl` has one more, which needs an extra."""

import sys
from collections.abc import Mapping
from os import PathLike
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
    graphs = list(module.values()) if isinstance(module, Mapping) else [module]
    if graphs and all(_is_instance(graph, "networkx", "DiGraph") for graph in graphs):
        return GraphHost()
    if _is_instance(module, "xdsl.dialects.builtin", "ModuleOp"):
        return _xdsl_host()
    raise HostError(f"looppm cannot run on a {type(module).__name__}; {_advice(module)}")


def _advice(module: Any) -> str:
    if isinstance(module, str | PathLike):
        return "read a file with looppm.llvm.read, or text with looppm.llvm.parse"
    if isinstance(module, ir.Function):
        return "give its module, function.module"
    if _is_instance(module, "llvmlite.ir", "Module") or _is_instance(
        module, "llvmlite.binding", "ModuleRef"
    ):
        return (
            "it is llvmlite's, so run on parsed = looppm.llvm.parse(str(module)), and compile "
            "the result with llvmlite.binding.parse_assembly(str(parsed))"
        )
    if _is_instance(module, "networkx", "Graph"):
        return "control flow has a direction, so use a networkx.DiGraph"
    return (
        "for your own IR, give host= an object with the methods functions, entry and "
        "successors, or a looppm.bridges.Bridge"
    )


def default_host_of_function(function: Any) -> Any:
    """The host for a function of a kind that looppm knows."""
    if isinstance(function, ir.Function):
        return SsaHost()
    if _is_instance(function, "networkx", "DiGraph"):
        return GraphHost()
    if _is_instance(function, "xdsl.ir", "Operation") and _is_xdsl_function(function):
        return _xdsl_host()
    raise HostError(
        f"a {type(function).__name__} is not a function that looppm knows. From a module, pick one "
        "function; for your own IR, give host= an object with the methods entry and successors."
    )


def is_xdsl_host(host: Any) -> bool:
    """Whether it is an `XdslHost`, without importing xDSL to find out."""
    return _is_instance(host, "looppm.hosts.xdsl", "XdslHost")


def _is_instance(thing: Any, module: str, class_name: str) -> bool:
    """Ask without importing: if `module` has not been imported, nothing is of its classes."""
    return isinstance(thing, getattr(sys.modules.get(module), class_name, ()))


def _is_xdsl_function(operation: Any) -> bool:
    from looppm.hosts.xdsl.functions import is_function

    return is_function(operation)


def _xdsl_host() -> Any:
    from looppm.hosts.xdsl import XdslHost

    return XdslHost()
