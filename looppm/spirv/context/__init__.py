"""SPIRV-Tools' `IRContext`, on looppm's analysis managers. Start reading at `ir_context`."""

from looppm.spirv.context.flags import Analyses
from looppm.spirv.context.ir_context import IRContext

__all__ = ["Analyses", "IRContext"]
