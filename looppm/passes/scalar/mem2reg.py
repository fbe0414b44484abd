"""mem2reg: turn stack slots that are only loaded and stored into SSA values.

    then:                           then:
      store 1, %x                     br %join
      br %join                      else:
    else:                     ->      br %join
      store 2, %x                   join:
      br %join                        %x.0 = phi [1, %then], [2, %else]
    join:                             ret %x.0
      %value = load %x
      ret %value

Algorithm: work in rounds, because promoting a slot that held another's address may free that one.

1. Find what each load reads. Two shortcuts settle most loads: a store earlier in the same block,
   and a slot's only store if it dominates the load. `SsaUpdater` settles the rest, and adds phis.
2. Replace all the loads at once. A stored value may itself be a load that is going away, so
   follow each chain of replacements to its end first.
3. Remove the new phis that turn out to merge nothing.

A slot that was never written reads as undef. Poison would be wrong: it spreads, and a program may
copy a variable that is only partly initialized.
"""

from collections import deque
from dataclasses import dataclass, field
from itertools import filterfalse

from looppm.analyses import DominatorTree, DominatorTreeAnalysis
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.passes import function_pass
from looppm.core.preserved import AnalysisSet, PreservedAnalyses
from looppm.core.remarks import Remarks
from looppm.ir import (
    Block,
    Builder,
    DebugRecord,
    FloatConstant,
    Function,
    GlobalValue,
    Instruction,
    IntegerConstant,
    NullConstant,
    Poison,
    Type,
    Undef,
    Value,
    zero_of,
)
from looppm.ir.dialect import SsaCore
from looppm.ir.opcodes import LIFETIME_MARKERS
from looppm.loops import SsaUpdater

_PLAIN_CONSTANTS = (IntegerConstant, FloatConstant, NullConstant, GlobalValue)
_Positions = dict[Instruction, int]


@dataclass
class _Variable:
    """What is known about a slot before anything is rewritten."""

    slot: Instruction
    type: Type
    declarations: list[DebugRecord]
    stores: list[Instruction] = field(default_factory=list)
    """Those that can run, in layout order."""
    values: dict[Instruction, Value] = field(default_factory=dict)
    """What each load reads, as far as that is settled."""
    unsettled: list[Instruction] = field(default_factory=list)
    """The other loads. Each reads what the slot holds when its block starts."""

    @property
    def is_promotable(self) -> bool:
        return not self.unsettled or self.slot.block.function.dialect.can_be_in_phi(self.type)


@function_pass("mem2reg", needs=[SsaCore], class_name="PromotePass")
def mem2reg(function: Function, analyses: AnalysisManager) -> PreservedAnalyses:
    """Keep local variables in SSA values instead of on the stack, where their use allows it."""
    domtree = analyses.get_result(DominatorTreeAnalysis, function)
    version = function.version
    initialized = _store_initial_values(function, analyses.remarks)
    slots = [
        each for each in function.instructions() if each.opcode == "alloca" or each in initialized
    ]
    for slot, obstacle in promote_slots(slots, domtree, analyses.remarks).items():
        analyses.remarks.declined(slot, because=obstacle)
    if function.version == version:
        return PreservedAnalyses.all()
    return PreservedAnalyses.none().preserve_set(AnalysisSet.CFG)


def promote_slots(
    slots: list[Instruction], domtree: DominatorTree, remarks: Remarks
) -> dict[Instruction, str]:
    """Promote those of one function's `slots` that allow it, and say what keeps each other one."""
    if not slots:
        return {}
    function = slots[0].block.function
    # Loads and stores never move, so one numbering serves every round.
    positions = {instruction: index for index, instruction in enumerate(function.instructions())}
    obstacles: dict[Instruction, str] = {}
    promoted: list[_Variable] = []
    while slots:
        variables = []
        for slot in slots:
            if obstacle := obstacle_to_promoting(slot):
                obstacles[slot] = obstacle
            elif (variable := _read_variable(slot, positions, domtree)).is_promotable:
                remarks.applied(slot, "promoted to a register")
                variables.append(variable)
            else:
                obstacles[slot] = f"its values may meet, and no phi can yield {variable.type}"
        stored = {store.operands[0]: None for each in variables for store in each.stores}
        _promote(variables, positions, domtree)
        promoted += variables
        slots = [slot for slot in stored if isinstance(slot, Instruction) and slot in obstacles]
        for slot in slots:
            del obstacles[slot]
    drop_records(function, {record for each in promoted for record in each.declarations})
    return obstacles


