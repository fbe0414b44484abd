"""Making pass ordering visible: explain one run, compare two, explore many."""

from looppm.checks.behavior.verification import VerifyBehavior
from looppm.teach.comparing.comparison import Comparison, compare
from looppm.teach.comparing.decisions import Decision, Parting
from looppm.teach.explaining.explanation import Explanation, explain, load
from looppm.teach.exploring.effects import Effect
from looppm.teach.exploring.exploration import Exploration
from looppm.teach.exploring.search import explore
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
