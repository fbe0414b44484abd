"""Translating a function into closures, once.

Each value gets a slot of the frame, and each instruction a step that applies its meaning to the
slots of its operands. Phis are copies on the edges. An instruction that has no meaning becomes a
step that says so, and therefore matters only to a run that reaches it.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from looppm import ir
from looppm.fold import floats
from looppm.interpreter import accesses, steps
from looppm.interpreter.code import (
    MACHINE,
    RESULT,
    BlockCode,
    Call,
    Frame,
    Routine,
    Segment,
    Site,
    Step,
)
from looppm.interpreter.computations import Computation, meaning_of, on_integers
from looppm.interpreter.promises import alias_claim, as_attributes, promised_by
from looppm.interpreter.values import Meaning, Stop, unsupported
from looppm.ir import opcodes
from looppm.ir.attributes import NO_ATTRIBUTES
from looppm.ir.library import library_function


def translate(function: ir.Function) -> Routine:
    """`function` as it is now."""
    names = function.dialect.local_names(function) if function.entry else {}
    known = library_function(function)
    routine = Routine(
        function.name,
        function.signature,
        function.attributes,
        function.result_attributes,
        [each.attributes for each in function.arguments],
        [names.get(each, "") for each in function.arguments],
        function.is_interposable,
        function.linkage,
        known if known and known.fits(function) else None,
    )
    if function.entry is not None:
        _Translation(function, routine, dict(names)).run()
    return routine


class _Translation:
    def __init__(self, function: ir.Function, routine: Routine, names: dict[Any, str]) -> None:
        self._function, self._dialect = function, function.dialect
        self._routine, self._names = routine, names
        self._starts = {block: Segment() for block in function.blocks}
        self._slots: dict[ir.Value, int] = {}
        routine.frame = [None] * (RESULT + 1)
        for argument in function.arguments:
            self._slot(argument)

    def run(self) -> None:
        dialect = self._dialect
        self._routine.must_progress = dialect.must_progress(self._function) or any(
            "mustprogress" in dialect.loop_hints(block) for block in self._starts
        )
        for block, start in self._starts.items():
            self._segment, lines = start, []
            for instruction in block:
                lines.append(self._dialect.instruction_text(instruction, self._names))
                if not instruction.is_phi:
                    self._add(instruction, lines[-1])
            self._routine.blocks.append(BlockCode(self._names[block], tuple(lines), start))

    def _slot(self, value: ir.Value) -> int:
        if value in self._slots:
            return self._slots[value]
        routine = self._routine
        slot = self._slots[value] = len(routine.frame)
        routine.frame.append(None)
        is_supported = isinstance(value.type, ir.IntegerType) or floats.is_supported(value.type)
        if isinstance(value, ir.IntegerConstant | ir.FloatConstant) and is_supported:
            routine.frame[slot], routine.numbers[value] = value.value, None
        elif isinstance(value, ir.Constant):
            routine.linked[slot] = value
            routine.references |= {e.name: None for e in ir.globals_in([value], self._dialect)}
        return slot

    def _add(self, instruction: ir.Instruction, text: str) -> None:
        segment = self._segment
        site = Site(
            text, self._names.get(instruction, ""), instruction.type, self._slot(instruction)
        )
        try:
            step = self._step(instruction, site, list(map(self._slot, instruction.operands)))
        except Stop as refusal:
            step = steps.stop(refusal.ending, refusal.reason)
        segment.steps.append(step)
        segment.sites.append(site)
        segment.cost += 1

    def _step(self, instruction: ir.Instruction, site: Site, operands: list[int]) -> Step:
        opcode = instruction.opcode
        if opcode in ("icmp", "switch", "smin", "smax", "umin", "umax"):
            numbers = (e.signed for e in instruction.operands if isinstance(e, ir.IntegerConstant))
            self._routine.thresholds |= dict.fromkeys(numbers)
        if opcode in opcodes.TERMINATORS:
            return self._terminator(instruction, operands)
        if opcode in opcodes.COMPUTATIONS:
            computation = Computation.of(instruction, self._dialect.layout, site.text)
            meaning = self._with_traps(meaning_of(computation), instruction)
            if instruction.type.scalar is instruction.type and (fast := on_integers(computation)):
                is_equality = instruction.predicate in ("eq", "ne")
                is_probed = is_equality and isinstance(instruction.operands[1], ir.Constant)
                make = steps.probe if is_probed else steps.compute
                return make(fast, meaning, operands, site)
            return steps.apply(meaning, operands, site.slot)
        own = self._access(instruction, site) or self._dialect.meaning(instruction, site.text)
        if own is None and opcode in ("call", "invoke"):
            return self._call(instruction, site, operands)
        if own is None or instruction.successors:
            raise unsupported(opcode)
        return steps.apply(own, operands, site.slot)

    def _with_traps(self, meaning: Meaning, instruction: ir.Instruction) -> Meaning:
        """Where a dialect says that a fault throws, the fault is a trap that one can see."""
        return steps.trapping(meaning) if instruction.effects.may_throw else meaning

    def _access(self, instruction: ir.Instruction, site: Site) -> Meaning | None:
        opcode = instruction.opcode
        if opcode in ("load", "store"):
            access = accesses.access_of(instruction, ir.accessed_type(instruction), site.text)
            self._routine.annotations.append(access.promise)
            make = accesses.load_meaning if opcode == "load" else accesses.store_meaning
            return self._with_traps(make(access), instruction)
        if opcode == "alloca":
            return accesses.alloca_meaning(instruction, site.name)
        if opcode in opcodes.MEMORY_TRANSFERS:
            return accesses.transfer_meaning(instruction)
        if opcode in opcodes.LIFETIME_MARKERS:
            return accesses.lifetime_meaning(opcode, site.text)
        return accesses.assume if opcode == "assume" else None

    # Control flow

    def _terminator(self, instruction: ir.Instruction, operands: list[int]) -> Step:
        edges = [self._edge(instruction.block, target) for target in instruction.blocks]
        match instruction.opcode, operands:
            case "br", []:
                return edges[0]
            case "br", [condition]:
                return steps.branch(condition, *edges)
            case "switch", [selector, *cases]:
                values = [self._routine.frame[each] for each in cases]
                return steps.switch(selector, edges[0], dict(zip(values, edges[1:], strict=True)))
            case "ret", _:
                return steps.leave(operands)
        return steps.unreachable

    def _edge(self, source: ir.Block, target: ir.Block) -> Step:
        copies = [(self._slot(phi), self._slot(phi.value_from(source))) for phi in target.phis]
        return steps.edge(copies, self._starts[target])

    def _call(self, instruction: ir.Instruction, site: Site, operands: Sequence[int]) -> Step:
        """A call ends its segment. One that has successors goes to the second if it unwinds."""
        call, segment = _call_of(instruction, site.text), self._segment
        self._routine.annotations += [call.attributes, call.promise]
        if instruction.blocks:
            onward, segment.handler = (self._edge(instruction.block, e) for e in instruction.blocks)
        else:
            self._segment = Segment()
            onward = steps.edge([], self._segment)
        segment.resume = _resumption(call, site.slot, onward)
        return steps.call(call, operands, segment)


def _call_of(call: ir.Instruction, place: str) -> Call:
    attributes = []
    for index in range(len(call.operands) - 1):
        try:
            attributes.append(call.argument_attributes(index))
        except IndexError:  # The operands of bundles follow the arguments.
            attributes.append(NO_ATTRIBUTES)
    attachments = call.attachments
    return Call(
        place,
        call.type,
        [each.type for each in call.operands[1:]],
        call.attributes,
        attributes,
        call.result_attributes,
        promised_by({**call.result_attributes, **as_attributes(attachments)}),
        alias_claim(attachments),
        has_handler=bool(call.blocks),
    )


def _resumption(call: Call, slot: int, onward: Step) -> Callable[[Frame, Any], Any]:
    def resume(frame: Frame, result: Any) -> Any:
        frame[slot] = call.promise.apply(frame[MACHINE], result, call.type, call.place)
        return onward(frame)

    return resume
