"""The three analysis managers, with the proxies between them wired."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from looppm.core.analysis_manager import AnalysisManager
from looppm.core.context import Context, Listener
from looppm.core.level import Level
from looppm.core.proxies import FunctionProxy
from looppm.hosts import SsaHost
from looppm.loops.manager import standard_arguments
from looppm.loops.standard import LoopProxy


class AnalysisManagers:
    """The caches of a run. Give the same ones to several runs to keep results between them.

    Without a `host` they read `looppm.ir`, until `looppm.run` picks the host for its module.
    """

    def __init__(self, host: Any = None, *, listeners: Iterable[Listener] = ()) -> None:
        self.host = host
        context = Context(SsaHost() if host is None else host, listeners)
        self.module = AnalysisManager(Level.MODULE, context, inner_proxy=FunctionProxy)
        """The `AnalysisManager` for the module."""
        self.function = AnalysisManager(Level.FUNCTION, context, self.module, LoopProxy)
        """The one for its functions."""
        self.loop = AnalysisManager(
            Level.LOOP,
            context,
            self.function,
            extra_arguments=partial(standard_arguments, self.function),
        )
        """The one for their loops."""

    def clear(self) -> None:
        """Drop every result. Do this after editing the IR outside a pass."""
        for manager in (self.module, self.function, self.loop):
            manager.clear_all()
