"""Reading conditions that are joined by "and" or "or", however those are spelled.

    and %a, %b      or      select %a, %b, false
    or %a, %b       or      select %a, true, %b

The select is the short-circuit form: where %a decides, poison in %b does no harm.
"""

from looppm.ir import BOOLEAN, Instruction, IntegerConstant, Value


def joined_by(connective: str, value: Value) -> tuple[Value, ...]:
    """The two conditions that `value` joins with the `connective` "and" or "or"; or nothing."""
    if not isinstance(value, Instruction) or value.opcode not in (connective, "select"):
        return ()
    if value.type != BOOLEAN:
        return ()
    match value.opcode, value.operands:
        case "select", (left, IntegerConstant(value=1), right):
            return (left, right) if connective == "or" else ()
        case "select", (left, right, IntegerConstant(value=0)):
            return (left, right) if connective == "and" else ()
    return value.operands if value.opcode == connective else ()
