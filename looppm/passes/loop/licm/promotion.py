"""licm's promotion: keep a memory location in a register while the loop runs.

                                        preheader:
    loop:                                 %first = load %p
      %old = load %p                    loop:
      %new = add %old, %i       ->        %old = phi [%first, %preheader], [%new, %loop]
      store %new, %p                      %new = add %old, %i
                                        exit:
                                          store %new, %p

A *variable* is all the loads and stores of one type at one invariant address. Promoting it takes
two decisions. Its loads can go if nothing else writes it and the preheader can read it safely. Its
stores can go too if nobody could tell that they come later, or come where there was none.

Some memory may be written but not read. So a variable that the loop only stores to is loaded only
if it is a local one, whose old value the exits may have to put back.
"""

from functools import cached_property
from typing import Any, NamedTuple

from looppm.analyses import Location
from looppm.core.remarks import Remarks
from looppm.ir import Block, Builder, Instruction, Poison, Value, accessed_type
from looppm.loops import SsaUpdater, close_values
from looppm.loops.standard import StandardAnalyses
from looppm.passes.loop.licm.memory import LoopMemory

_MOST_BLOCKS_SEARCHED = 128


class _Variable(NamedTuple):
    accesses: dict[Instruction, None]
    """In reverse postorder."""
    stores: list[Instruction]


def promote_memory(memory: LoopMemory, standard: StandardAnalyses, remarks: Remarks) -> bool:
    """Promote each variable that the loop stores to, and say whether anything changed."""
    judge = _Judge(memory, standard)
    to_close: list[Value] = []
    for variable in _variables(memory):
        subject = variable.stores[0]
        # The new accesses borrow the pointer and the alignment of one that is known to be valid.
        model = next(filter(memory.can_run_early, variable.accesses), None)
        if reason := judge.obstacle_to_loading_once(variable, model):
            remarks.declined(subject, because=reason)
            continue
        assert model is not None
        if reason := judge.obstacle_to_storing_once(variable, model):
            remarks.declined(subject, because=reason)
            if len(variable.stores) == len(variable.accesses):
                continue
        what = "the loads" if reason else "the loads and stores"
        remarks.applied(
            subject, f"promoted {what} of its location to a register", kind="promoted to a register"
        )
        first = _first_value(model, memory, is_needed=judge.needs_first_value(variable))
        if isinstance(first, Instruction) and model in memory.must_execute:
            standard.function.dialect.pointers.share_tags(first, list(variable.accesses))
        exits = [] if reason else judge.exits
        is_certain = bool(exits) and judge.always_stores(variable)
        to_close += _promote(variable, model, first, memory, exits, keeps_tags=is_certain)
    remaining = [each for each in to_close if isinstance(each, Instruction) and each.parent]
    close_values(dict.fromkeys(remaining), standard)
    return bool(to_close)


def _variables(memory: LoopMemory) -> list[_Variable]:
    variables: dict[Any, _Variable] = {}
    for access in memory.accesses:
        is_access = access.parent in memory.blocks and access.opcode in ("load", "store")
        if not is_access or access.effects.is_ordered:
            continue
        if memory.is_invariant(pointer := access.operands[-1]):
            base, constant, strides, _ = memory.aliasing.address_of(pointer)
            key = (base, constant, frozenset(strides.items()), accessed_type(access))
            variable = variables.setdefault(key, _Variable({}, []))
            variable.accesses[access] = None
            if access.opcode == "store":
                variable.stores.append(access)
    return [variable for variable in variables.values() if variable.stores]


