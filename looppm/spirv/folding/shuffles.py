"""The steps that pick lanes. A shuffle numbers the lanes of its two vectors one after another."""

from looppm import ir
from looppm.fold.lanes import member_of, numbers_of
from looppm.fold.members import find_lane
from looppm.ir.types import member_count
from looppm.spirv.folding.forms import Form, Job, indexed, is_known, path_of

_UNDEFINED = 0xFFFFFFFF

_Source = tuple[ir.Value | None, int]
"""A vector and one of its lanes. The vector is None if the lane is undefined."""


def lane_source(shuffle: Form | ir.Instruction, lane: int) -> _Source | None:
    """Where a lane of `shuffle` comes from; None if the shuffle is malformed."""
    choices = path_of(shuffle)
    if lane >= len(choices):
        return None
    choice = choices[lane]
    if choice == _UNDEFINED:
        return None, choice
    vector, path = find_lane(shuffle.operands, choice)
    return (vector, path[0]) if path else None


def shuffle_constants(shuffle: Form, job: Job) -> ir.Value | None:
    """Lanes of constants make a constant, unless one is undefined."""
    if not all(map(is_known, shuffle.operands)):
        return None
    lanes = []
    for index in range(member_count(shuffle.type) or 0):
        vector, at = lane_source(shuffle, index) or (None, 0)
        lane = member_of(vector, at) if vector else None
        if lane is None or not is_known(lane) or lane.type != shuffle.type.scalar:
            return None
        lanes.append(lane)
    return ir.AggregateConstant(shuffle.type, tuple(lanes)) if lanes else None


def merge_shuffles(outer: Form, job: Job) -> ir.Value | None:
    """Bypass an operand that is a shuffle, if the lanes taken from it come from one vector."""
    for side, inner in enumerate(outer.operands):
        is_shuffle = isinstance(inner, ir.Instruction) and inner.opcode == "OpVectorShuffle"
        if is_shuffle and (merged := _bypass(outer, side)):
            return merged
    return None


def _bypass(outer: Form, side: int) -> Form | None:
    operands, inner = list(outer.operands), outer.operands[side]
    assert isinstance(inner, ir.Instruction)
    border = member_count(operands[0].type) or 0
    picks: list[tuple[int, int] | None] = []  # The side and the lane, unless it is undefined.
    sources = set()
    for choice in path_of(outer):
        pick = None
        if choice != _UNDEFINED:
            pick = (0, choice) if choice < border else (1, choice - border)
        if pick and pick[0] == side:
            source = lane_source(inner, pick[1])
            if source is None:
                return None
            pick = None if source[0] is None else (side, source[1])
            sources.add(source[0])
        picks.append(pick)
    vectors = list(filter(None, sources))
    if len(vectors) > 1:
        return None
    operands[side] = vectors[0] if vectors else ir.NullConstant(inner.type)
    border = member_count(operands[0].type) or 0
    choices = (pick[0] * border + pick[1] if pick else _UNDEFINED for pick in picks)
    return indexed("OpVectorShuffle", outer.type, operands, choices)


def select_to_shuffle(select: Form, job: Job) -> ir.Value | None:
    """A select whose condition is a constant vector is a shuffle."""
    condition, *arms = select.operands
    lanes = numbers_of(condition)
    if len(lanes) != member_count(select.type) or not isinstance(select.type, ir.VectorType):
        return None
    choices = (index if lane.value else index + len(lanes) for index, lane in enumerate(lanes))
    return indexed("OpVectorShuffle", select.type, arms, choices)
