"""Scalar evolution: integers and addresses as polynomials in the iteration counts of loops.

Read `expression` first, then `reader`, which finds the polynomials, and `exit_counts`, which solves
them for the iteration in which a loop ends. See Bachmann, Wang and Zima, "Chains of Recurrences"
(1994), for the add-recurrences that these polynomials stand for.
"""

from looppm.analyses.scalar_evolution.algebra import Algebra, Bounds
from looppm.analyses.scalar_evolution.analysis import (
    BackedgeCount,
    ScalarEvolution,
    ScalarEvolutionAnalysis,
)
from looppm.analyses.scalar_evolution.atoms import Extension, Iteration, Unknown
from looppm.analyses.scalar_evolution.exit_counts import ExitCount, given_positive
from looppm.analyses.scalar_evolution.expression import Expression, Recurrence

__all__ = [
    "Algebra",
    "BackedgeCount",
    "Bounds",
    "ExitCount",
    "Expression",
    "Extension",
    "Iteration",
    "Recurrence",
    "ScalarEvolution",
    "ScalarEvolutionAnalysis",
    "Unknown",
    "given_positive",
]
