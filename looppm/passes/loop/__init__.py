"""Passes that run on one loop at a time."""
