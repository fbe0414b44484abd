"""Finding the functions of a module, and the regions in it that no loop pass will see."""

from collections.abc import Iterator

from xdsl.dialects.builtin import StringAttr, SymbolRefAttr, UnregisteredOp
from xdsl.ir import Operation
from xdsl.traits import CallableOpInterface, SymbolTable

from looppm.hosts.xdsl import flow


def is_function(operation: Operation) -> bool:
    """Whether it has a name, a signature and a body, as `func.func` and `llvm.func` have."""
    has_signature = operation.get_attr_or_prop("function_type") is not None
    is_callable = has_signature or operation.has_trait(
        CallableOpInterface, value_if_unregistered=False
    )
    return is_callable and len(operation.regions) == 1 and symbol_of(operation) is not None


def symbol_of(operation: Operation) -> str | None:
    """The name by which it is referred to, if it has one."""
    name = operation.get_attr_or_prop("sym_name")
    return name.data if isinstance(name, StringAttr) else None


def kind_of(operation: Operation) -> str:
    """Its name in the text, such as `scf.for`, even if its dialect is not registered."""
    return operation.op_name.data if isinstance(operation, UnregisteredOp) else operation.name


def functions_in(module: Operation) -> dict[str, Operation]:
    """Each function by name. One in a nested module is `inner::f`, or else `0::f`."""
    return {name: operation for name, operation in _members(module) if is_function(operation)}


def callees_of(function: Operation) -> list[Operation]:
    """The functions that its operations name as their `callee`, in order."""
    names = ((each, each.get_attr_or_prop("callee")) for each in function.walk())
    calls = ((call, name) for call, name in names if isinstance(name, SymbolRefAttr))
    found = (SymbolTable.lookup_symbol(call, name) for call, name in calls)
    return [each for each in found if each is not None and is_function(each)]


def unseen_regions(module: Operation) -> Iterator[str]:
    """Describe each operation that may be or hold a loop, but is not shown as such."""
    for name, member in _members(module):
        if is_function(member):
            for operation in _not_understood(member):
                yield f"the regions of {kind_of(operation)} in {name}, whose meaning is not known"
        elif member.regions:
            yield f"the regions of {kind_of(member)}, which is not in a function"


def _members(module: Operation) -> Iterator[tuple[str, Operation]]:
    pending = [("", module)]
    for prefix, table in pending:
        for position, operation in enumerate(_children(table)):
            name = f"{prefix}{symbol_of(operation) or position}"
            is_table = operation.has_trait(SymbolTable, value_if_unregistered=False)
            if is_table and not is_function(operation):
                pending.append((f"{name}::", operation))
            else:
                yield name, operation


def _not_understood(function: Operation) -> Iterator[Operation]:
    pending = _children(function)
    for operation in pending:
        if operation.name in flow.LOOPS or operation.name in flow.CHOICES:
            pending += _children(operation)
        elif operation.regions and (operation.name != "scf.reduce" or flow.holds_loops(operation)):
            yield operation


def _children(operation: Operation) -> list[Operation]:
    return [each for region in operation.regions for block in region.blocks for each in block.ops]
