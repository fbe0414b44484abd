"""OpenMP on LLVM IR, for the host and LLVM's runtime, libomp."""

from looppm.llvm.openmp.regions import create_teams

__all__ = ["create_teams"]
