"""Writing the SSA core as LLVM's text."""