# Deciding


def obstacle_to_promoting(slot: Instruction) -> str | None:
    """Say what keeps `slot` on the stack, or return None if it may go."""
    if slot.block is not slot.block.function.entry:
        return "it is not in the entry block, so it may be made more than once"
    for access in filterfalse(_only_marks_lifetime, slot.users):
        if access.opcode not in ("load", "store"):
            return f"its address is an operand of {access.opcode_text}"
        value = access if access.opcode == "load" else access.operands[0]
        if value is slot:
            return "its address is stored in memory"
        if "volatile" in access.flags:
            return f"a {access.opcode_text} of it is volatile"
        if value.type != slot.element_type:
            return f"it holds {slot.element_type}, but is accessed as {value.type}"
    return None


def _only_marks_lifetime(user: Instruction) -> bool:
    """Whether `user` is a lifetime marker, or the same address for markers alone to use."""
    if user.opcode not in ("bitcast", "addrspacecast", "getelementptr"):
        return user.opcode in LIFETIME_MARKERS
    is_same_address = all(index == zero_of(index.type) for index in user.operands[1:])
    return is_same_address and all(marker.opcode in LIFETIME_MARKERS for marker in user.users)


def _read_variable(slot: Instruction, positions: _Positions, domtree: DominatorTree) -> _Variable:
    """Settle the loads of `slot` that need no search."""
    assert slot.element_type is not None
    declarations = [record for record in slot.mentions if record.kind == "declare"]
    variable = _Variable(slot, slot.element_type, declarations)
    stores, first_loads = variable.stores, []
    for user in sorted(slot.users, key=positions.__getitem__):
        if user.opcode == "store" and user.block in domtree:
            stores.append(user)
        elif user.opcode != "load":
            continue
        elif user.block not in domtree:
            variable.values[user] = Poison(variable.type)
        elif stores and stores[-1].block is user.block:
            variable.values[user] = stores[-1].operands[0]
        else:
            first_loads.append(user)
    for load in first_loads:
        if len(stores) == 1 and _serves(stores[0], load, domtree):
            variable.values[load] = stores[0].operands[0]
        elif not stores or load.block is slot.block:
            variable.values[load] = Undef(variable.type)
        else:
            variable.unsettled.append(load)
    return variable


def _serves(only_store: Instruction, load: Instruction, domtree: DominatorTree) -> bool:
    """Whether `load`, which no store precedes in its block, may take the value of `only_store`."""
    value = only_store.operands[0]
    # Where the store has not run the load reads undef, and a constant is one choice for that.
    return isinstance(value, _PLAIN_CONSTANTS) or _is_above(only_store, load.block, domtree)


def _is_above(instruction: Instruction, block: Block, domtree: DominatorTree) -> bool:
    """Whether `instruction` has always run before `block` starts."""
    return instruction.block is not block and domtree.dominates(instruction.block, block)


# Rewriting


def _store_initial_values(function: Function, remarks: Remarks) -> set[Instruction]:
    """Return the promotable slots that come with a value, which each now gets from a store."""
    dialect, slots = function.dialect, set()
    for slot in list(function.entry or ()):
        if (value := dialect.pointers.initial_value(slot)) is None:
            continue
        if obstacle := obstacle_to_promoting(slot):
            remarks.declined(slot, because=obstacle)
        elif not dialect.can_be_in_phi(value.type):
            remarks.declined(slot, because=f"no phi can yield {value.type}")
        else:
            Builder(slot.next or slot.block).store(value, slot)
            slots.add(slot)
    return slots


def _promote(variables: list[_Variable], positions: _Positions, domtree: DominatorTree) -> None:
    phis: list[Instruction] = []
    values: dict[Instruction, Value] = {}
    for variable in variables:
        own_phis = _settle_with_phis(variable, positions) if variable.unsettled else []
        _describe_values(variable, own_phis)
        phis += own_phis
        values |= variable.values
    _replace_loads(values)
    for variable in variables:
        _erase_with_users(variable.slot)
    _remove_trivial_phis(phis, domtree)


