from .behavior.runner import Behavior, Runner
from .passes.campaign import check_pipeline
from .passes.report import PassActivity, PassFailure, PassReport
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
    "PassActivity",
    "PassFailure",
    "PassReport",
    "RefinementError",
    "RefinementReport",
    "Runner",
    "Verdict",
    "VerifyRefinement",
    "check_pipeline",
    "check_refinement",
    "replay",
]
