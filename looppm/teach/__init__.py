"""Making pass ordering visible: explain one run, compare two, explore many."""

from looppm.teach.explanation import Explanation, explain, load

__all__ = ["Explanation", "explain", "load"]
