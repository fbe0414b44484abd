"""Turning the events of a run into a record."""
