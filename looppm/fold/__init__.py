"""The folder: what an instruction must yield, judged without running the program.

`evaluate` computes with constants. `simplify` also knows identities, such as (x + y) - y = x.
`alternatives` proposes new operations, such as x + 3 for (x + 1) + 2. All speak of the neutral
operations, so they serve every dialect, and none edits anything.

Invariant: an answer *refines* the instruction. Where the instruction has one defined value, the
answer is that value; where it is poison or undefined behavior, the answer may be anything.
"""

from looppm.fold.combiner import alternatives
from looppm.fold.comparisons import condition_on_entry
from looppm.fold.evaluation import evaluate
from looppm.fold.expressions import Expression
from looppm.fold.simplifier import simplify
from looppm.ir.types import member_count, member_type

__all__ = [
    "Expression",
    "alternatives",
    "condition_on_entry",
    "evaluate",
    "member_count",
    "member_type",
    "simplify",
]
