"""Walks over the functions that some roots may call, directly or not."""

from collections.abc import Callable, Iterable

from looppm.analyses.calls.graph import top_down
from looppm.hosts.ssa import SsaHost
from looppm.ir import Function, Module
from looppm.spirv.context.instructions import find_definition, is_in_module
from looppm.spirv.dialect import SPIRVDialect

Process = Callable[[Function], object]
"""Does something with a function, and returns a true value if that changed it."""


def entry_points(dialect: SPIRVDialect) -> list[Function]:
    """The functions that `OpEntryPoint` names."""
    found = (
        find_definition(dialect, record.number(1)) for record in dialect.sections["entry_points"]
    )
    return [each for each in found if isinstance(each, Function)]


def exports(dialect: SPIRVDialect) -> list[Function]:
    """The functions that another module may link to."""
    return [
        function
        for function in dialect.module.functions.values()
        for decoration in dialect.sections.decorations(dialect.ids.find(function))
        if (decoration.values[1], decoration.values[-1]) == ("LinkageAttributes", "Export")
    ]


def walk(process: Process, module: Module, roots: Iterable[Function]) -> bool:
    """Process each function once, callers first, and say whether any changed."""
    functions = top_down(SsaHost(), module, roots)
    outcomes = [process(each) for each in functions if is_in_module(each, module)]
    return any(outcomes)
