"""The call graph, and the order in which its components are visited."""
