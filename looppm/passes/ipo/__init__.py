"""Interprocedural passes: those that look at more than one function."""
