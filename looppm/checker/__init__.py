"""The checker: a listener that tests every claim that LLVM takes on trust."""
