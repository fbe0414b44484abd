"""The dataflow solver, and the two classic problems as its examples."""
