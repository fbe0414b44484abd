"""The warning for the commonest surprise: at -O0, clang tells every pass to keep off."""

from looppm.core import events
from looppm.observe.reporter import Reporter


class OptnoneWarning(Reporter):
    """Say why nothing happens, the first time that optnone keeps a pass from a function."""

    needs_live_run = True
    _has_warned = False

    def __call__(self, event: events.Event) -> None:
        if self._has_warned or not isinstance(event, events.PassSkipped):
            return
        if "optnone" in event.vetoes:
            self._has_warned = True
            name = event.analyses.context.function_name(event.function)
            self._say(
                f"looppm: warning: passes skip functions marked optnone, such as {name}. At -O0 "
                "clang marks them all: add -Xclang -disable-O0-optnone, or give looppm the C file."
            )
