from .behavior.runner import Behavior, Runner
from .refinement.inputs import Input
from .refinement.listener import VerifyRefinement
from .refinement.modules import check_refinement, replay
from .refinement.verdicts import (
    Counterexample,
    Judgment,
    RefinementError,
    RefinementReport,
    Verdict,
)

__all__ = [
    "Behavior",
    "Counterexample",
    "Input",
    "Judgment",
    "RefinementError",
    "RefinementReport",
    "Runner",
    "Verdict",
    "VerifyRefinement",
    "check_refinement",
    "replay",
]
