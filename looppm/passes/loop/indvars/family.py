"""For indvars: which narrow values can be widened together with an induction variable.

The *family* of a variable is its phi and arithmetic on it that does not wrap around. For such an
operation, extending the result is the same as working on extended operands:

    sext (add nsw %i, 1)  =  add (sext %i), 1

A flag may promise that. Failing one, scalar evolution may show that the true result fits the narrow
type, as it does for the unsigned `i++` of a loop that runs while `i < n`. That proof takes the phi
to be start + step * iteration, which holds by induction if its next value is in the family too.
"""

from looppm.analyses import InductionVariable
from looppm.analyses.loop_facts import is_invariant
from looppm.analyses.scalar_evolution import Bounds, Expression, ScalarEvolution
from looppm.ir import Instruction, IntegerConstant, Value

EXTENSIONS = {"sext": True, "zext": False}
"""Whether each extension is the signed one."""

_MOST_MEMBERS = 256


class Family:
    """The family of a basic induction variable, with bits read as signed or as unsigned."""

    def __init__(
        self, variable: InductionVariable, evolution: ScalarEvolution, *, is_signed: bool
    ) -> None:
        self.phi, self.loop, self.is_signed = variable.value, variable.loop, is_signed
        self.members: dict[Instruction, Expression] = {}
        """The integer that each member stands for. Operands come before their users."""
        self.reads_as_signed: dict[Instruction, bool] = {}
        """For a member with an operand from outside the family, whether that is read as signed."""
        self._evolution = evolution
        self._allowed = Bounds.of_type(variable.step_type.width, is_signed)
        unwrapped = variable.without_wrapping(is_signed=is_signed)
        self._gather(unwrapped)
        increment = self.phi.value_from(self.loop.latch)
        following = self.members.get(increment) if isinstance(increment, Instruction) else None
        recurrence = unwrapped.affine(self.loop)
        if recurrence is None or following != unwrapped + recurrence.step:
            self.members.clear()

    def extensions(self) -> list[Instruction]:
        """The extensions in the loop that yield the very integer that a member stands for."""
        return [
            user
            for member in self.members
            for user in member.users
            if user.opcode in EXTENSIONS
            and not is_invariant(user, self.loop)
            and self.can_be_read(member, user, is_signed=EXTENSIONS[user.opcode])
        ]

    def can_be_read(self, member: Instruction, user: Instruction, *, is_signed: bool) -> bool:
        """Whether `user` gets the integer that `member` stands for, if it reads the bits so."""
        if is_signed == self.is_signed or "nneg" in user.flags:
            return True
        both = Bounds(0, (self._allowed.high - self._allowed.low) // 2)
        return self._fits(self.members[member], both, user)

    def is_self_contained(self, operation: Value) -> bool:
        """Whether `operation` can be widened without extending one of its operands in the loop."""
        return isinstance(operation, Instruction) and all(
            operand in self.members or is_invariant(operand, self.loop)
            for operand in operation.operands
        )

    def _gather(self, unwrapped: Expression) -> None:
        self.members[self.phi] = unwrapped
        pending = [self.phi]
        for member in pending:
            for user in member.users:
                is_new = user not in self.members and user.block in self.loop.own_blocks
                if is_new and len(pending) < _MOST_MEMBERS and self._admit(user):
                    pending.append(user)

    def _admit(self, operation: Instruction) -> bool:
        """Make `operation` a member if it cannot wrap. Return whether it now is one."""
        if not _is_arithmetic(operation) or not self._has_suitable_operands(operation):
            return False
        flag = "nsw" if self.is_signed else "nuw"
        is_promised = not operation.flags.isdisjoint((flag, "disjoint"))
        # An unsigned value goes down by adding a constant that is small only if read as signed.
        choices = [self.is_signed] if is_promised else [self.is_signed, not self.is_signed]
        for is_signed in choices:
            result = self._result(operation, is_signed)
            if result and (is_promised or self._fits(result, self._allowed, operation)):
                self.members[operation], self.reads_as_signed[operation] = result, is_signed
                return True
        return False

    def _has_suitable_operands(self, operation: Instruction) -> bool:
        """Extending an operand in the loop is worthwhile only in place of extending the result."""
        is_only_extended = all(user.opcode in EXTENSIONS for user in operation.users)
        return is_only_extended or self.is_self_contained(operation)

    def _result(self, operation: Instruction, is_signed: bool) -> Expression | None:
        left, right = (self._integer(operand, is_signed) for operand in operation.operands)
        if left is None or right is None:
            return None
        match operation.opcode, operation.operands[1]:
            case "shl", IntegerConstant(value=shift):
                result = left * (1 << shift)
            case "mul", _:
                result = left * right
            case "sub", _:
                result = left - right
            case _:
                result = left + right
        return result if result.is_small else None

    def _integer(self, operand: Value, is_signed: bool) -> Expression | None:
        if isinstance(operand, Instruction) and operand in self.members:
            return self.members[operand]
        return self._evolution.exact(operand, is_signed=is_signed)

    def _fits(self, integer: Expression, bounds: Bounds, user: Instruction) -> bool:
        slacks = integer - bounds.low, -integer + bounds.high
        return all(self._evolution.is_not_negative(slack, user.block) for slack in slacks)


def _is_arithmetic(operation: Instruction) -> bool:
    match operation.opcode, operation.operands:
        case "shl", [_, IntegerConstant() as amount]:
            return amount.value < amount.type.width
        case "or", _:
            return "disjoint" in operation.flags
    return operation.opcode in ("add", "sub", "mul")
