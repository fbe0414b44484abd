"""Writing instructions: one method for each form, as in the reader."""

from collections import Counter
from collections.abc import Callable, Iterable

from looppm.ir import VOID, ArrayType, Instruction, OpaqueType, PointerType, Value, opcodes
from looppm.llvm import intrinsics, syntax
from looppm.llvm.details import AtomicDetails
from looppm.llvm.writer.calls import CONTINUATION, CallWriter
from looppm.llvm.writer.values import ValueWriter


class InstructionWriter:
    """Spells instructions. Each form's method gives what follows the opcode and the flags."""

    def __init__(self, values: ValueWriter, calls: CallWriter) -> None:
        self._values = values
        self._type, self._value, self._typed = values.type, values.value, values.typed
        self._whole_forms: dict[str, Callable[[Instruction], str]] = {
            **dict.fromkeys(syntax.CALLS, calls.call),
            **dict.fromkeys(intrinsics.NEUTRAL, calls.neutral_operation),
            "landingpad": self._landingpad,
        }
        """The forms that put something before the opcode or the flags, and so spell those too."""
        self._forms: dict[str, Callable[[Instruction], str]] = {
            **dict.fromkeys(syntax.BINARY | opcodes.COMPARISONS, self._binary),
            **dict.fromkeys(opcodes.CASTS, self._cast),
            **dict.fromkeys(("extractvalue", "insertvalue"), self._member_access),
            **dict.fromkeys(("atomicrmw", "cmpxchg", "fence"), self._atomic_update),
            **dict.fromkeys(("catchpad", "cleanuppad"), self._funclet_pad),
            "getelementptr": self._getelementptr,
            "phi": self._phi,
            "alloca": self._alloca,
            "load": self._load,
            "store": self._store,
            "va_arg": self._va_arg,
            "ret": self._return,
            "switch": self._switch,
            "indirectbr": self._indirect_branch,
            "catchswitch": self._catchswitch,
            "catchret": self._catchret,
            "cleanupret": self._cleanupret,
        }

    def text(self, instruction: Instruction) -> str:
        """`instruction` with its name and attachments, but no indentation."""
        opcode, type, flags = instruction.opcode, instruction.type, instruction.flags
        if not syntax.has_right_counts(instruction):
            # What a faulty pass has broken must still be shown, in the message about it.
            text = f"{opcode} {self._operands_and_blocks(instruction)}"
        elif opcode in self._whole_forms:
            text = self._whole_forms[opcode](instruction)
        else:
            rest = self._forms.get(opcode, self._operands_and_blocks)(instruction)
            head = opcode + self._values.flags(flags) if flags else opcode
            text = f"{head} {rest}" if rest else opcode
        if instruction.metadata:
            for kind, node in instruction.metadata:
                text += f", {kind} {node}"
        if isinstance(type, OpaqueType) and type.name == VOID.name:
            return text
        return f"{self._value(instruction)} = {text}"

    def _list(self, values: Iterable[Value]) -> str:
        return ", ".join(map(self._typed, values))

    def _operands_and_blocks(self, instruction: Instruction) -> str:
        return self._list(instruction.operands + instruction.blocks)

    # Computations

    def _binary(self, instruction: Instruction) -> str:
        left, right = instruction.operands
        text = f"{self._typed(left)}, {self._value(right)}"
        return f"{instruction.predicate} {text}" if instruction.predicate else text

    def _cast(self, cast: Instruction) -> str:
        return f"{self._typed(cast.operands[0])} to {self._type(cast.type)}"

    def _member_access(self, access: Instruction) -> str:
        count = 1 if access.opcode == "extractvalue" else 2
        indices = map(self._value, access.operands[count:])
        return ", ".join([self._list(access.operands[:count]), *indices])

    def _getelementptr(self, address: Instruction) -> str:
        return f"{self._type(address.element_type or VOID)}, {self._list(address.operands)}"

    def _phi(self, phi: Instruction) -> str:
        entries = [
            f"[ {self._value(value)}, {self._value(block)} ]"
            for value, block in zip(phi.operands, phi.blocks, strict=False)
        ]
        # LLVM wants an entry for each edge, where the core has one for each predecessor.
        counts = {
            index: max(1, phi.parent.edge_count_from(block) if phi.parent else 1)
            for index, block in enumerate(phi.blocks[: len(entries)])
        }
        is_unchanged = phi.details is not None and Counter(phi.details) == counts
        order = phi.details if is_unchanged else [i for i in counts for _ in range(counts[i])]
        return f"{self._type(phi.type)} {', '.join([entries[index] for index in order])}".rstrip()

    # Memory

    def _alloca(self, alloca: Instruction) -> str:
        text = self._type(alloca.element_type or VOID)
        if alloca.operands:
            text += f", {self._list(alloca.operands)}"
        if alloca.alignment is not None:
            text += f", align {alloca.alignment}"
        if isinstance(alloca.type, PointerType) and alloca.type.address_space:
            text += f", addrspace({alloca.type.address_space})"
        return text

    def _load(self, load: Instruction) -> str:
        return f"{self._type(load.type)}, {self._typed(load.operands[0])}{_access_ending(load)}"

    def _store(self, store: Instruction) -> str:
        value, pointer = store.operands
        return f"{self._typed(value)}, {self._typed(pointer)}{_access_ending(store)}"

    def _atomic_update(self, update: Instruction) -> str:
        ordering, operation = update.details or AtomicDetails()
        text = f"{operation} {self._list(update.operands)} {ordering}".strip()
        return text if update.alignment is None else f"{text}, align {update.alignment}"

    def _va_arg(self, instruction: Instruction) -> str:
        return f"{self._list(instruction.operands)}, {self._type(instruction.type)}"

    # Control flow

    def _return(self, instruction: Instruction) -> str:
        return self._list(instruction.operands) or "void"

    def _switch(self, switch: Instruction) -> str:
        first, *cases = map(self._list, zip(switch.operands, switch.blocks, strict=False))
        return "\n    ".join([f"{first} [", *cases]) + "\n  ]"

    def _indirect_branch(self, branch: Instruction) -> str:
        return f"{self._list(branch.operands)}, [{self._list(branch.blocks)}]"

    # Exceptions

    def _landingpad(self, pad: Instruction) -> str:
        clauses = [
            f"{'filter' if isinstance(clause.type, ArrayType) else 'catch'} {self._typed(clause)}"
            for clause in pad.operands
        ]
        cleanup = ["cleanup"] if "cleanup" in pad.flags else []
        return CONTINUATION.join([f"landingpad {self._type(pad.type)}", *cleanup, *clauses])

    def _funclet_pad(self, pad: Instruction) -> str:
        return f"within {self._value(pad.operands[0])} [{self._list(pad.operands[1:])}]"

    def _catchswitch(self, switch: Instruction) -> str:
        count = len(switch.blocks) - 1 if switch.details else len(switch.blocks)
        handlers, unwind = self._list(switch.blocks[:count]), self._list(switch.blocks[count:])
        parent = self._value(switch.operands[0])
        return f"within {parent} [{handlers}] unwind {unwind or 'to caller'}"

    def _catchret(self, instruction: Instruction) -> str:
        return f"from {self._value(instruction.operands[0])} to {self._list(instruction.blocks)}"

    def _cleanupret(self, instruction: Instruction) -> str:
        unwind = self._list(instruction.blocks) or "to caller"
        return f"from {self._value(instruction.operands[0])} unwind {unwind}"


def _access_ending(access: Instruction) -> str:
    """What follows the operands of a load or a store."""
    alignment = "" if access.alignment is None else f", align {access.alignment}"
    if "atomic" in access.flags:
        return f" {(access.details or AtomicDetails()).ordering}{alignment}"
    return alignment
