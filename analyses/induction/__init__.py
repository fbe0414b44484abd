"""Induction variables, counted loops and reductions: what a loop does with the phis of its header.

Each phi is an *induction variable*, which gains the same step in every iteration, or else *carries*
some other value to the next iteration. A carried value that only accumulates is a *reduction*.

All this is read off scalar evolution, and nothing is kept, so no answer can be stale.
"""

from looppm.analyses.induction.analysis import Induction, TurningPoint
from looppm.analyses.induction.counted_loops import CountedLoop, ExitTest
from looppm.analyses.induction.reductions import Reduction
from looppm.analyses.induction.variables import InductionVariable

__all__ = ["CountedLoop", "ExitTest", "Induction", "InductionVariable", "Reduction", "TurningPoint"]
