"""The machine that runs a translated program.

It keeps its own stack of calls, so a program may recurse as deeply as it likes. Whatever the IR
leaves open is a method: what `undef` is, and what a function without a body does. This machine
takes zero and a small C library; the refinement check has other answers.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

from looppm import ir
from looppm.interpreter.code import (
    MACHINE,
    RESULT,
    Access,
    Call,
    Frame,
    Invocation,
    Routine,
    Segment,
    Site,
)
from looppm.interpreter.encoding import from_bits
from looppm.interpreter.library import call_library
from looppm.interpreter.memory import Memory
from looppm.interpreter.program import Program, evaluate, initialize
from looppm.interpreter.values import (
    NOWHERE,
    Ending,
    Kind,
    MemoryObject,
    Pointer,
    Stop,
    Token,
    Unknown,
    known,
    undefined,
    unsupported,
)


class _Activation(NamedTuple):
    """A call that has not returned, and the segment of its caller that waits for it."""

    routine: Routine
    frame: Frame
    stack_height: int
    variables: dict[Hashable, Any]
    caller: Segment | None


class Machine(Memory):
    """The state of one run. The meaning of an operation is given this as its first argument."""

    def __init__(self, program: Program, step_limit: int) -> None:
        super().__init__(program.dialect.layout)
        self.program = program
        """The translated module."""
        self.steps_left = step_limit
        """How many more instructions it may execute."""
        self.output = bytearray()
        """What the program has printed."""
        self.counts: defaultdict[Segment, int] = defaultdict(int)
        """How often each piece of translated code has started."""
        self.gaps: dict[str, int] = {}
        """By how much each test for equality with a constant last missed."""
        self.watcher: Callable[[Site, Any], None] | None = None
        """If set, it is called with each instruction of the outermost call, and its result."""
        self.last_place = ""
        """The `ret` that ended the run."""
        self._globals: dict[str, Pointer] = {}
        self._frames: dict[Routine, Frame] = {}
        self._calls: list[_Activation] = []

    # Running

    def run(self, routine: Routine, arguments: Sequence[Any]) -> Any:
        """The result of a call of `routine`. Any other ending raises `Stop`."""
        following: Any = self._enter(routine, list(arguments), None)
        while True:
            try:
                segment, following = self._run_segments(following, self._calls[-1].frame)
                if following is not None:
                    following = self._enter(following.routine, following.arguments, segment)
                    continue
                self.last_place = segment.sites[-1].text
                caller, result = self._calls[-1].caller, self._leave()
                if caller is None:
                    return result
                following = caller.resume(self._calls[-1].frame, result)
            except Stop as stop:
                stop.place = stop.place or self._segment.sites[-1].text
                following = self._unwind(stop)

    def _run_segments(self, following: Any, frame: Frame) -> tuple[Segment, Invocation | None]:
        """Go on until the function returns, or calls one that has a body."""
        counts, watcher = self.counts, self.watcher if len(self._calls) == 1 else None
        while True:
            self._segment = segment = following
            counts[segment] += 1
            self.steps_left -= segment.cost
            if self.steps_left < 0:
                raise Stop(Ending.OUT_OF_STEPS)
            try:
                if watcher is None:
                    for step in segment.steps:
                        following = step(frame)
                else:
                    for step, site in zip(segment.steps, segment.sites, strict=True):
                        following = step(frame)
                        watcher(site, frame[site.slot])
            except Stop as stop:
                stop.place = segment.sites[segment.steps.index(step)].text
                raise
            if type(following) is not Segment:
                return segment, following

    def _enter(self, routine: Routine, arguments: list[Any], caller: Segment | None) -> Segment:
        if routine not in self._frames:
            self._frames[routine] = frame = routine.frame.copy()
            frame[MACHINE] = self
            for slot, constant in routine.linked.items():
                frame[slot] = evaluate(constant, self)
        frame, height = self._frames[routine].copy(), self.stack_height
        arguments = self.passed(routine, arguments)
        for index, attributes in enumerate(routine.parameter_attributes):
            if caller and attributes and isinstance(type := attributes.get("byval"), ir.Type):
                arguments[index] = self._copy_of(arguments[index], type)
            frame[RESULT + 1 + index] = arguments[index]
        self._calls.append(_Activation(routine, frame, height, {}, caller))
        return routine.blocks[0].start

    def _copy_of(self, pointer: Any, type: ir.Type) -> Pointer:
        size = self.layout.allocated_size(type) or 0
        copy = self.allocate(size, "a copied argument", storage="stack", alignment=256)
        self.spend(size // 8)
        self.write_cells(copy, self.read_cells(pointer, size))
        return copy

    def _leave(self) -> Any:
        routine, frame, height, _, _ = self._calls.pop()
        self.release_stack(height)
        if "noreturn" in routine.attributes:
            raise undefined(f"@{routine.name} returns, though it is noreturn")
        place = f"the promise about the result of @{routine.name}"
        return routine.result_promise.apply(self, frame[RESULT], routine.signature.result, place)

    def _unwind(self, stop: Stop) -> Segment:
        """The handler that catches `stop`. If there is none, it goes on."""
        segment: Segment | None = self._segment
        while stop.ending is Ending.UNWOUND and segment is not None:
            if segment.handler is not None:
                handler: Segment = segment.handler(self._calls[-1].frame)
                return handler
            routine, _, height, _, segment = self._calls.pop()
            self.release_stack(height)
            if "nounwind" in routine.attributes:
                stop.ending, stop.reason = Ending.UNDEFINED, f"@{routine.name} is nounwind"
        raise stop

    def spend(self, steps: int) -> None:
        """Count the work of an instruction that does as much as `steps` ordinary ones."""
        self.steps_left -= steps
        if self.steps_left < 0:
            raise Stop(Ending.OUT_OF_STEPS)

    @property
    def frame(self) -> Frame:
        """The values of the innermost call."""
        return self._calls[-1].frame

    @property
    def variables(self) -> dict[Hashable, Any]:
        """Room for whatever a dialect keeps for each call of a function."""
        return self._calls[-1].variables

    # Calls

    def routine_at(self, callee: Any, call: Call) -> Routine:
        """The function that the value `callee` leads to, or a stand-in for an unknown one."""
        is_assembly = isinstance(known(callee, "a call of"), Token)
        if not is_assembly and callee.target.storage == "global":
            routine = self.program.routines.get(callee.target.name[1:])
            if routine is None or callee.offset or callee.target is NOWHERE:
                raise undefined(f"a call of {callee}, which is no function")
            parameters = routine.signature.parameters
            is_fit = parameters == tuple(call.argument_types[: len(parameters)])
            if not is_fit or call.type not in (ir.VOID, routine.signature.result):
                raise unsupported("a call with another signature than its callee's")
            return routine
        return Routine(repr(callee), ir.FunctionType(call.type, ()))

    def runs_body_of(self, routine: Routine) -> bool:
        """Whether a call of `routine` runs the code that the module has for it."""
        return bool(routine.blocks)

    def passed(self, routine: Routine, arguments: list[Any]) -> list[Any]:
        """The `arguments` as `routine` gets them, under the promises about its parameters."""
        for index, promise in enumerate(routine.promises):
            type, place = routine.signature.parameters[index], "the promise about a parameter"
            arguments[index] = promise.apply(self, arguments[index], type, place)
        return arguments

    def call_outside(self, call: Call, routine: Routine, arguments: list[Any]) -> Any:
        """The result of a function that has no body."""
        return call_library(self, routine.name, call, arguments)

    def print(self, text: str | bytes) -> None:
        """Add `text` to the program's output."""
        self.output += text.encode() if isinstance(text, str) else text

    # Memory

    def load(self, pointer: Any, access: Access) -> Any:
        """The value at `pointer`."""
        codec = access.codec
        return codec.decode(self, self.read_cells(pointer, codec.size, access))

    def store(self, pointer: Any, access: Access, value: Any) -> None:
        """Put `value` at `pointer`."""
        self.write_cells(pointer, access.codec.encode(value), access.alignment)

    def address_of(self, name: str) -> Pointer:
        """The address of a global. Its object is made when it is first needed."""
        if name in self._globals:
            return self._globals[name]
        variable = self.program.variables.get(name)
        if variable and variable.is_alias:
            self._globals[name] = Pointer(NOWHERE, 0)  # An alias might lead back to itself.
            if variable.initializer is None:
                raise unsupported(f"@{name}")
            self._globals[name] = evaluate(variable.initializer, self)
            return self._globals[name]
        target = self.global_object(name)
        self._globals[name] = Pointer(target, 0)
        if variable and variable.initializer and target.blank is not None:
            initialize(target, variable.initializer, self)
        return self._globals[name]

    def global_object(self, name: str) -> MemoryObject:
        """A new object for the global `name`. It is initialized unless its `blank` is None."""
        variable = self.program.variables.get(name)
        if variable is None:
            # It is a function, or the one array of an IR whose addresses are integers.
            size = 0 if name in self.program.routines else 1 << (self.address_width - 3)
        else:
            size = variable.size or 0
        alignment = variable.alignment if variable else 1
        target = self.allocate(size, f"@{name}", storage="global", alignment=alignment).target
        target.blank = None if variable and variable.initializer is None else 0
        target.is_writable = not (variable and variable.is_constant)
        return target

    # Free choices

    def spread(self, unknowns: Sequence[Unknown], *, may_be_poison: bool) -> Unknown | None:
        """What an operation on `unknowns` yields; or None if they are to be given values."""
        return next((each for each in unknowns if each.kind is Kind.POISON), None)

    def settle(self, value: Any, type: ir.Type) -> Any:
        """`value` or, if that is unknown, some scalar of `type`."""
        return from_bits(0, type, self) if isinstance(value, Unknown) else value

    def approximate(self, value: Any, place: str) -> Any:
        """The result of an operation that may yield `value`, but may also yield another."""
        return value

    def decide(self, value: Unknown, count: int) -> int:
        """Which of `count` ways a branch on an arbitrary `value` goes."""
        return 0