def _settle_with_phis(variable: _Variable, positions: _Positions) -> list[Instruction]:
    """Settle the remaining loads, and return the phis that this takes."""
    updater = SsaUpdater(variable.type, undefined=Undef(variable.type))
    for store in variable.stores:
        updater.define(store.block, store.operands[0])
    at_start = updater.values_at_start(load.block for load in variable.unsettled)
    variable.values |= {load: at_start[load.block] for load in variable.unsettled}
    phis = sorted(updater.inserted_phis, key=lambda phi: positions[phi.block.terminator])
    for version, phi in enumerate(phis):
        phi.name = f"{variable.slot.name}.{version}"
    return phis


def _replace_loads(values: dict[Instruction, Value]) -> None:
    for load in values:
        # A chain cannot be a cycle, because each value is defined before the load it replaces.
        chain, value = [load], values[load]
        while isinstance(value, Instruction) and value in values:
            chain.append(value)
            value = values[value]
        values.update(dict.fromkeys(chain, value))
    # One edit per user: a phi below a large switch may read thousands of loads.
    for user in {user: None for load in values for user in load.users}:
        user.set_operands(
            values.get(operand, operand) if isinstance(operand, Instruction) else operand
            for operand in user.operands
        )
    for load, value in values.items():
        load.replace_with(value)


def _erase_with_users(slot: Instruction) -> None:
    for user in list(slot.users):
        for marker in list(user.users):
            marker.erase()
        user.erase()
    slot.erase()


def _remove_trivial_phis(phis: list[Instruction], domtree: DominatorTree) -> None:
    """Replace each phi that merges nothing. That may make others of `phis` trivial in turn."""
    queue = deque(phis)
    settled: set[Instruction] = set()
    while queue:
        phi = queue.popleft()
        value = _only_value(phi, domtree)
        if value is None:
            settled.add(phi)
        else:
            affected = [user for user in phi.users if user in settled]
            settled.difference_update(affected)
            queue += affected
            phi.replace_with(value)


def _only_value(phi: Instruction, domtree: DominatorTree) -> Value | None:
    """A value that can stand for `phi`, if there is one."""
    incoming = [value for value in phi.operands if value is not phi]
    defined = [value for value in incoming if not isinstance(value, Undef | Poison)]
    has_undef = any(isinstance(value, Undef) for value in incoming)
    if not defined:
        return Undef(phi.type) if has_undef else Poison(phi.type)
    value = defined[0]
    if any(other != value for other in defined):
        return None
    if len(defined) == len(incoming):
        return value
    # The other entries may be taken to equal `value`, if it exists there and is no worse.
    if isinstance(value, Instruction) and (
        value.is_terminator or not _is_above(value, phi.block, domtree)
    ):
        return None
    is_harmless = _is_never_poison(value) or not phi.block.function.dialect.has_poison
    return value if not has_undef or is_harmless else None


def _is_never_poison(value: Value) -> bool:
    if isinstance(value, Instruction):
        return value.opcode in ("alloca", "freeze")
    return isinstance(value, _PLAIN_CONSTANTS)


# Debug records


def _describe_values(variable: _Variable, phis: list[Instruction]) -> None:
    """The variable is losing its address, so tell debuggers its value wherever that changes."""
    if not variable.declarations:
        return
    for store in variable.stores:
        store.debug_records += _records_for(variable, store.operands[0])
    for phi in phis:
        if (first := phi.block.insertion_point) is not None:
            first.debug_records = _records_for(variable, phi) + first.debug_records


def _records_for(variable: _Variable, value: Value) -> tuple[DebugRecord, ...]:
    dialect = variable.slot.block.function.dialect
    records = (dialect.describe_value(each, value) for each in variable.declarations)
    return tuple(record for record in records if record is not None)


def drop_records(function: Function, records: set[DebugRecord]) -> None:
    """Take `records` off the instructions that they hang on."""
    for instruction in function.instructions() if records else ():
        kept = filterfalse(records.__contains__, instruction.debug_records)
        instruction.debug_records = tuple(kept)
