"""The passes that print an analysis."""
