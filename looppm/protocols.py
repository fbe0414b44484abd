"""The protocols that a host may implement, and that a pass may list under `needs`."""

from looppm.core.host import EdgeEditing, EdgeSplitting, Host, InstructionAccess, Printing
from looppm.ir.dialect import SsaCore

__all__ = ["EdgeEditing", "EdgeSplitting", "Host", "InstructionAccess", "Printing", "SsaCore"]
