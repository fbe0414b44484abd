"""Lifting: from a bridge's IR into the SSA core.

1. `reading` asks the bridge for each function, and makes the control flow explicit.
2. `definitions` finds the assignment that reaches each use, with phis where several do.
3. `translation` makes the instructions.
4. `slots` turns stack slots into variables.
"""

from collections.abc import Mapping
from typing import Any

from looppm import ir
from looppm.bridges.bridge import Bridge, blaming
from looppm.bridges.code import Body
from looppm.bridges.dialect import BridgeDialect
from looppm.bridges.lifting.reading import Code, lifted_body
from looppm.bridges.lifting.translation import Translation
from looppm.bridges.lowering import lower
from looppm.bridges.vocabulary import Vocabulary


def lift(module: Any, bridge: Bridge) -> ir.Module:
    """A module of `looppm.ir` that does what `module` does. Editing it leaves `module` alone."""
    functions = functions_of(module, bridge)
    return _module_of(bridge, {name: lifted_body(bridge, name, f) for name, f in functions.items()})


def lift_again(function: ir.Function, theirs: Any) -> None:
    """Give `function` the code that `theirs` now has."""
    assert isinstance(function.dialect, BridgeDialect)
    vocabulary = function.dialect.vocabulary
    code = Code(function.name, lifted_body(vocabulary.bridge, function.name, theirs), vocabulary)
    function.erase_blocks(function.blocks)
    Translation(function, code).run()


def functions_of(module: Any, bridge: Bridge) -> dict[str, Any]:
    """The bridge's functions by name."""
    with blaming(bridge, "functions", "the module"):
        return dict(bridge.functions(module).items())


def _module_of(bridge: Bridge, bodies: Mapping[str, Body]) -> ir.Module:
    vocabulary = Vocabulary(bridge)
    # The dialect comes second, since how it counts offsets depends on the types that are used.
    codes = [Code(name, body, vocabulary) for name, body in bodies.items()]
    module = ir.Module(BridgeDialect(vocabulary, _serialize))
    functions = [module.add_function(code.name, code.signature) for code in codes]
    for function, code in zip(functions, codes, strict=True):
        Translation(function, code).run()
    return module


def _serialize(module: ir.Module) -> Any:
    assert isinstance(module.dialect, BridgeDialect)
    bodies = {name: lower(function) for name, function in module.functions.items()}
    return _module_of, (module.dialect.vocabulary.bridge, bodies)
