"""Making pass ordering visible: explain one run, compare two, explore many."""

from looppm.checks.behavior.verification import VerifyBehavior
from looppm.teach.comparison import Comparison, compare
from looppm.teach.decisions import Decision, Parting
from looppm.teach.effects import Effect
from looppm.teach.explanation import Explanation, explain, load
from looppm.teach.exploration import Exploration
from looppm.teach.exploring import explore
from looppm.teach.trials import Outcome

__all__ = [
    "Comparison",
    "Decision",
    "Effect",
    "Explanation",
    "Exploration",
    "Outcome",
    "Parting",
    "VerifyBehavior",
    "compare",
    "explain",
    "explore",
    "load",
]
