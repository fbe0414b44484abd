"""The machinery of each level, and the analysis managers of a run.

Any level works with the general `PassManager`, `PassAdaptor` and `InnerProxy`. The built-in ones
have subclasses of those, which do as LLVM does. This is the one place that lists them.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from looppm.cgscc.manager import (
    CGSCCPassManager,
    CGSCCToFunctionPassAdaptor,
    ModuleToCGSCCPassAdaptor,
)
from looppm.cgscc.proxies import CGSCCProxy
from looppm.core.adaptors import ModuleToFunctionPassAdaptor, PassAdaptor
from looppm.core.analysis import AnalysisLike, Substitute
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.context import Context
from looppm.core.events import Listener
from looppm.core.host import HasView, Host
from looppm.core.level import Level
from looppm.core.pass_manager import FunctionPassManager, ModulePassManager, PassManager
from looppm.core.passes import Pass
from looppm.core.preserved import key_of
from looppm.core.proxies import FunctionProxy, InnerProxy, share_manager
from looppm.hosts import SsaHost
from looppm.loops.manager import FunctionToLoopPassAdaptor, LoopPassManager
from looppm.loops.standard import LoopProxy, standard_arguments

_MANAGERS: dict[Level, Callable[[], PassManager]] = {
    Level.MODULE: ModulePassManager,
    Level.CGSCC: CGSCCPassManager,
    Level.FUNCTION: FunctionPassManager,
    Level.LOOP: LoopPassManager,
}
_ADAPTORS: dict[Level, Callable[[Any], PassAdaptor]] = {
    Level.CGSCC: ModuleToCGSCCPassAdaptor,
    Level.FUNCTION: ModuleToFunctionPassAdaptor,
    Level.LOOP: FunctionToLoopPassAdaptor,
}
_PROXIES: dict[Level, AnalysisLike[Any]] = {
    Level.CGSCC: CGSCCProxy,
    Level.FUNCTION: FunctionProxy,
    Level.LOOP: LoopProxy,
}

BUILT_IN_LEVELS = tuple(_MANAGERS)


def manager_for(level: Level) -> PassManager:
    """An empty pass manager of `level`."""
    return _MANAGERS[level]() if level in _MANAGERS else PassManager(level)


def adaptor_for(pass_: Pass) -> PassAdaptor:
    """`pass_` as a pass of the next level out."""
    adaptor = pass_.level.adaptor or _ADAPTORS.get(pass_.level, PassAdaptor)
    return adaptor(pass_)


def nest_into(pass_: Pass, level: Level) -> Pass:
    """`pass_`, inside the adaptors that make it a pass of `level`."""
    while pass_.level != level:
        is_in_component = pass_.level is Level.FUNCTION and level is Level.CGSCC
        pass_ = CGSCCToFunctionPassAdaptor(pass_) if is_in_component else adaptor_for(pass_)
    return pass_


def _proxy_for(level: Level) -> AnalysisLike[Any]:
    return _PROXIES.get(level) or InnerProxy(level)


class AnalysisManagers:
    """The caches of a run. Give the same ones to several runs to keep results between them.

    Without a `host` they read `looppm.ir`, until `looppm.run` picks the host for its module.
    With a bridge, analyses of control flow can be asked about your functions between runs.
    """

    def __init__(
        self, host: Host | HasView | None = None, *, listeners: Iterable[Listener] = ()
    ) -> None:
        self.host = host
        """The host or bridge that it was given, if any."""
        if isinstance(host, HasView) and not hasattr(host, "successors"):
            host = host.view()
        context = Context(SsaHost() if host is None else host, listeners)
        self.module = AnalysisManager(Level.MODULE, context, _proxy_for)
        """The `AnalysisManager` for the module."""
        self.function = share_manager(self.module, Level.FUNCTION, lambda _: context.module)
        """The one for its functions."""
        self.loop = share_manager(
            self.function,
            Level.LOOP,
            owner_of=lambda loop: context.function if loop is None else loop.function,
            arguments_for=partial(standard_arguments, self.function),
        )
        """The one for their loops. Those of other levels come from `inner`."""

    def substitute(self, analysis: AnalysisLike[Any], run: Callable[..., Any]) -> None:
        """From now on, compute `analysis` by calling `run` instead: a stub, for a test."""
        self.module.context.substitutes[key_of(analysis)] = Substitute(analysis, run)

    def clear(self) -> None:
        """Drop every result. Do this after editing the IR outside a pass."""
        for manager in (self.module, self.function, self.loop):
            manager.clear_all()
