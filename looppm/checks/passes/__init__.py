"""Testing a pipeline on many loops, and reducing the first on which it fails."""
