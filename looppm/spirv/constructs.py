"""Finding one's way among the constructs of structured control flow, without any analysis.

A *header* ends in a merge instruction. That *names* the block where the construct ends and, for a
loop, the continue target. From inside a nested construct, a branch may leave only for such a block.

The *spine* from a block is the path that steps over every nested construct, from its header to its
merge block. It ends where control leaves the construct that it is in.

    if (c) {            spine from A:  A, D
      A: if (d) B;
      D;
    }

A named block that has been erased still ends a spine, since the writer will put a stub there.
"""

from collections.abc import Iterator

from looppm.ir import Block, Instruction
from looppm.spirv.details import Merge, merge_of


def set_merge(terminator: Instruction, merge: Merge | None) -> None:
    """Give `terminator` another merge instruction, or none, so that `headers_naming` finds it."""
    terminator.details = merge
    for block in filter(None, merge[:2] if merge else ()):
        others = (each for each in block.details or () if _names(each, block))
        block.details = tuple(dict.fromkeys((*others, terminator)))
    if terminator.parent is not None:
        terminator.block.function.version += 1


def headers_naming(block: Block) -> list[Block]:
    """The other blocks that have `block` for their merge block or continue target."""
    headers = (each.parent for each in block.details or () if _names(each, block))
    return [header for header in headers if header is not None and header is not block]


def _names(terminator: Instruction, block: Block) -> bool:
    return isinstance(merge := terminator.details, Merge) and block in merge[:2]


def loop_merge_of(block: Block) -> Merge | None:
    """The merge instruction of `block`, if it is the header of a loop."""
    merge = merge_of(block)
    return merge if merge and merge.continue_target else None


def inner_successors(block: Block) -> list[Block]:
    """Those that neither end a construct nor continue a loop."""
    return [each for each in dict.fromkeys(block.successors) if not headers_naming(each)]


def spine(start: Block, stop: Block | None = None) -> Iterator[Block]:
    """The spine from `start`, which also ends before `stop`."""
    seen, onward = {stop}, [start]
    while len(onward) == 1 and (block := onward[0]) not in seen:
        seen.add(block)
        yield block
        onward = [merge.block] if (merge := merge_of(block)) else inner_successors(block)


def back_edge_block(header: Block) -> Block | None:
    """The block that branches back to `header`, or the erased one whose stub will."""
    merge = loop_merge_of(header)
    if merge is None or merge.continue_target is None:
        return None
    if merge.continue_target is not header:
        starts = [merge.continue_target]
    elif header in header.successors:
        return header
    else:
        starts = inner_successors(header)
    blocks = (block for start in starts for block in spine(start, header))
    return next((each for each in blocks if each.is_erased or header in each.successors), None)


def is_back_edge(source: Block, target: Block) -> bool:
    """Whether the edge starts another iteration of a loop."""
    return back_edge_block(target) is source


def has_breaks(header: Block) -> bool:
    """Whether anything leads to the merge block but `header` and the jumps that end its arms."""
    merge = merge_of(header)
    assert merge is not None
    top_level: set[Block] = set()
    for arm in inner_successors(header):
        for block in spine(arm, header):
            if block in top_level:  # A case has fallen through.
                break
            top_level.add(block)
    return not all(
        source is header
        or (source in top_level and source.terminator.is_jump and not merge_of(source))
        for source in merge.block.predecessors
    )
