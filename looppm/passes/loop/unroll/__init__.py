"""loop-unroll and loop-unroll-full, and what they share."""
