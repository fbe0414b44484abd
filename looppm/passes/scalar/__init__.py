"""Passes that run on one function at a time."""
