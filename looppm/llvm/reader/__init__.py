"""Reading LLVM's text into the SSA core."""
