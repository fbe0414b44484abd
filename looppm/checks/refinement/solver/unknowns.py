"""The symbolic input that both versions share, and the way from a solution back to an `Input`.

A proof must cover all that is `possible`. A counterexample must also be `replayable`: its objects
lie where the interpreter puts them, and all its free choices are one number.
"""

from collections.abc import Hashable
from typing import Any, NamedTuple

from looppm import ir
from looppm.checks.refinement.inputs import PLAIN_POISON, Input, Versions
from looppm.checks.refinement.solver.terms import Model, Solver, Term
from looppm.checks.refinement.solver.values import CELL_WIDTH, Extent, Scalar
from looppm.fold.integers import signed
from looppm.interpreter.encoding import width_of
from looppm.interpreter.values import build, unsupported

_WIDEST = 128
_MOST_NOTES = 8
_NEAR = 64


class Load(NamedTuple):
    """A read that a run makes if `is_made` holds."""

    is_made: Term
    address: Term
    size: int


class Unknowns:
    """The arguments, globals, memory and free choices of one call."""

    def __init__(self, versions: Versions, solver: Solver) -> None:
        self.solver, self._versions, self._layout = solver, versions, Input()
        self._width = width_of(ir.PointerType(), versions.layout)
        self.possible = self.replayable = solver.true
        self.is_roomy = solver.true
        """Whether the objects are large and writable, which needs no mention in a report."""
        self.memory = solver.array(self._width, CELL_WIDTH)
        self.some_address = solver.variable(self._width)
        self.loads: list[Load] = []
        self._objects: dict[str, Extent] = {}
        self._globals: dict[Hashable, Scalar] = {}
        self._choices: dict[Hashable, Term] = {}
        self._choice = solver.variable(_WIDEST)
        types = enumerate(versions.before.routine.signature.parameters)
        self.arguments = {n: self._argument(n, type) for n, type in types if is_modeled(type)}

    def zero(self, type: ir.Type) -> Scalar:
        """Zero, or the null pointer."""
        if not is_modeled(type):
            raise unsupported(f"the type {type}")
        zero, false = (
            self.solver.number(0, width_of(type, self._versions.layout)),
            self.solver.false,
        )
        is_pointer = isinstance(type, ir.PointerType)
        return Scalar(zero, false, Extent(zero, zero, false, false) if is_pointer else None)

    def choice(self, key: Hashable, width: int) -> Term:
        """The bits that a `freeze` yields for poison. Equal keys get the same."""
        if key not in self._choices:
            self._choices[key] = self.solver.variable(width)
            self.replayable &= self._choices[key].equals(self._choice.resized(width))
        return self._choices[key]

    def address_of(self, variable: ir.GlobalVariable) -> Scalar:
        """The pointer to a global that may hold anything."""
        assert variable.parent is not None
        pointee, name = variable.parent.dialect.pointers.pointee(variable), f"@{variable.name}"
        if variable.is_constant or not pointee.dereferenceable or not is_modeled(variable.type):
            raise unsupported("a global that is constant or may be absent")
        key = (name, pointee.size, pointee.dereferenceable, pointee.alignment)
        if key not in self._globals:
            self._globals[key] = pointer = self._pointer(self.solver.false)
            assert pointer.extent is not None
            self.possible &= pointer.reaches(pointee.dereferenceable)
            self.possible &= pointer.is_aligned(pointee.alignment)
            if pointee.size is not None:
                self.possible &= pointer.extent.is_writable
            self.replayable &= self._is_in(pointer, name) & pointer.bits.equals(self._base(name))
        return self._globals[key]

    def _argument(self, index: int, type: ir.Type) -> Scalar:
        poison, name = self.solver.variable(), f"arg{index}"
        if isinstance(type, ir.IntegerType):
            return Scalar(self.solver.variable(type.width), poison)
        pointer, names = self._pointer(poison), [name]
        if not self._versions.is_exclusive(name):
            names += [each for each in self._objects if not self._versions.is_exclusive(each)]
            names += self._versions.variables
        is_placed = self.zero(type).is_refined_by(pointer._replace(poison=self.solver.false))
        for each in dict.fromkeys(names):
            is_near = (pointer.bits - (self._base(each) - _NEAR)).at_most(2 * _NEAR)
            is_placed |= self._is_in(pointer, each) & is_near
        self.replayable &= is_placed
        return pointer

    def _pointer(self, poison: Term) -> Scalar:
        """Any pointer. No object has the address zero, wraps around, or takes half of memory."""
        address, low, high = (self.solver.variable(self._width) for _ in range(3))
        self.possible &= low.at_most(high) & ~(high - low).is_negative
        self.possible &= ~low.equals(0) | high.equals(0)
        extent = Extent(low, high, self.solver.variable(), self.solver.variable())
        return Scalar(address, poison, extent)

    # The interpreter's objects

    def _base(self, name: str) -> int:
        return self._versions.base_of(name, self._layout)

    def _is_in(self, pointer: Scalar, name: str) -> Term:
        """Whether `pointer` has the extent of the interpreter's object `name`."""
        if name not in self._objects:
            self._objects[name] = self._extent(name)
        assert pointer.extent is not None
        return pointer.extent.equals(self._objects[name])

    def _extent(self, name: str) -> Extent:
        base, reach, true = self._base(name), self._versions.span // 4, self.solver.true
        variable = self._versions.before.program.variables.get(name[1:]) if name[0] == "@" else None
        ends = (0, variable.size or reach) if variable else (-reach, reach)
        low, high = (self.solver.number(base + each, self._width) for each in ends)
        usual = Extent(low, high, true, true)
        has_its_own_size = "writable" in self._versions.parameters.get(name, ())
        if name[0] == "@" or has_its_own_size or self._versions.is_exclusive(name):
            return usual
        low, high = self.solver.variable(self._width), self.solver.variable(self._width)
        extent = Extent(low, high, true, self.solver.variable())
        is_small = (low - (base - _NEAR)).at_most(_NEAR) & (high - base).at_most(_NEAR)
        self.replayable &= is_small | extent.equals(usual)
        self.is_roomy &= extent.equals(usual)
        return extent

    def input_of(self, model: Model) -> Input:
        """The input that a solution of `replayable` stands for."""
        input = Input(objects=list(self._layout.objects), choice=model(self._choice))
        for index, type in enumerate(self._versions.before.routine.signature.parameters):
            value = self.arguments.get(index)
            plain: Any = build(type, lambda _: 0) if value is None else _plain(value, model)
            input.arguments.append(plain)
            if value and value.extent and plain != PLAIN_POISON:
                name, _ = self._place(plain)
                input.aliased += [name] if name not in ("", f"arg{index}") else []
        self._add_limits(input, model)
        self._add_memory(input, model)
        return input

    def _add_limits(self, input: Input, model: Model) -> None:
        used = {self._place(each)[0] for each in input.arguments if isinstance(each, int)}
        for name in (each for each in self._objects if each in used):
            low, high, _, is_writable = map(model, self._objects[name])
            if name[0] != "@" and high - low <= 2 * _NEAR:
                input.bounds[name] = [low - self._base(name), high - self._base(name)]
            input.read_only += [] if is_writable else [name]

    def _add_memory(self, input: Input, model: Model) -> None:
        notes: dict[str, None] = {}
        for load in [*self.loads, Load(self.solver.true, self.some_address, 1)]:
            name, start = self._place(model(load.address))
            if not name or not model(load.is_made):
                continue
            cells = [self._cell(load.address + offset, model) for offset in range(load.size)]
            input.memory.setdefault(name, {}).update(enumerate(cells, start))
            if load.address is not self.some_address:
                notes[f"i{8 * load.size} at {name}{start:+} = {_number_in(cells)}"] = None
        input.notes = list(notes)[:_MOST_NOTES]

    def _cell(self, address: Term, model: Model) -> Any:
        cell = model(self.memory.apply("ARRAY_SELECT", address))
        return PLAIN_POISON if cell >> 8 else cell

    def _place(self, address: int) -> tuple[str, int]:
        """The object in which `address` lies, if any, and how far into it."""
        index, objects = address // self._versions.span - 1, self._layout.objects
        if not 0 <= index < len(objects):
            return "", 0
        return objects[index], address - self._base(objects[index])


def is_modeled(type: ir.Type) -> bool:
    """Whether the solver has values of `type`."""
    return type.width <= _WIDEST if isinstance(type, ir.IntegerType) else type == ir.PointerType()


def _plain(value: Scalar, model: Model) -> Any:
    return PLAIN_POISON if model(value.poison) else model(value.bits)


def _number_in(cells: list[Any]) -> object:
    if PLAIN_POISON in cells:
        return PLAIN_POISON
    return signed(int.from_bytes(bytes(cells), "little"), 8 * len(cells))
