"""Showing an error that came out of a user's own code, without the managers' frames around it."""

import traceback
from pathlib import Path
from types import TracebackType

import looppm

_OWN_FOLDERS = [Path(path).resolve() for path in (*looppm.__path__, *looppm.analyses.__path__)]
_CALLERS_OF_USERS = frozenset({"run_pass", "_compute", "_ask", "_run_file", "installed_plugins"})


def users_traceback(error: BaseException) -> str | None:
    """The traceback from the user's code on, with its notes, or None if no such code is in it."""
    start = _first_user_frame(error)
    return "".join(traceback.format_exception(type(error), error, start)) if start else None


def _first_user_frame(error: BaseException) -> TracebackType | None:
    """Where looppm called the pass, analysis or plugin of a user that `error` came through."""
    entry, is_called_back = error.__traceback__, False
    while entry is not None:
        code = entry.tb_frame.f_code
        is_own = any(map(Path(code.co_filename).resolve().is_relative_to, _OWN_FOLDERS))
        if is_called_back and not is_own:
            return entry
        is_called_back = is_own and code.co_name in _CALLERS_OF_USERS
        entry = entry.tb_next
    return None
