"""The bridge for xDSL: `func.func` with the operations of `cf`, `arith` and `memref`.

MLIR's integers wrap, and division by zero or a bad subscript is undefined. Overflow flags only add
poison, so they are dropped. Whatever has no neutral meaning is opaque, with the effects that its
traits give it: accesses to memrefs of any rank, vectors, and arithmetic with fast-math flags.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from xdsl import ir as mlir
from xdsl.dialects import arith, builtin, cf, func, ub
from xdsl.traits import is_side_effect_free

from looppm import ir
from looppm.bridges.bridge import Bridge
from looppm.bridges.code import Block, Body, Constant, Effect, Operation
from looppm.core.errors import InputError
from looppm.hosts.xdsl import XdslHost, edges, operations
from looppm.hosts.xdsl.functions import functions_in, kind_of
from looppm.hosts.xdsl.names import named
from looppm.hosts.xdsl.poison import possible_poison

__all__ = ["XdslBridge"]

_INDEX = builtin.IndexType()
_FLOATS = {builtin.f32: ir.FloatType("float", 32), builtin.f64: ir.FloatType("double", 64)}
_CONTROL = {"arith.constant": "const", "arith.select": "select", "func.call": "call"}
_CONTROL |= {"cf.br": "jump", "cf.cond_br": "branch", "func.return": "return"}
_ON_INTEGERS = {f"arith.{name}i": name for name in ("add", "sub", "mul", "and", "or", "xor", "shl")}
_ON_INTEGERS |= {"arith.divsi": "sdiv", "arith.remsi": "srem", "arith.shrsi": "ashr"}
_ON_INTEGERS |= {f"arith.cmpi {name}": name for name in arith.CMPI_COMPARISON_OPERATIONS}
_ON_FLOATS = {f"arith.{name}f": f"f{name}" for name in ("add", "sub", "mul")}
_ON_FLOATS |= {f"arith.cmpf {name}": name for name in arith.CMPF_COMPARISON_OPERATIONS[1:-1]}
# xDSL's interpreter lacks most of these, so they are made only in code that has them already.
_RARE_ON_INTEGERS = {"arith.divui": "udiv", "arith.remui": "urem", "arith.shrui": "lshr"}
_RARE_ON_INTEGERS |= {f"arith.{m}{s}i": f"{s}{m}" for m in ("min", "max") for s in "su"}
_RARE_ON_INTEGERS |= {"arith.extsi": "sext", "arith.extui": "zext", "arith.trunci": "trunc"}
_RARE_ON_INTEGERS |= {"arith.index_cast": "convert.signed", "cf.switch": "switch"}
_RARE_ON_FLOATS = {"arith.divf": "fdiv", "arith.negf": "fneg"}
_ANCHOR = "anchor"
"""Stands between a branch and a condition that may be poison. No pass moves or sees through it."""
_CLASSES: dict[Any, Any] = {each.name: each for each in arith.Arith.operations}


class _Local(NamedTuple):
    """A value or a block, with the `name` that looppm looks for."""

    name: str
    thing: Any


class _Kept(NamedTuple):
    """All of an operation but its values."""

    kind: type[mlir.Operation]
    properties: dict[str, mlir.Attribute]
    attributes: dict[str, mlir.Attribute]


class XdslBridge(Bridge):
    """For the types and operations that `module` uses, with an `index` of `index_width` bits."""

    form = "arguments"
    traps_are_undefined = True

    def __init__(self, module: mlir.Operation, *, index_width: int = 64) -> None:
        self.host = XdslHost()
        self._poison: set[mlir.SSAValue] = set()
        """What may be poison in the function that was read last."""
        self._wide = builtin.IntegerType(index_width)
        names = {each.name for each in module.walk()}
        used = [value.type for each in module.walk() for value in (*each.operands, *each.results)]
        signless: list[Any] = [builtin.i1, *filter(_is_signless, used)]
        integers = {each: ir.IntegerType(each.bitwidth) for each in signless}
        integers |= {_INDEX: ir.IntegerType(index_width)} if _INDEX in used else {}
        self.types = {**integers, **_FLOATS}
        on_integers = _ON_INTEGERS | {k: v for k, v in _RARE_ON_INTEGERS.items() if k in names}
        on_floats = _ON_FLOATS | {k: v for k, v in _RARE_ON_FLOATS.items() if k in names}
        self.operations = {
            None: _CONTROL,
            **dict.fromkeys(integers, on_integers),
            **dict.fromkeys(_FLOATS, on_floats),
        }

    def functions(self, module: Any) -> dict[str, Any]:
        return {module.sym_name.data: module} if _is_func(module) else functions_in(module)

    def read(self, function: Any) -> Body:
        if reason := obstacle_to_lifting(function):
            raise InputError(f"{reason}; leave out host=, so that it gets the host's passes")
        inputs, outputs = function.function_type.inputs, function.function_type.outputs.data
        # Several results make the return opaque, which is all that passes need to know of them.
        result = outputs[0] if len(outputs) == 1 else None
        if not function.body.blocks:
            return Body(dict(enumerate(inputs)), result, [])
        self._poison = possible_poison(function)
        entry, *others = function.body.blocks
        blocks = [Block(self._label(each), each.ops, _typed(each.args)) for each in others]
        return Body(_typed(entry.args), result, [Block(self._label(entry), entry.ops), *blocks])

    def _label(self, block: mlir.Block) -> _Local:
        return _Local(self.host.block_name(block.parent_op(), block), block)

    def lift(self, instruction: Any) -> Operation | list[Operation]:
        opcode, operands = instruction.name, list(map(_local, instruction.operands))
        lifted = Operation(opcode, operands, _typed(instruction.results))
        lifted.payload = _Kept(type(instruction), instruction.properties, instruction.attributes)
        match instruction:
            case arith.ConstantOp(value=builtin.IntegerAttr() | builtin.FloatAttr() as number):
                if number.type in self.types:
                    return Operation(
                        opcode, [Constant(number.value.data, number.type)], lifted.results
                    )
            case cf.BranchOp() | cf.ConditionalBranchOp() | cf.SwitchOp():
                return self._anchored(_lift_branch(instruction, self._label))
            case func.ReturnOp():
                return lifted
            case func.CallOp(callee=callee) if _calls_outermost_function(instruction):
                lifted.callee = callee.root_reference.data
                return lifted
            case arith.CmpiOp(predicate=predicate):
                lifted.opcode = f"{opcode} {arith.CMPI_COMPARISON_OPERATIONS[predicate.value.data]}"
            case arith.CmpfOp(predicate=predicate):
                lifted.opcode = f"{opcode} {arith.CMPF_COMPARISON_OPERATIONS[predicate.value.data]}"
        if not self._is_neutral(instruction, lifted):
            lifted.effect = _effect_of(instruction)
        return lifted

    def _anchored(self, branch: Operation) -> list[Operation]:
        if not branch.operands or branch.operands[0].thing not in self._poison:
            return [branch]
        condition, *cases = branch.operands
        result = _Local("", object())
        anchor = Operation(_ANCHOR, [condition], {result: condition.thing.type})
        anchor.effect, branch.operands = Effect.OUTPUT, [result, *cases]
        return [anchor, branch]

    def _is_neutral(self, instruction: Any, lifted: Operation) -> bool:
        type = instruction.operands[0].type if instruction.operands else None
        if type not in self.types or getattr(instruction.properties.get("fastmath"), "data", None):
            return False
        return lifted.opcode == "arith.select" or lifted.opcode in self.operations[type]

    def lower(self, function: Any, body: Body) -> Any:
        new = function.clone_without_regions()
        blocks = {each.label: named(mlir.Block(), each.label) for each in body.blocks}
        new.body.add_block(blocks.values())
        values: dict[str, mlir.SSAValue] = {}
        for each, block in zip(body.blocks, blocks.values(), strict=True):
            parameters = body.parameters if block.prev_block is None else each.parameters
            for name, type in parameters.items():
                values[name] = _named_value(block.insert_arg(type, len(block.args)), name)
        new.body.blocks[0].name_hint = None
        for each, block in zip(body.blocks, blocks.values(), strict=True):
            writer = _Writer(new, block, blocks, values, self._wide)
            for operation in each.instructions:
                writer.write(operation)
        return new

    def replace(self, module: Any, old: Any, new: Any) -> None:
        old.parent.insert_op_before(new, old)
        old.detach()


def obstacle_to_lifting(function: mlir.Operation) -> str | None:
    """Say why the bridge cannot take `function`, or return None."""
    if not _is_func(function):
        return f"it is a {kind_of(function)}, and the bridge takes only func.func"
    for operation in function.regions[0].walk():
        if operation.regions:
            return f"it holds {kind_of(operation)}, and the bridge takes no regions"
        if operation.successors and not operation.name.startswith("cf."):
            return f"it holds {kind_of(operation)}, and the bridge takes only the branches of cf"
        if function.regions[0].first_block in operation.successors:
            return "it branches to its entry block, which MLIR forbids"
    return None


def _is_func(operation: mlir.Operation) -> bool:
    return isinstance(operation, func.FuncOp)


def _is_signless(type: Any) -> bool:
    is_integer = isinstance(type, builtin.IntegerType) and type.bitwidth > 0
    return is_integer and type.signedness.data is builtin.Signedness.SIGNLESS


def _calls_outermost_function(call: Any) -> bool:
    """A callee in a nested module would be mistaken for a namesake outside it."""
    table = call.parent_op().parent_op()
    return not call.callee.nested_references.data and (table is None or table.parent is None)


def _local(value: mlir.SSAValue) -> _Local:
    return _Local(value.name_hint or "", value)


def _typed(values: Any) -> dict[_Local, mlir.Attribute]:
    return {_local(value): value.type for value in values}


def _named_value(value: mlir.SSAValue, name: str) -> mlir.SSAValue:
    """Values that looppm calls `t` had no name, and get none."""
    return value if name.partition("_")[0] == "t" else named(value, name)


def _effect_of(operation: mlir.Operation) -> Effect:
    if operations.is_pure(operation):
        return Effect.PURE
    if not operations.is_removable(operation):
        return Effect.ANY
    return Effect.TRAPS if is_side_effect_free(operation) else Effect.READS


def _lift_branch(branch: Any, label: Callable[[mlir.Block], _Local]) -> Operation:
    ways = edges.edges_of(branch.parent)
    operands: list[Any] = [] if isinstance(branch, cf.BranchOp) else [_local(branch.operands[0])]
    if isinstance(branch, cf.SwitchOp) and branch.case_values is not None:
        operands += [Constant(each, branch.flag.type) for each in branch.case_values.get_values()]
    arguments = [list(map(_local, way.values)) for way in ways]
    return Operation(branch.name, operands, {}, [label(way.target) for way in ways], arguments)


class _Writer(NamedTuple):
    """Appends operations to one block of a new function."""

    function: func.FuncOp
    block: mlir.Block
    blocks: dict[str, mlir.Block]
    values: dict[str, mlir.SSAValue]
    wide: builtin.IntegerType
    """The integer type that is as wide as `index`."""

    def write(self, operation: Operation) -> None:
        if operation.opcode == _ANCHOR:
            self.values.update(dict.fromkeys(operation.results, self._value(operation.operands[0])))
            return
        if operation.opcode == "arith.constant" and operation.effect is None:
            results = [self._value(operation.operands[0])]
        else:
            made = self._branch(operation) if operation.targets else self._ordinary(operation)
            self.block.add_op(made)
            results = list(made.results)
        # A call whose result is unused may come back without one.
        for name, result in zip(operation.results, results, strict=False):
            self.values[name] = _named_value(result, name)

    def _add(self, operation: mlir.Operation) -> mlir.SSAValue:
        self.block.add_op(operation)
        return operation.results[0]

    def _value(self, operand: Any) -> mlir.SSAValue:
        if not isinstance(operand, Constant):
            return self.values[operand]
        if operand.value is None:
            return self._add(ub.PoisonOp(operand.type))
        if operand.type in _FLOATS:
            return self._add(arith.ConstantOp(builtin.FloatAttr(operand.value, operand.type)))
        return self._add(arith.ConstantOp(builtin.IntegerAttr(int(operand.value), operand.type)))

    def _branch(self, branch: Operation) -> mlir.Operation:
        targets = [self.blocks[label] for label in branch.targets]
        first, *others = (list(map(self._value, each)) for each in branch.arguments)
        if branch.opcode == "cf.br":
            return cf.BranchOp(targets[0], *first)
        test, cases = self._value(branch.operands[0]), branch.operands[1:]
        if branch.opcode == "cf.cond_br":
            return cf.ConditionalBranchOp(test, targets[0], first, targets[1], others[0])
        type: Any = builtin.VectorType(test.type, [len(cases)])
        numbers = builtin.DenseIntElementsAttr.from_list(type, [int(each.value) for each in cases])
        return cf.SwitchOp(test, targets[0], first, numbers, targets[1:], others)

    def _ordinary(self, operation: Operation) -> mlir.Operation:
        operands, types = list(map(self._value, operation.operands)), [*operation.results.values()]
        name, _, predicate = str(operation.opcode).partition(" ")
        if operation.effect is not None or (name == "func.call" and operation.payload):
            kind, properties, attributes = operation.payload
            again: mlir.Operation = kind.create(
                operands=operands,
                result_types=types,
                properties=dict(properties),
                attributes=dict(attributes),
            )
            return again
        if name == "func.call":
            return func.CallOp(operation.callee, operands, types)
        if name == "func.return":
            # The return that stands for unreachable code may lack values.
            missing = self.function.function_type.outputs.data[len(operands) :]
            return func.ReturnOp(*operands, *(self._add(ub.PoisonOp(each)) for each in missing))
        if name in ("arith.index_cast", "arith.extsi", "arith.extui", "arith.trunci"):
            return self._cast(operands[0], types[0], is_signed=name != "arith.extui")
        made: mlir.Operation = _CLASSES[name](*operands, *predicate.split())
        made.attributes |= operation.payload.attributes if operation.payload else {}
        return made

    def _cast(self, value: Any, type: Any, *, is_signed: bool) -> mlir.Operation:
        """Only `index_cast` takes or gives an `index`, and it extends the sign."""
        old, new = ((self.wide if t == _INDEX else t).bitwidth for t in (value.type, type))
        if _INDEX not in (value.type, type):
            extension = arith.ExtSIOp if is_signed else arith.ExtUIOp
            return (extension if new > old else arith.TruncIOp)(value, type)
        if is_signed or new <= old:
            return arith.IndexCastOp(value, type)
        step = self._add(self._cast(value, self.wide, is_signed=False))
        return self._cast(step, type, is_signed=False)
