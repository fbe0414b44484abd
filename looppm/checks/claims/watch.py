"""Watching all the functions of a module, so that an edit to any of them is seen.

The checker looks before and after every pass, and nearly always finds one function changed, or
none. On the SSA core the versions show which, and the others keep their fingerprints.

Invariant: a dictionary of states is never edited once it is handed out. So where two looks give the
same object, nothing changed in between.
"""

from collections.abc import Iterator
from itertools import compress
from operator import attrgetter, is_not, ne
from typing import Any

from looppm import ir
from looppm.core import events
from looppm.core.level import Level
from looppm.pipeline.fingerprint import Fingerprint

States = dict[int, Fingerprint]
"""The fingerprint of each function, by the function's identity."""


def differing(old: States, new: States) -> Iterator[int]:
    """The keys of `new` for which `old` has another state, or none."""
    return iter(()) if old is new else compress(new, map(is_not, new.values(), map(old.get, new)))


class Watch:
    """The functions of one run, as they were last seen."""

    def __init__(self) -> None:
        self._latest: States = {}
        """Every function that was ever seen."""
        self._present: States = {}
        self._functions: list[ir.Function] = []
        self._versions: list[int] = []
        """Of the functions in `_present`, if they are of the SSA core."""
        self._accounted: States = {}
        """The functions as they were after the last edit whose author is known."""
        self._last_accounted: States = {}

    def look(self, event: events.Event) -> States:
        """The functions as they are now."""
        context = event.analyses.context
        module = event.unit if event.level is Level.MODULE else context.module
        functions = list(module.functions.values()) if isinstance(module, ir.Module) else []
        versions = list(map(attrgetter("version"), functions))
        if not functions or functions != self._functions:
            everything = [event.function] if module is None else context.functions(module)
            self._present = self._states_of(everything, context.host)
        elif versions != self._versions:
            edited = list(compress(functions, map(ne, versions, self._versions)))
            self._present = self._present | self._states_of(edited, context.host)
        self._functions, self._versions = functions, versions
        return self._present

    def has_news(self, present: States) -> bool:
        """Whether a function has changed since this was last asked."""
        news = {key: present[key] for key in differing(self._last_accounted, present)}
        is_changed = any(self._accounted.get(key, now) is not now for key, now in news.items())
        self._accounted |= news
        self._last_accounted = present
        return is_changed

    def _states_of(self, functions: list[Any], host: Any) -> States:
        latest = self._latest
        states = {id(each): Fingerprint.of(host, each, latest.get(id(each))) for each in functions}
        latest |= states
        return states