class _Judge:
    """Decides about the variables of one loop."""

    def __init__(self, memory: LoopMemory, standard: StandardAnalyses) -> None:
        self._memory = memory
        self._domtree = standard.domtree
        self._dialect = standard.function.dialect

    @cached_property
    def exits(self) -> list[Block]:
        """Where the delayed stores go."""
        return self._memory.loop.exit_blocks

    def obstacle_to_loading_once(
        self, variable: _Variable, model: Instruction | None
    ) -> str | None:
        """Say why one load in the preheader cannot serve all the loads of `variable`."""
        if model is None:
            return "its address may be invalid unless the loop gets as far as using it"
        if not self._dialect.can_load_uninitialized and self._may_read_too_early(variable, model):
            return "its memory may have no value yet before the loop"
        if not all(self._dialect.can_phi_carry(store.operands[0]) for store in variable.stores):
            return "no phi can carry the value that it stores"
        if self._memory.may_write(self._location(variable, model), ignoring=variable.accesses):
            return "something else in the loop may write the same memory"
        return None

    def obstacle_to_storing_once(self, variable: _Variable, model: Instruction) -> str | None:
        """Say why one store at each exit cannot replace the stores of `variable`."""
        location = self._location(variable, model)
        if not self._can_store_at_exits:
            return "the loop has no exits of its own to store in"
        if not self._memory.readers_are_all(location, variable.accesses.__contains__):
            return "something else in the loop may read the same memory"
        objects = self._memory.aliasing.underlying_objects(location.pointer)
        if self._may_stop and not all(map(self._dies_with_function, objects)):
            return "a call in the loop may throw or never return, and so skip the exits"
        if not self.always_stores(variable) and not all(map(self._is_private, objects)):
            return "it may not run, and its memory may be read-only or in use by another thread"
        return None

    def needs_first_value(self, variable: _Variable) -> bool:
        """Whether a load or an exit may see what `variable` held before the loop."""
        opener, dominates = variable.stores[0], self._domtree.instruction_dominates
        loads = (each for each in variable.accesses if each.opcode == "load")
        may_see = not all(dominates(opener, load) for load in loads)
        return may_see or not self.always_stores(variable)

    def always_stores(self, variable: _Variable) -> bool:
        """Whether the loop cannot be left before it has stored to `variable`."""
        return any(map(self._precedes_every_exit, variable.stores))

    def _may_read_too_early(self, variable: _Variable, model: Instruction) -> bool:
        """Whether the loop needs a first value, and yet may not begin by loading it."""
        dominates = self._domtree.instruction_dominates
        is_first = model.opcode == "load" and all(dominates(model, e) for e in variable.stores)
        return not is_first and self.needs_first_value(variable)

    def _location(self, variable: _Variable, model: Instruction) -> Location:
        """Its memory, with only the tags that hold for all its accesses."""
        pointers = self._dialect.pointers
        location: Location = pointers.location_of(model)
        is_shared = all(pointers.tags_of(each) == location.tags for each in variable.accesses)
        return location if is_shared else location._replace(tags=None)

    @cached_property
    def _can_store_at_exits(self) -> bool:
        is_dedicated = self._memory.loop.is_dedicated_exit
        return bool(self.exits) and all(
            is_dedicated(exit) and exit.insertion_point is not None for exit in self.exits
        )

    @cached_property
    def _may_stop(self) -> bool:
        # A volatile load may wait, but does not leave the function.
        return any(
            each.parent is not None and each.opcode != "load" and each.effects.may_stop
            for each in self._memory.accesses
        )

    @cached_property
    def _before_exits(self) -> Any:
        return self._domtree.nearest_common_dominator(*self.exits)

    def _precedes_every_exit(self, store: Instruction) -> bool:
        return store in self._memory.must_execute or self._domtree.dominates(
            store.block, self._before_exits
        )

    def _dies_with_function(self, object: Value) -> bool:
        return self._memory.aliasing.pointee(object).is_on_stack or self._is_private(object)

    def _is_private(self, object: Value) -> bool:
        """Whether `object` is writable, and no other code knows of it until the loop is over."""
        aliasing = self._memory.aliasing
        escapes = aliasing.escapes_of(object) if aliasing.pointee(object).is_owned else None
        return escapes is not None and not self._may_lead_to_loop([each.block for each in escapes])

    def _may_lead_to_loop(self, starts: list[Block]) -> bool:
        pending, seen = list(starts), set(starts)
        for block in pending:
            if block in self._memory.blocks or len(seen) > _MOST_BLOCKS_SEARCHED:
                return True
            found = [each for each in dict.fromkeys(block.successors) if each not in seen]
            seen.update(found)
            pending += found
        return False


def _first_value(model: Instruction, memory: LoopMemory, *, is_needed: bool) -> Value:
    pointer, type = model.operands[-1], accessed_type(model)
    if not is_needed:
        return Poison(type)
    builder = Builder(memory.loop.preheader.terminator)
    return builder.load(type, pointer, _name_for(pointer), model.alignment)


def _name_for(pointer: Value) -> str:
    stem = getattr(pointer, "name", "")
    return f"{stem}.promoted" if stem and not stem.startswith("@") else "promoted"


def _promote(
    variable: _Variable,
    model: Instruction,
    first: Value,
    memory: LoopMemory,
    exits: list[Block],
    *,
    keeps_tags: bool,
) -> list[Value]:
    """Replace the loads, and move the stores to `exits` if there are any.

    Return the values that may now be used outside their loops.
    """
    pointer = model.operands[-1]
    updater = SsaUpdater(first.type, _name_for(pointer))
    updater.define(memory.loop.preheader, first)
    for store in variable.stores:
        updater.define(store.block, store.operands[0])
    openers: dict[Block, Instruction] = {}
    for access in variable.accesses:
        openers.setdefault(access.block, access)
    reading = [block for block, opener in openers.items() if opener.opcode == "load"]
    held = updater.values_at_start([*reading, *exits])
    for exit in exits:
        assert exit.insertion_point is not None
        delayed = Builder(exit.insertion_point).store(held[exit], pointer, model.alignment)
        if keeps_tags:
            exit.function.dialect.pointers.share_tags(delayed, list(variable.accesses))
    stored = _replace_loads(variable, held)
    for store in variable.stores if exits else ():
        store.erase()
    if isinstance(first, Instruction) and not first.users:
        first.erase()
    return [pointer, first, *stored, *updater.inserted_phis]


def _replace_loads(variable: _Variable, held: dict[Block, Value]) -> list[Value]:
    """Replace each load by what the variable holds there. Return the values that are stored."""
    replaced: dict[Value, Value] = {}
    stored = []
    for access in variable.accesses:
        if access.opcode == "store":
            held[access.block] = access.operands[0]
            stored.append(access.operands[0])
        else:
            # What was stored may itself be one of the loads, which then came earlier in the order.
            value = held[access.block]
            replaced[access] = replaced.get(value, value)
            access.replace_with(replaced[access])
    return stored
