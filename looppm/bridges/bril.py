"""The bridge for Bril, the IR of Cornell's CS 6120, and a model for bridges of your own.

A program is Bril's JSON, as `json.load` gives it. The core, memory, floats and characters are
known. Any other operation is opaque, and one that changes how variables or labels work is refused.
"""

from typing import Any

from looppm import ir
from looppm.bridges.bridge import Bridge
from looppm.bridges.code import Block, Body, Constant, Effect, Operation
from looppm.core.errors import InputError

Json = dict[str, Any]

_ORDERS = ("lt", "le", "gt", "ge")
_REFUSED = {
    **dict.fromkeys(("phi", "set", "get", "undef"), "SSA"),
    **dict.fromkeys(("speculate", "commit", "guard"), "speculation"),
}
_KNOWN_FIELDS = ("op", "args", "dest", "type", "labels", "funcs", "value", "pos", "pos_end", "src")


class BrilBridge(Bridge):
    """Bril's JSON."""

    falls_through = True
    types = {"int": ir.IntegerType(64), "bool": ir.BOOLEAN, "float": ir.FloatType("double", 64)}
    operations = {
        None: {"const": "const", "id": "copy", "jmp": "jump", "br": "branch", "ret": "return"}
        | {"call": "call", "load": "load", "store": "store", "ptradd": "offset"},
        "int": {"add": "add", "sub": "sub", "mul": "mul", "div": "sdiv", "eq": "eq"}
        | {order: f"s{order}" for order in _ORDERS},
        "bool": {"and": "and", "or": "or", "not": "not"},
        "float": {opcode: opcode for opcode in ("fadd", "fsub", "fmul", "fdiv")}
        | {f"f{order}": f"o{order}" for order in ("eq", *_ORDERS)},
    }
    effects = {
        **dict.fromkeys(("char2int", "ceq", *(f"c{order}" for order in _ORDERS)), Effect.PURE),
        "int2char": Effect.TRAPS,
        "print": Effect.OUTPUT,
        "alloc": Effect.ALLOCATES,
    }

    def lift_type(self, type: Any) -> ir.Type:
        if isinstance(type, dict) and "ptr" in type:
            return ir.PointerType(pointee=self.lift_type(type["ptr"]))
        return super().lift_type(type)

    def functions(self, module: Json) -> dict[str, Json]:
        return {function["name"]: function for function in module["functions"]}

    def read(self, function: Json) -> Body:
        labels, code = [""], list[list[Json]]([[]])
        for item in function.get("instrs", []):
            if "label" in item:
                labels.append(item["label"])
                code.append([])
            else:
                code[-1].append(item)
        parameters = {each["name"]: each["type"] for each in function.get("args", [])}
        return Body(parameters, function.get("type"), list(map(Block, labels, code)))

    def lift(self, instruction: Json) -> list[Operation]:
        opcode, type = instruction["op"], instruction.get("type")
        if opcode in _REFUSED:
            raise InputError(
                f"Bril's {_REFUSED[opcode]} extension is not supported; remove it first"
            )
        operands = instruction.get("args", [])
        operation = Operation(
            opcode,
            [Constant(instruction["value"], type)] if opcode == "const" else operands,
            {instruction["dest"]: type} if "dest" in instruction else {},
            instruction.get("labels", []),
            callee=" ".join(instruction.get("funcs", [])),
            payload={key: instruction[key] for key in instruction if key not in _KNOWN_FIELDS},
        )
        return [] if opcode == "nop" else [operation]

    def lower(self, function: Json, body: Body) -> Json:
        code: list[Json] = []
        for block in body.blocks:
            code += [{"label": block.label}, *map(self._instruction, block.instructions)]
        if code[-1] == {"op": "ret"}:
            code.pop()  # Falling off the end does the same, and is free.
        parameters = [{"name": name, "type": type} for name, type in body.parameters.items()]
        return {**function, "args": parameters, "instrs": code}

    def _instruction(self, operation: Operation) -> Json:
        fields = {"args": operation.operands, "labels": operation.targets}
        fields["funcs"] = operation.callee.split()
        instruction: Json = {key: list(value) for key, value in fields.items() if value}
        instruction["op"] = operation.opcode
        for name, type in operation.results.items():
            instruction |= {"dest": name, "type": type}
        if operation.opcode == "const":
            instruction["value"] = instruction.pop("args")[0].value
        return {**instruction, **(operation.payload or {})}

    def replace(self, module: Json, old: Json, new: Json) -> None:
        module["functions"] = [new if each is old else each for each in module["functions"]]
