"""Ranking all the orders of some passes."""
