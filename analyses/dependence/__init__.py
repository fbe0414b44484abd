"""Dependence analysis: which iterations of a loop nest may touch the same memory.

`accesses` turns instructions into ranges of bytes, `extensions` and `subscripts` recover the
dimensions of an array from those, and `equations` tests whether the subscripts can be equal.
`pairs` puts them together, within a `budget`. See Goff, Kennedy and Tseng, "Practical Dependence
Testing" (1991).
"""

from looppm.analyses.dependence.accesses import Access, Span, accesses_of
from looppm.analyses.dependence.analysis import DependenceAnalysis, Dependences
from looppm.analyses.dependence.assumptions import Assumptions, Extent
from looppm.analyses.dependence.budget import Exhausted
from looppm.analyses.dependence.vectors import Dependence, Direction

__all__ = [
    "Access",
    "Assumptions",
    "Dependence",
    "DependenceAnalysis",
    "Dependences",
    "Direction",
    "Exhausted",
    "Extent",
    "Span",
    "accesses_of",
]
