"""`llvm(...)`: real LLVM as a pass, and its run retold as events."""
