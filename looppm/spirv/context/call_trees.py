"""Walks over the functions that some roots may call, directly or not."""

from collections.abc import Callable, Iterable

from looppm.ir import Function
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


def walk(process: Process, roots: Iterable[Function]) -> bool:
    """Process each function once, breadth first, and say whether any changed.

    Calls are looked for afterward, so that those which `process` adds or removes count.
    """
    pending, seen, is_changed = list(roots), set(), False
    for function in pending:
        if function not in seen and is_in_module(function, function.module):
            seen.add(function)
            is_changed |= bool(process(function))
            operands = (each for user in function.instructions() for each in user.operands)
            pending += (each for each in operands if isinstance(each, Function))
    return is_changed
