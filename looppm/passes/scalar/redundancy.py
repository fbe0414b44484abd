"""The walk that early-cse and gvn share: replace each value by an equal one that dominates it.

Algorithm: walk down the dominator tree with a table of the expressions seen so far, and on the way
back up forget what each block added. So whatever is in the table dominates the place in hand. A
value's number is its *leader*, the first instruction to compute it.

Memory needs no alias analysis. It has a *generation*, which is new after anything that may write
and wherever paths join. What was read or stored is reused only within one generation.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import count
from typing import Any

from looppm.analyses import DominatorTree, computation_key, is_repeatable, joined_by
from looppm.core.remarks import Remarks
from looppm.fold import condition_on_entry, simplify
from looppm.ir import (
    BOOLEAN,
    Block,
    Effects,
    Function,
    Instruction,
    IntegerConstant,
    LocalValue,
    Value,
)
from looppm.ir.cleanup import is_removable

_MOST_CONDITIONS = 16
"""How many facts are drawn from one branch on a conjunction."""


class _ScopedTable(dict[Any, Value]):
    """A table whose entries last until the scope that added them is closed."""

    def __init__(self) -> None:
        self._scopes: list[list[Hashable]] = []

    def open_scope(self) -> None:
        self._scopes.append([])

    def close_scope(self) -> None:
        for key in self._scopes.pop():
            del self[key]

    def remember(self, key: Hashable, value: Value) -> Value:
        """Add an entry unless `key` has one, and return what `key` stands for."""
        size = len(self)
        value = self.setdefault(key, value)
        if len(self) > size:
            self._scopes[-1].append(key)
        return value


class RedundancyWalk:
    """What is known at one point of the walk down the dominator tree."""

    def __init__(self, function: Function, domtree: DominatorTree, remarks: Remarks) -> None:
        self._dialect = function.dialect
        self._domtree = domtree
        self._remarks = remarks
        self._available = _ScopedTable()
        self._conditions = _ScopedTable()
        """The values that branches and assumptions have settled."""
        self._phi_entries = _boolean_phi_entries(function)
        self._generations = count(1)
        self._generation = 0
        self._unread_store: Instruction | None = None

    def run(self) -> None:
        # Each block waits with the generation that its parent ended in. None closes a scope.
        pending: list[tuple[Block, int] | None] = [(self._domtree.root, 0)]
        while pending:
            visit = pending.pop()
            if visit is None:
                self._available.close_scope()
                self._conditions.close_scope()
                continue
            block, self._generation = visit
            self._available.open_scope()
            self._conditions.open_scope()
            self._visit_block(block)
            pending.append(None)
            pending += [(child, self._generation) for child in self._children(block)]

    def _children(self, block: Block) -> Iterable[Block]:
        """The blocks just below `block` in the tree. The last is visited first."""
        return self._domtree.children(block)

    def _visit_block(self, block: Block) -> None:
        self._unread_store = None
        if len(block.predecessors) != 1:
            self._generation = next(self._generations)
        elif settled := condition_on_entry(block):
            self._learn(*settled)
        for instruction in block:
            self._visit(instruction)
        # A phi reads its operand at the end of the predecessor.
        for phi, index in self._phi_entries.get(block, ()):
            if phi.parent is not None:
                self._use_condition(phi, index)

    def _visit(self, instruction: Instruction) -> None:
        if self._conditions and not instruction.is_phi:
            for index, operand in enumerate(instruction.operands):
                if isinstance(operand, LocalValue) and operand in self._conditions:
                    self._use_condition(instruction, index)
        if instruction.users and (simpler := simplify(instruction, domtree=self._domtree)):
            self._remarks.applied(instruction, "replaced by a simpler value")
            instruction.replace_all_uses_with(simpler)
        if not instruction.users and is_removable(instruction):
            self._remove(instruction, "removed, since nothing reads it")
        elif instruction.opcode == "assume":
            self._learn(instruction.operands[0], True)
        else:
            self._visit_live(instruction, self._dialect.effects(instruction))

    def _visit_live(self, instruction: Instruction, effects: Effects) -> None:
        if instruction.opcode == "store" and not effects.is_ordered:
            self._visit_store(instruction)
            return
        if is_repeatable(instruction, effects) and self._reuse(instruction, effects):
            return
        if effects.touches_memory or effects.may_stop:
            self._unread_store = None
        if effects.writes or effects.is_ordered:
            self._generation = next(self._generations)

    # Expressions and loads

    def _reuse(self, instruction: Instruction, effects: Effects) -> bool:
        """Replace `instruction` by an equal one if there is one, and otherwise remember it."""
        if instruction.opcode == "load":
            key = self._contents(instruction.operands[0], instruction)
        else:
            key = self._expression(instruction), self._generation if effects.reads else None
        earlier = self._available.remember(key, instruction)
        if earlier is instruction:
            return False
        is_forwarded = _is_forwarded(earlier, instruction)
        if is_forwarded and not self._dialect.allows_fold(instruction, earlier):
            return False
        self._remarks.applied(instruction, "replaced by an earlier value")
        if earlier in self._conditions:
            instruction.replace_with(self._conditions[earlier])
        elif isinstance(earlier, Instruction) and not is_forwarded:
            instruction.merge_into(earlier)
        else:
            instruction.replace_with(earlier)
        return True

    def _expression(self, instruction: Instruction) -> Hashable:
        """A key that is equal for instructions that compute the same, promises aside."""
        opcode, operands = instruction.opcode, instruction.operands
        if opcode == "getelementptr" and (distance := self._fixed_distance(instruction)):
            details = instruction.details and self._dialect.essential_details(instruction)
            return opcode, instruction.type, operands[0], distance, details
        return computation_key(instruction, operands)

    def _fixed_distance(self, address: Instruction) -> int | None:
        """How many bytes `address` adds, whatever types it counts them in.

        It must never step back, since it could be poison for having gone too far on the way.
        """
        layout, indices = self._dialect.layout, address.operands[1:]
        if not all(isinstance(each, IntegerConstant) and each.signed >= 0 for each in indices):
            return None
        return layout.constant_offset(address)

    def _contents(self, pointer: Value, accessed: Value) -> Hashable:
        """The key for what `pointer` points to at this moment, read as the type of `accessed`."""
        return pointer, accessed.type, self._generation

    # Stores

    def _visit_store(self, store: Instruction) -> None:
        value, pointer = store.operands
        if self._available.get(self._contents(pointer, value)) == value:
            self._remove(store, "removed, since memory holds that value already")
            return
        earlier = self._unread_store
        if earlier and earlier.operands[1] == pointer and earlier.operands[0].type == value.type:
            self._remove(earlier, "removed, since it is overwritten before anything reads it")
        self._unread_store, self._generation = store, next(self._generations)
        self._available.remember(self._contents(pointer, value), value)

    # Conditions

    def _learn(self, condition: Value, truth: bool) -> None:
        """Note that `condition` is `truth` from here on, and what follows for its parts."""
        pending = [condition]
        for _ in range(_MOST_CONDITIONS):
            if pending and isinstance(part := pending.pop(), LocalValue):
                self._settle(part, truth)
                pending += joined_by("and" if truth else "or", part)

    def _settle(self, condition: Value, truth: bool) -> None:
        self._conditions.remember(condition, IntegerConstant(BOOLEAN, truth))

    def _use_condition(self, user: Instruction, index: int) -> None:
        if truth := self._conditions.get(user.operands[index]):
            self._remarks.applied(
                user,
                f"told that its operand is {truth} here",
                kind="told the value of its condition",
            )
            user.set_operand(index, truth)

    def _remove(self, instruction: Instruction, what: str) -> None:
        # Its operands stay even if they are unused, since the tables may still offer them.
        self._remarks.applied(instruction, what)
        instruction.erase()


def _is_forwarded(earlier: Value, later: Instruction) -> bool:
    """Whether a store passed `earlier` on, so that it is not the same operation as `later`."""
    if later.opcode != "load":
        return False
    if not isinstance(earlier, Instruction):
        return True
    twin = ("load", later.operands, later.flags)
    return (earlier.opcode, earlier.operands, earlier.flags) != twin


def _boolean_phi_entries(function: Function) -> dict[Block, list[tuple[Instruction, int]]]:
    """By predecessor, the phis that take a truth value from it, and the index of that operand."""
    entries = defaultdict(list)
    for phi in (phi for block in function.blocks for phi in block.phis if phi.type == BOOLEAN):
        for index, predecessor in enumerate(phi.blocks):
            entries[predecessor].append((phi, index))
    return entries
