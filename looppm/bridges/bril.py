"""The bridge for Bril, the IR of Cornell's CS 6120, and a model for bridges of your own.

A program is Bril's JSON, as `json.load` gives it. What the tables do not name is opaque.
"""

from typing import Any

from looppm import ir
from looppm.bridges.bridge import Bridge
from looppm.bridges.bril_meanings import EFFECTS, MEANINGS
from looppm.bridges.bril_numbers import Json, read_literal, with_exact_literals
from looppm.bridges.code import Block, Body, Constant, Operation
from looppm.core.errors import InputError

_REFUSED = dict.fromkeys(("phi", "set", "get", "undef"), "SSA")
_REFUSED |= dict.fromkeys(("speculate", "commit", "guard"), "speculation")
_LIFTED_FIELDS = ("op", "args", "dest", "type", "labels")


class BrilBridge(Bridge):
    """Bril's JSON."""

    falls_through = frames_are_invisible = True
    types = {"int": ir.IntegerType(64), "bool": ir.BOOLEAN, "float": ir.FloatType("double", 64)}
    operations = {
        None: {"const": "const", "id": "copy", "jmp": "jump", "br": "branch", "ret": "return"}
        | {"call": "call", "load": "load", "store": "store", "ptradd": "offset"},
        "int": {"add": "add", "sub": "sub", "mul": "mul", "div": "sdiv"}
        | {"eq": "eq", "lt": "slt", "le": "sle", "gt": "sgt", "ge": "sge"},
        "bool": {"and": "and", "or": "or", "not": "not"},
        "float": {"fadd": "fadd", "fsub": "fsub", "fmul": "fmul", "fdiv": "fdiv"}
        | {"feq": "oeq", "flt": "olt", "fle": "ole", "fgt": "ogt", "fge": "oge"},
    }
    effects = EFFECTS
    meanings = MEANINGS

    def lift_type(self, type: Any) -> ir.Type:
        if type == "any":
            raise InputError("Bril's dynamic extension is not supported")
        if isinstance(type, dict) and "ptr" in type:
            return ir.PointerType(pointee=self.lift_type(type["ptr"]))
        return super().lift_type(type)

    def functions(self, module: Json) -> dict[str, Json]:
        return {function["name"]: function for function in module["functions"]}

    def read(self, function: Json) -> Body:
        code: list[Json] = []
        blocks = [Block("", code)]
        for item in function.get("instrs", []):
            if "label" in item:
                code = []
                blocks.append(Block(item["label"], code))
            else:
                code.append(item)
        parameters = {each["name"]: each["type"] for each in function.get("args", [])}
        return Body(parameters, function.get("type"), blocks)

    def lift(self, instruction: Json) -> list[Operation]:
        opcode, type = instruction["op"], instruction.get("type")
        if opcode in _REFUSED:
            raise InputError(f"Bril's {_REFUSED[opcode]} extension is not supported")
        operands, labels = instruction.get("args", []), instruction.get("labels", [])
        if opcode == "const":
            operands = [Constant(read_literal(instruction), type)]
        results = {instruction["dest"]: type} if "dest" in instruction else {}
        callee = instruction["funcs"][0] if opcode == "call" else ""
        rest = {key: instruction[key] for key in instruction if key not in _LIFTED_FIELDS}
        operation = Operation(opcode, operands, results, labels, callee=callee, payload=rest)
        return [] if opcode == "nop" else [operation]

    def lower(self, function: Json, body: Body) -> Json:
        labels = {item["label"]: item for item in function.get("instrs", []) if "label" in item}
        code: list[Json] = []
        for block in body.blocks:
            code.append(labels.get(block.label, {"label": block.label}))
            code += map(self._instruction, block.instructions)
        if code[-1].get("op") == "ret" and "args" not in code[-1]:
            code.pop()  # Falling off the end does the same, and is free.
        old = {each["name"]: each for each in function.get("args", [])}
        args = [{**old.get(n, {}), "name": n, "type": t} for n, t in body.parameters.items()]
        new = {key: function[key] for key in function if key != "type"}
        new |= {"type": body.result} if body.result else {}
        return with_exact_literals({**new, "args": args, "instrs": code})

    def _instruction(self, operation: Operation) -> Json:
        instruction: Json = {"op": operation.opcode, **(operation.payload or {})}
        for name, type in operation.results.items():
            instruction |= {"dest": name, "type": type}
        if operation.opcode == "const":
            return {**instruction, "value": operation.operands[0].value}
        # Any other `Constant` is one that nothing will read.
        names = [each if isinstance(each, str) else "unread" for each in operation.operands]
        callees = [operation.callee] if operation.callee else []
        lists = {"args": names, "labels": list(operation.targets), "funcs": callees}
        return instruction | {key: items for key, items in lists.items() if items}

    def replace(self, module: Json, old: Json, new: Json) -> None:
        module["functions"] = [new if each is old else each for each in module["functions"]]
