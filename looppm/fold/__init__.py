"""Constant evaluation and rewrite rules over the neutral operations."""
