"""Making pass ordering visible: explain one run, compare two, explore many."""

from looppm.teach.behavior import VerifyBehavior
from looppm.teach.comparison import Comparison, compare
from looppm.teach.explanation import Explanation, explain, load
from looppm.teach.exploration import Exploration
from looppm.teach.exploring import explore

__all__ = [
    "Comparison",
    "Explanation",
    "Exploration",
    "VerifyBehavior",
    "compare",
    "explain",
    "explore",
    "load",
]
