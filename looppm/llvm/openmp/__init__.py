"""OpenMP on LLVM IR, for the host and LLVM's runtime, libomp."""

from looppm.llvm.openmp.parallelize import loop_parallelize
from looppm.llvm.openmp.regions import create_teams

__all__ = ["create_teams", "loop_parallelize"]
