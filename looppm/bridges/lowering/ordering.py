"""Ordering blocks, so that as few jumps as possible are executed.

Algorithm: in an IR of copies, first send edges past the blocks that only jump. Then link blocks
into chains, taking the jumps from the most frequent to the least: a jump links its block to its
target unless another got there first (Pettis and Hansen, "Profile Guided Code Positioning", 1990).
A linked jump falls through. One that is left, and leads to a short block, is replaced by a copy of
that block.
"""

from dataclasses import dataclass, field, replace

from looppm.analyses import depth_first_search
from looppm.bridges.code import Block, Operation
from looppm.bridges.lowering.maker import LegalFunction

_LONGEST_COPIED_BLOCK = 4


@dataclass(eq=False)
class Piece:
    """A block that has yet to find its place."""

    block: Block
    frequency: float
    operations: list[Operation] = field(default_factory=list)
    is_jump: bool = False
    """Whether its last operation is a plain jump."""
    is_plain_return: bool = False
    is_unique: bool = False
    has_no_result: bool = False
    """Whether it falls off the end of a function that should return a value."""

    @property
    def targets(self) -> list[str]:
        return list(self.operations[-1].targets) if self.operations else []


def arrange(pieces: list[Piece], legal: LegalFunction, spare_label: str) -> list[Block]:
    """The blocks in their final order. `pieces` are in reverse postorder."""
    bridge = legal.bridge
    last = _gather_endless(pieces, legal, spare_label)
    if bridge.form == "copies":
        pieces = _without_detours(pieces)
    following = _links(pieces) if bridge.falls_through and bridge.form == "copies" else {}
    if bridge.form == "copies":
        _copy_short_targets(pieces, following)
        pieces = _reachable(pieces)
    order = _in_chains(pieces, following, last)
    for piece, next_piece in zip(order, [*order[1:], None], strict=True):
        is_needless = next_piece and piece.is_jump and piece.targets == [next_piece.block.label]
        if bridge.falls_through and is_needless and not any(piece.operations[-1].arguments):
            piece.operations.pop()
        piece.block.instructions = piece.operations
    return [piece.block for piece in order]


def _gather_endless(pieces: list[Piece], legal: LegalFunction, label: str) -> Piece | None:
    """Only the last block can fall off the end, so all that do go to one empty block."""
    endless = [piece for piece in pieces if piece.has_no_result]
    for piece in endless:
        piece.operations[-1] = Operation(legal.spelling("jump"), targets=[label])
        piece.is_jump = True
    if not endless:
        return None
    pieces.append(Piece(Block(label, []), 0, is_unique=True))
    return pieces[-1]


def _reachable(pieces: list[Piece]) -> list[Piece]:
    by_label = {piece.block.label: piece for piece in pieces}
    search = depth_first_search(pieces[0], lambda piece: map(by_label.__getitem__, piece.targets))
    return [piece for piece in pieces if piece in search.numbers]


def _without_detours(pieces: list[Piece]) -> list[Piece]:
    destinations: dict[str, str] = {}
    for piece in reversed(pieces[1:]):
        if piece.is_jump and len(piece.operations) == 1:
            (target,) = piece.targets
            destinations[piece.block.label] = destinations.get(target, target)
    for piece in pieces:
        if piece.operations:
            piece.operations[-1].targets = [destinations.get(each, each) for each in piece.targets]
    return _reachable(pieces)


def _links(pieces: list[Piece]) -> dict[Piece, Piece]:
    """For each block whose jump can fall through, the block that must follow it."""
    by_label = {piece.block.label: piece for piece in pieces}
    other_end = {piece: piece for piece in pieces}
    """For the first and the last block of each chain."""
    following: dict[Piece, Piece] = {}
    linked: set[Piece] = {pieces[0]}
    for piece in sorted((each for each in pieces if each.is_jump), key=lambda e: -e.frequency):
        target = by_label[piece.targets[0]]
        if target not in linked and other_end[piece] is not target and target.operations:
            following[piece] = target
            linked.add(target)
            head, tail = other_end[piece], other_end[target]
            other_end[head], other_end[tail] = tail, head
    return following


def _copy_short_targets(pieces: list[Piece], following: dict[Piece, Piece]) -> None:
    by_label = {piece.block.label: piece for piece in pieces}
    for piece in pieces:
        target = by_label[piece.targets[0]] if piece.is_jump and piece not in following else None
        if target is None or target.is_jump or target.is_unique:
            continue
        if len(target.operations) <= _LONGEST_COPIED_BLOCK:
            piece.operations[-1:] = map(replace, target.operations)
            piece.is_jump, piece.is_plain_return = False, target.is_plain_return


def _in_chains(
    pieces: list[Piece], following: dict[Piece, Piece], last: Piece | None
) -> list[Piece]:
    present = set(pieces)
    followers = {target for piece, target in following.items() if piece in present}
    chains = [[piece] for piece in pieces if piece not in followers]
    for chain in chains:
        while chain[-1] in following:
            chain.append(following[chain[-1]])
    # An IR that may fall off the end gets its commonest return for nothing.
    returning = (chain for chain in chains[1:] if chain[-1].is_plain_return)
    final = last or max(returning, key=lambda chain: chain[-1].frequency, default=[None])[0]
    chains.sort(key=lambda chain: chain[0] is final)
    return [piece for chain in chains for piece in chain]
