"""Trying a host's editing methods on a copy of a function, against a model of its edges.

Each edit is made twice: by the host to the IR, and by us to a dictionary. Afterward the two must
agree about every block, also those that the edit had no business with.

Edges may carry values that we cannot see, so they cannot be sent just anywhere. The trials first
put a chain of empty blocks on an edge, and then rearrange those, as the loop editing tools do.
"""

from collections.abc import Mapping
from typing import Any

from looppm.analyses import DominatorTree, LoopForest
from looppm.analyses.host_values import HostValues, shows_ssa
from looppm.checks.hosts.probe import Edges, FaultError, Probe, call
from looppm.core.host import block_name
from looppm.loops.standard import StandardAnalyses

_EFFECTS = {
    "insert_block": "Make a block that only jumps to the target, and move to it every edge from "
    "the sources to the target, each keeping its place among the successors",
    "redirect_edge": "Move every edge from the source to the old block, each keeping its place",
    "redirect_edge_like": "Move the same edges as redirect_edge does",
    "add_edge": "Make the target the first successor, and the old one the second",
    "remove_blocks": "Delete those blocks alone, and keep the handles of all others valid",
    "copy_blocks": "Lead edges between the blocks to copies, and change no other edge",
    "split_block": "Move the instruction, those after it and the edges to a new block; jump there",
    "set_entry": "Make the block the entry, and change no edge",
    "move_instruction": "Take it out of the source, and put it last in the target, before the jump",
    "remove_instruction": "Take that instruction out of the block, and change nothing else",
    "close_loops": "Add phis or arguments for the values that leave the loops, and change no edge",
    "close_blocks": "Do for the values of those blocks what close_loops does",
}


