"""Telling a record in words."""
