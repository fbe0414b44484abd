"""Plugins: Python files and installed packages that bring passes and analyses.

A plugin has nothing to register. Whatever passes, extensions and analyses are among its top-level
names are what it offers.
"""

import sys
import traceback
from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from types import ModuleType
from typing import Any

from looppm.core.analysis import is_analysis
from looppm.core.errors import InputError
from looppm.core.passes import is_declared_pass
from looppm.files import read_file
from looppm.pipeline.extensions import Extension

ENTRY_POINT_GROUP = "looppm.plugins"


@dataclass
class Plugin:
    """What some plugins offer."""

    passes: list[Any]
    analyses: list[Any]

    @classmethod
    def among(cls, values: Iterable[Any]) -> "Plugin":
        """The passes and analyses among `values`."""
        values = list(values)
        return cls(list(filter(_is_lent, values)), list(filter(is_analysis, values)))


def _is_lent(value: Any) -> bool:
    return is_declared_pass(value) or isinstance(value, Extension)


def load_plugins(paths: Iterable[str | PathLike[str]]) -> Plugin:
    """Run each Python file, and gather what they offer."""
    return Plugin.among(value for path in paths for value in _run_file(Path(path)))


def installed_plugins() -> list[Plugin]:
    """One plugin for each entry point, which names a module, or a single pass or analysis."""
    from importlib.metadata import entry_points

    plugins = []
    for entry_point in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda each: each.name):
        try:
            target = entry_point.load()
        except Exception as error:
            error.add_note(f"while loading the installed plugin {entry_point.value}")
            raise
        is_module = isinstance(target, ModuleType)
        plugins.append(Plugin.among(vars(target).values() if is_module else [target]))
    return plugins


def _run_file(path: Path) -> list[Any]:
    if not path.is_file():
        raise InputError(f"{path}: there is no such plugin; give the path of a Python file")
    # As when it is run as a script, it may import the modules that lie beside it.
    if (folder := str(path.resolve().parent)) not in sys.path:
        sys.path.insert(0, folder)
    name = f"looppm_plugin_{path.stem}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    try:
        code = compile(read_file(path), path, "exec", dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        cause = "".join(traceback.format_exception_only(error)).rstrip()
        raise InputError(f"{path}: the plugin is not valid Python:\n{cause}") from None
    try:
        exec(code, vars(module))
    except SystemExit as exit:
        raise InputError(
            f"{path}: the plugin called sys.exit({exit.code!r}) while it was loaded; "
            'put what is for running it alone under `if __name__ == "__main__":`'
        ) from None
    values = list(vars(module).values())
    if not any(_is_lent(value) or is_analysis(value) for value in values):
        raise InputError(
            f"{path}: the plugin defines no pass or analysis; decorate a top-level function, "
            'as in @looppm.loop_pass("name")'
        )
    return values