class Trial(Probe):
    """A function that may be edited freely."""

    def __init__(self, host: Any, name: str, function: Any, tried: set[str]) -> None:
        super().__init__(host, name, function)
        self.model: Edges = self.edges()
        self.start = self.entry()
        self._tried = tried

    # Edges

    def try_insert_block(self, target: Any, *sources: Any) -> None:
        """Insert two blocks, which are offered the same name."""
        first = self._insert(list(sources), target)
        self._insert([first], target)

    def try_set_entry(self) -> None:
        """Put a block before the entry."""
        name = self._name_in_use(self.start)
        block = self._new("insert_block", self.start, name, [], self.start)
        self.model[block], self.start = [self.start], block
        self._edit("set_entry", block, block)

    def try_redirect_edge(self, target: Any, source: Any) -> None:
        """Bypass a block, and then remove it. One block is newer, in case handles shift."""
        first, middle, last = self._chain(source, target)
        self._redirect("redirect_edge", source, first, middle)
        self._redirect("redirect_edge", source, middle, first)
        if hasattr(self.host, "redirect_edge_like"):
            self._redirect("redirect_edge_like", first, middle, last, middle)
        else:
            self._redirect("redirect_edge", first, middle, last)
        del self.model[middle]
        self._edit("remove_blocks", middle, [middle])
        if hasattr(self.host, "blocks") and middle in self.items("blocks", None, self.function):
            what = "expected it to be gone, but blocks still lists it"
            raise FaultError("remove_blocks", self.place(middle), what, _EFFECTS["remove_blocks"])

    def try_add_edge(self, target: Any, source: Any) -> None:
        """Make a loop, and from its branch two edges between the same blocks, which move as one."""
        first, middle, last = self._chain(source, target)
        self.model[middle] = [first, last]
        self._edit("add_edge", middle, middle, first, None)
        self.call("redirect_edge", middle, middle, first, last)
        # An IR that has no parallel edges may merge the two.
        self.model[middle] = [last] if self.successors(middle) == [last] else [last, last]
        self._compare("redirect_edge", middle)
        self._redirect("redirect_edge", middle, last, first)
        self._insert([middle], first)

    def try_copy_blocks(self, *blocks: Any) -> None:
        """Copy the blocks twice with one suffix, and edit the copies."""
        self._copy(list(blocks))
        copies = self._copy(list(blocks))
        for block in blocks:
            self._check_separate(block, copies[block])

    def try_split_block(self, block: Any) -> None:
        """Split off the branch, and then all from the first pure instruction."""
        self._split(block, None)
        if (index := self.first_pure(block)) is not None:
            self._split(block, index)

    # Instructions

    def try_remove_instruction(self, block: Any) -> None:
        """Remove the first pure instruction that may go."""
        if (index := self.first_pure(block, self.needed_values(self.model))) is not None:
            code = self.code(block)
            self._edit("remove_instruction", block, self.instructions(block)[index], block)
            self._require_code("remove_instruction", block, code[:index] + code[index + 1 :])

    def try_move_instruction(self, source: Any, target: Any) -> None:
        """Move the first pure instruction."""
        if (index := self.first_pure(source)) is None:
            return
        code, old = self.code(source), self.code(target)
        self._edit("move_instruction", source, self.instructions(source)[index], source, target)
        moved = code.pop(index)
        self._require_code("move_instruction", source, code)
        # A jump need not be listed. If the last instruction assigns something, it is not one.
        may_end_in_jump = bool(old) and not old[-1][1]
        if self.code(target) != [*old, moved]:
            end = len(old) - 1 if may_end_in_jump else len(old)
            self._require_code("move_instruction", target, [*old[:end], moved, *old[end:]])

    def try_move_to_new_block(self, target: Any, source: Any) -> None:
        """Move an instruction to a block that has only a jump, as a new preheader has."""
        self.try_move_instruction(source, self._insert([source], target))

    def try_close_loops(self) -> None:
        """Close the first half of the blocks if the host can, and then every loop."""
        domtree = DominatorTree(self.host, self.function)
        standard = StandardAnalyses(LoopForest(domtree), domtree)
        if hasattr(self.host, "close_blocks"):
            self._close("close_blocks", list(self.model)[: len(self.model) // 2], standard)
        inner_first = sorted(standard.loops, key=lambda loop: -loop.depth)
        self._close("close_loops", inner_first, standard)

    def _close(self, method: str, parts: list[Any], standard: StandardAnalyses) -> None:
        call(self.host, method, self.place(), parts, standard)
        self._compare(method, None)
        if shows_ssa(self.host):
            for block, what in HostValues(self.host, self.function).violations():
                raise FaultError(method, self.place(block), f"afterward, {what}", _EFFECTS[method])

    def _require_code(self, method: str, block: Any, wanted: list[Any]) -> None:
        what = "the operands and results of its instructions"
        self.require(method, block, what, self.code(block), wanted, _EFFECTS[method])

    # Single edits

    def _insert(self, sources: list[Any], target: Any) -> Any:
        block = self._new("insert_block", target, self._name_in_use(target), sources, target)
        self.model[block] = [target]
        for source in sources:
            self.model[source] = _replaced(self.model[source], {target: block})
        self._compare("insert_block", target)
        return block

    def _chain(self, source: Any, target: Any) -> tuple[Any, Any, Any]:
        last = self._insert([source], target)
        middle = self._insert([source], last)
        return self._insert([source], middle), middle, last

    def _redirect(self, method: str, source: Any, old: Any, new: Any, *rest: Any) -> None:
        self.model[source] = _replaced(self.model[source], {old: new})
        self._edit(method, source, source, old, new, *rest)

    def _split(self, block: Any, index: int | None) -> None:
        code = self.code(block)
        before = None if index is None else self.instructions(block)[index]
        rest = self._new("split_block", block, block, before, self._name_in_use(block))
        self.model[rest], self.model[block] = self.model[block], [rest]
        self._compare("split_block", block)
        if index is None:
            is_branch_listed = bool(code) and bool(self.code(rest))
            index = len(code) - 1 if is_branch_listed else len(code)
        self._require_code("split_block", rest, code[index:])
        jump = [each for each in self.code(block)[index:][-1:] if not each[1]]
        self._require_code("split_block", block, code[:index] + jump)

    def _copy(self, blocks: list[Any]) -> dict[Any, Any]:
        answer = self.call("copy_blocks", blocks[0], list(blocks), ".copy")
        if not isinstance(answer, Mapping) or any(block not in answer for block in blocks):
            what = f"expected a mapping with the keys {blocks!r}, got {answer!r}"
            fix = "Return a dict from each block to its copy"
            raise FaultError("copy_blocks", self.place(blocks[0]), what, fix)
        copies = {block: self._adopt("copy_blocks", block, answer[block]) for block in blocks}
        for block in blocks:
            self.model[copies[block]] = _replaced(self.model[block], copies)
        self._compare("copy_blocks", blocks[0])
        return copies

    def _check_separate(self, block: Any, copy: Any) -> None:
        """The copy has the code of `block`, but shares with it nothing that can be edited."""
        code, copied = self.code(block), self.code(copy)
        fix = "Copy each list, and each instruction that is not frozen"
        self.require("copy_blocks", block, "the length of its copy", len(copied), len(code), fix)
        originals = {id(part): part for part in self._mutable_parts(block)}
        for part in self._mutable_parts(copy):
            if id(part) in originals:
                what = f"expected a separate copy, but both hold the same {part!r}"
                raise FaultError("copy_blocks", self.place(block), what, fix)
        if getattr(self.host, "is_ssa", False):
            assigned = {result for _, results in code for result in results}
            again = [result for _, results in copied for result in results if result in assigned]
            fix = "Give the copies new values, since is_ssa is set"
            self.require("copy_blocks", block, "the values that both assign", again, [], fix)

    def _mutable_parts(self, block: Any) -> list[Any]:
        is_key = isinstance(self.function, Mapping) and block in self.function
        holder = self.function[block] if is_key else block
        fields = holder if isinstance(holder, Mapping) else getattr(holder, "__dict__", {})
        parts = [holder, *fields.values()]
        if self.has_instructions:
            parts.append(self.call("instructions", block, block))
        lists = [part for part in parts if isinstance(part, list) and part is not self.function]
        return [*filter(None, lists), *filter(_is_mutable, self.instructions(block))]

    # Comparing with the model

    def _name_in_use(self, block: Any) -> str:
        return block_name(self.host, self.function, block).lstrip("%^")

    def _new(self, method: str, block: Any, *arguments: Any) -> Any:
        return self._adopt(method, block, self.call(method, block, *arguments))

    def _adopt(self, method: str, block: Any, new: Any) -> Any:
        if new is None:
            what = "expected the new block, got None"
            raise FaultError(method, self.place(block), what, "Return its handle")
        if self.hashable(method, block, new) in self.model:
            what = f"expected a new block, got {new!r}, which was there already"
            fix = "The name is only a suggestion; if it is in use, pick another"
            raise FaultError(method, self.place(block), what, fix)
        self.model[new] = []
        return new

    def _edit(self, method: str, block: Any, *arguments: Any) -> None:
        self.call(method, block, *arguments)
        self._compare(method, block)

    def _compare(self, method: str, edited: Any) -> None:
        self._tried.add(method)
        try:
            entry, edges = self.entry(), {block: self.successors(block) for block in self.model}
            if edges == self.model:
                self.check_blocks(edges)
                self.check_predecessors(edges)
                self.check_phis(edges)
        except FaultError as fault:
            what = f"afterward, {fault.method} went wrong {fault.place}: {fault.what}"
            fix = f"{_EFFECTS[method]}. Keep {fault.method} up to date"
            raise FaultError(method, self.place(edited), what, fix) from fault.__cause__
        self.require(method, edited, "the entry", entry, self.start, _EFFECTS[method])
        for block, wanted in self.model.items():
            what = f"the successors of {block!r}"
            self.require(method, edited, what, edges[block], wanted, _EFFECTS[method])


def _replaced(blocks: list[Any], replacements: dict[Any, Any]) -> list[Any]:
    return [replacements.get(block, block) for block in blocks]


def _is_mutable(instruction: Any) -> bool:
    """A class that hashes by value is taken to be frozen, as is a frozen dataclass."""
    is_frozen = getattr(getattr(instruction, "__dataclass_params__", None), "frozen", False)
    hash_method: Any = type(instruction).__hash__
    return not is_frozen and hash_method in (None, object.__hash__)
