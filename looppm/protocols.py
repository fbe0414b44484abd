"""The protocols that a host may implement, and that a pass may list under `needs`."""

from looppm.core.host import (
    BlockCopying,
    BlockSplitting,
    EdgeEditing,
    EdgeSplitting,
    Host,
    InstructionAccess,
    Printing,
)
from looppm.ir.dialect import SsaCore

__all__ = [
    "BlockCopying",
    "BlockSplitting",
    "EdgeEditing",
    "EdgeSplitting",
    "Host",
    "InstructionAccess",
    "Printing",
    "SsaCore",
]
