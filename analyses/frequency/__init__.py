"""How likely each edge is, and how often each block runs."""
