"""The loops that a pipeline is tested on when the user gives none.

`collection.ll` has the well-known traps, written out. The rest are made at random: `ranges` says
how a loop counts, `expressions` and `statements` fill it, and `generator` arranges the loops.
"""
