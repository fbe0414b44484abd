"""The call-graph level: visiting its components bottom-up. LLVM calls it CGSCC."""
