"""A strict checker and interpreter for the modules of a `Language`. It shares no code with looppm.

An integer is kept signed, a pointer is an allocation and an offset, and memory is a dictionary.
"""

import math
import operator
from typing import NamedTuple

from looppm.bridges import Constant
from support.bridged.languages import FLOAT_ORDERS, ORDERS

_COMPARISONS = (*ORDERS, *FLOAT_ORDERS)
_WATCHED_STEPS = 1500
"""In its last steps, a run looks for a state that it has been in before."""


class Outcome(NamedTuple):
    output: list
    ending: str
    """ "return", "endless", "out of fuel", or the kind of a trap."""
    has_overflowed: bool
    steps: int


class StopError(Exception):
    """The run ends."""


def _divide(a, b):
    if b == 0:
        raise StopError("division by zero")
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def _divide_floats(a, b):
    if b != 0:
        return a / b
    return math.nan if a == 0 or math.isnan(a) else math.copysign(math.inf, a) * math.copysign(1, b)


def _character(code):
    if not 0 <= code < 0xD800:
        raise StopError("no character")
    return chr(code)


_RELATIONS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}
_ON_SIGNED = {
    **{sign + name: test for sign in ("", "s", "o", "c") for name, test in _RELATIONS.items()},
    **{f + name: getattr(operator, name) for f in ("", "f") for name in ("add", "sub", "mul")},
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "not": operator.invert,
    "neg": operator.neg,
    "shl": operator.lshift,
    "ashr": operator.rshift,
    "smin": min,
    "smax": max,
    "sdiv": _divide,
    "fdiv": _divide_floats,
    "char2int": ord,
    "int2char": _character,
    "srem": lambda a, b: a - _divide(a, b) * b,
    **dict.fromkeys(("const", "copy", "convert.signed"), lambda value: value),
    "select": lambda condition, a, b: a if condition else b,
}
_ON_UNSIGNED = {f"u{name}": _ON_SIGNED[f"s{name}"] for name in ("lt", "le", "gt", "ge")}
_ON_UNSIGNED |= {f"u{name}": _ON_SIGNED[f"s{name}"] for name in ("div", "rem", "min", "max")}
_ON_UNSIGNED["lshr"] = operator.rshift


def wrapped(number, width):
    """`number` as a signed integer of `width` bits. A single bit is 0 or 1."""
    half = 1 << width - 1
    return number & 1 if width == 1 else (number + half) % (2 * half) - half


def exact(opcode, operands, width):
    """The result of an operation that has no effect, before it is wrapped."""
    if opcode in _ON_UNSIGNED:
        return _ON_UNSIGNED[opcode](*(each % (1 << width) for each in operands))
    return _ON_SIGNED[opcode](*operands)


# Checking


def check(module, language):
    """Assert that `module` is well typed, and has only what `language` has. Return the types."""
    return {name: _check_function(body, module, language) for name, body in module.items()}


def _check_function(body, module, language):
    operations = [each for block in body.blocks for each in block.instructions]
    declarations = [body.parameters, *(block.parameters for block in body.blocks)]
    types = {}
    for declared in declarations + [each.results for each in operations]:
        for name, type in declared.items():
            assert name not in types or language.form == "copies", f"{name} is assigned twice"
            assert types.setdefault(name, type) == type, f"{name} has two types"
    blocks = {block.label: block for block in body.blocks}
    assert len(blocks) == len(body.blocks)

    def type_of(operand):
        return operand.type if isinstance(operand, Constant) else types[operand]

    for each in operations:
        given, result = list(map(type_of, each.operands)), next(iter(each.results.values()), None)
        known = language.operations
        assert each.opcode in {*known[None], *known.get((*given, None)[0], ()), "free"} | {
            *language.effects
        }, f"there is no such operation: {each}"
        signature = _signature(each, given, result, body, module, language)
        assert (given, result) == signature, f"wrong types: {each}"
        if not language.has_immediates and each.opcode not in ("const", "switch"):
            assert all(getattr(e, "value", None) is None for e in each.operands), f"{each}"
        assert all(label in blocks for label in each.targets)
        if language.form == "arguments":
            passed = [list(map(type_of, arguments)) for arguments in each.arguments]
            assert passed == [list(blocks[label].parameters.values()) for label in each.targets]
    return types


def _signature(operation, given, result, body, module, language):
    truth, pointer = language.truth, language.pointer
    match operation.opcode:
        case "call":
            callee = module[operation.callee]
            return list(callee.parameters.values()), result and callee.result
        case "return":
            return [body.result] if body.result else [], None
        case "print":
            return given, None
        case "switch":
            return given[:1] * len(operation.targets), None
        case "phi":
            return [result] * len(operation.targets), result
        case "select":
            return [truth, result, result], result
        case "convert.signed":
            return given[:1], result
        case "const" | "copy" | "not" | "neg":
            return [result], result
        case opcode if opcode in _COMPARISONS:
            return given[:1] * 2, None if language.compares_in_branches else truth
    assert operation.opcode != "branch" or not language.compares_in_branches
    return {
        "jump": ([], None),
        "unreachable": ([], None),
        "branch": ([truth], None),
        "alloc": (["int"], pointer),
        "free": ([pointer], None),
        "load": ([pointer], "int"),
        "store": ([pointer, "int"], None),
        "offset": ([pointer, language.index], pointer),
        "char2int": (["char"], "int"),
        "int2char": (["int"], "char"),
        "clt": (["char", "char"], truth),
    }.get(operation.opcode, ([result, result], result))


