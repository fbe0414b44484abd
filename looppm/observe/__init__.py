"""Listeners that trace, time, print and check a run: `looppm.run(..., listeners=[...])`.

Most are named after the flag of `opt` that they stand for. Listeners hear an event in the order
they are given, so that is the order of their lines.
"""

from looppm.checks.claims.listener import Checker
from looppm.observe.bisect import OptBisect
from looppm.observe.changes import PrintChanged
from looppm.observe.printing import PrintIR
from looppm.observe.remark_file import RemarksAsYaml
from looppm.observe.remarks import PassRemarks
from looppm.observe.statistics import Statistics
from looppm.observe.timing import TimePasses
from looppm.observe.trace import DebugPassManager
from looppm.observe.verifying import VerifyAnalyses, VerifyEach

__all__ = [
    "Checker",
    "DebugPassManager",
    "OptBisect",
    "PassRemarks",
    "PrintChanged",
    "PrintIR",
    "RemarksAsYaml",
    "Statistics",
    "TimePasses",
    "VerifyAnalyses",
    "VerifyEach",
]
