"""Bare control-flow graphs, as DOT and as edge lists."""
