"""The protocols that a host may implement, and that a pass may list under `needs`.

The functions ask a host a question that may involve one of its optional methods.
"""

from looppm.core.host import (
    BlockCopying,
    BlockSplitting,
    CallAccess,
    EdgeEditing,
    EdgeSplitting,
    Host,
    InstructionAccess,
    OptionalMembers,
    Printing,
    assigned_in,
    block_name,
)
from looppm.ir.dialect import SsaCore

__all__ = [
    "BlockCopying",
    "BlockSplitting",
    "CallAccess",
    "EdgeEditing",
    "EdgeSplitting",
    "Host",
    "InstructionAccess",
    "OptionalMembers",
    "Printing",
    "SsaCore",
    "assigned_in",
    "block_name",
]
