"""Dependence analysis: which iterations of a loop nest may touch the same memory.

`accesses` turns instructions into ranges of bytes, `readings` and `subscripts` recover the
dimensions of an array from those, and `equations` tests whether the subscripts can be equal.
`analysis` puts them together. See Goff, Kennedy and Tseng, "Practical Dependence Testing" (1991).
"""

from looppm.analyses.dependence.accesses import Access, accesses_of
from looppm.analyses.dependence.analysis import DependenceAnalysis, Dependences
from looppm.analyses.dependence.assumptions import Assumptions, Extent
from looppm.analyses.dependence.vectors import Dependence, Direction

__all__ = [
    "Access",
    "Assumptions",
    "Dependence",
    "DependenceAnalysis",
    "Dependences",
    "Direction",
    "Extent",
    "accesses_of",
]
