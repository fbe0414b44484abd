"""Refinement by solving: find the inputs that sampling misses, or prove that there are none.

`execution` turns each version into formulas over one symbolic input, and `proving` asks Bitwuzla
about them. Only these modules need the extra `prove`.
"""
