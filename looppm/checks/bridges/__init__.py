"""Testing a user's bridge: its methods, the rows of its tables, and whole pipelines."""