# Running


class Machine:
    """Runs one module, once it is checked."""

    def __init__(self, module, language):
        self._module, self._language, self._types = module, language, check(module, language)
        self._widths = {"int": language.width, "long": 64, "bool": 1}

    def run(self, arguments, fuel=6000):
        """What `main` does."""
        self._output, self._memory, self._allocations = [], {}, {}
        self._fuel, self._has_overflowed, self._changes = fuel, False, 0
        try:
            self._call("main", arguments)
            ending = "return"
        except StopError as stop:
            ending = str(stop)
        return Outcome(self._output, ending, self._has_overflowed, fuel - self._fuel)

    def _call(self, name, arguments):
        body, types = self._module[name], self._types[name]
        positions = {block.label: index for index, block in enumerate(body.blocks)}
        variables, seen = dict(zip(body.parameters, arguments, strict=True)), set()
        position, previous, passed = 0, None, []
        while position < len(body.blocks):
            block = body.blocks[position]
            variables |= zip(block.parameters, passed, strict=True)
            phis = [each for each in block.instructions if each.opcode == "phi"]
            variables |= {
                next(iter(phi.results)): _read(phi.operands[phi.targets.index(previous)], variables)
                for phi in phis
            }
            if self._fuel < _WATCHED_STEPS:
                if (state := (position, self._changes, str(variables.values()))) in seen:
                    raise StopError("endless")
                seen.add(state)
            previous, position = block.label, position + 1
            for each in block.instructions[len(phis) :]:
                self._fuel -= 1
                if self._fuel <= 0:
                    raise StopError("out of fuel")
                values = [_read(operand, variables) for operand in each.operands]
                if each.opcode == "return":
                    return values[0] if values else None
                result = self._compute(each, values, types)
                if each.targets:
                    position = positions[each.targets[result]]
                    operands = each.arguments[result] if each.arguments else []
                    passed = [_read(operand, variables) for operand in operands]
                    break
                for variable in each.results:
                    variables[variable] = result
            else:
                assert self._language.falls_through, f"{block.label} has no end"
        if body.result is not None:
            raise StopError("no result")
        return None

    def _compute(self, operation, values, types):
        """Its result, or the index of the target that it goes to."""
        match operation.opcode, values:
            case "jump", _:
                return 0
            case "branch", [condition]:
                return 0 if condition else 1
            case "switch", [selector, *cases]:
                return cases.index(selector) + 1 if selector in cases else 0
            case "unreachable", _:
                raise StopError("unreachable")
            case "call", _:
                return self._call(operation.callee, values)
            case "print", _:
                return self._output.append(
                    repr([int(e) if isinstance(e, int) else e for e in values])
                )
            case "alloc" | "free" | "load" | "store" | "offset", _:
                return getattr(self, f"_{operation.opcode}")(*values)
        first = operation.operands[0]
        width = self._widths.get(first.type if isinstance(first, Constant) else types[first])
        result = exact(operation.opcode, values, width)
        if operation.targets:
            return 0 if result else 1
        (type,) = operation.results.values()
        if type not in self._widths or result is None:
            return result
        fitted = wrapped(result, self._widths[type])
        self._has_overflowed |= fitted != result and operation.opcode in ("add", "sub", "mul")
        return fitted

    def _alloc(self, count):
        stride, number = self._language.stride, len(self._allocations)
        if self._language.pointer == "ptr":
            cells = [(number, index * stride) for index in range(count)]
        else:
            cells = [(number * (count + 2) + index + 4) * stride for index in range(count)]
        self._allocations[cells[0]] = cells
        self._memory |= dict.fromkeys(cells)
        return cells[0]

    def _free(self, pointer):
        if pointer not in self._allocations or pointer not in self._memory:
            raise StopError("bad free")
        for cell in self._allocations[pointer]:
            del self._memory[cell]

    def _offset(self, pointer, index):
        return pointer[0], wrapped(pointer[1] + index, self._widths[self._language.index])

    def _load(self, pointer):
        if self._memory.get(pointer) is None:
            raise StopError("bad load")
        return self._memory[pointer]

    def _store(self, pointer, value):
        if pointer not in self._memory:
            raise StopError("bad store")
        self._changes += self._memory[pointer] != value
        self._memory[pointer] = value


def _read(operand, variables):
    if isinstance(operand, Constant):
        return operand.value
    if operand not in variables:
        raise StopError("unassigned variable")
    return variables[operand]
