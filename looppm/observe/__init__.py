"""Listeners that trace, time, print and check a run: `looppm.run(..., listeners=[...])`.

Each is named after the flag of `opt` that it stands for, and sees only the events that any listener
gets. Listeners hear an event in the order they are given, so that is the order of their lines.
"""

from looppm.observe.bisect import OptBisect
from looppm.observe.changes import PrintChanged
from looppm.observe.printing import PrintIR
from looppm.observe.remarks import PassRemarks
from looppm.observe.timing import TimePasses
from looppm.observe.trace import DebugPassManager
from looppm.observe.verifying import VerifyEach

__all__ = [
    "DebugPassManager",
    "OptBisect",
    "PassRemarks",
    "PrintChanged",
    "PrintIR",
    "TimePasses",
    "VerifyEach",
]
