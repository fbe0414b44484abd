"""An interpreter for the SSA core, which knows poison, `undef` and undefined behavior.

`translation` turns each function into closures once, a `Program` holds those of a module, and a
`Machine` runs them. `interpret` does all three.
"""

from looppm.interpreter.machine import Machine
from looppm.interpreter.running import Execution, interpret
from looppm.interpreter.values import Ending, Kind, MemoryObject, Pointer, Stop, Unknown

__all__ = [
    "Ending",
    "Execution",
    "Kind",
    "Machine",
    "MemoryObject",
    "Pointer",
    "Stop",
    "Unknown",
    "interpret",
]
